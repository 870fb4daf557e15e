#pragma once

// Splits a shell script into commands and words, with quotes removed and variables expanded.

#include "probes/script/assignments.h"

namespace vt {

struct Word {
  std::string text;
  int line = 0;
  std::string doubt{};
};

using Variables = std::map<std::string, Assignment>;

struct ShellCommand {
  std::vector<Word> words;
  bool follows_test = false;  // it comes after && or ||, and the command before was a test
};

// In a script a quote may span lines. In a .env file a stray apostrophe must not swallow the rest.
enum class Quotes { MaySpanLines, EndWithLine };

class ShellScanner {
 public:
  ShellScanner(std::string text, Quotes quotes, const Variables& variables)
      : text_(std::move(text)), quotes_(quotes), variables_(variables) {}

  [[nodiscard]] bool at_end() const { return at_ >= text_.size(); }
  [[nodiscard]] bool at_line_start() const { return at_ == 0 || text_[at_ - 1] == '\n'; }
  [[nodiscard]] int line() const { return line_; }
  [[nodiscard]] std::string rest_of_line() const;
  void skip_line();
  ShellCommand next_command();

 private:
  [[nodiscard]] char peek(std::size_t ahead = 0) const;
  char take();
  std::string take_balanced(char open, char close);
  Word next_word();
  [[nodiscard]] bool quote_closes(char quote) const;
  void read_quoted(Word& word, char quote);
  void read_expansion(Word& word);
  void skip_here_documents();

  std::string text_;
  Quotes quotes_;
  const Variables& variables_;
  std::size_t at_ = 0;
  int line_ = 1;
  bool after_test_ = false;
  Strings here_document_ends_;
};

// The words of one command, such as the value of CXX.
Strings words_of(const std::string& command);

bool is_name_character(char letter);
// Appends a variable's value, or notes that the file does not set it.
void append_variable(Word& word, const std::string& name, const Variables& variables);

}  // namespace vt
