#pragma once

// Splits a shell script into commands and words, with quotes removed and variables expanded.

#include "probes/script/script_state.h"

namespace vt {

struct Word {
  std::string text{};  // with kUnknownPart for each part that is not known
  int line = 0;
  std::string doubt{};
  std::string as_written{};
  std::string assumption{};  // ", unless GPU was set", where ${GPU:-default} took the default
};

// What comes after a command: a new line or ;, &&, ||, |, (, ) or ().
enum class CommandEnd { Plain, And, Or, Pipe, Open, Close, FunctionName };

struct ShellCommand {
  std::vector<Word> words;
  CommandEnd end = CommandEnd::Plain;
  bool is_redirected = false;  // into a file or another command
  // Its own text and that of its here-documents, each with its first line's number.
  std::vector<std::pair<std::string, int>> passages{};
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
  Word next_word(bool may_be_array = true);
  [[nodiscard]] bool quote_closes(char quote) const;
  void read_quoted(Word& word, char quote);
  void read_expansion(Word& word);
  void read_array(Word& word);
  void read_here_documents(ShellCommand& command);
  CommandEnd take_separator();

  std::string text_;
  Quotes quotes_;
  const Variables& variables_;
  std::size_t at_ = 0;
  int line_ = 1;
  Strings here_document_ends_;
};

// The words of one command, such as the value of CXX.
Strings words_of(const std::string& command);

void append_unknown(Word& word, const std::string& doubt);
// Appends a variable's value, or notes that the file does not set it.
void append_variable(Word& word, const std::string& name, const Variables& variables);

// For languages whose variables are not followed: each $name or $(name) is an unknown part.
Word literal_word(const std::string& text);
// `value` is the rest of the line after the sign.
Assignment literal_assignment(const std::string& name, const std::string& value, const std::string& source);

}  // namespace vt
