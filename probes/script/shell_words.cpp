#include "probes/script/shell_words.h"

#include <utility>

namespace vt {

Strings words_of(const std::string& command) {
  const Variables none;
  Strings words;
  for (const auto& word : ShellScanner(command, Quotes::MaySpanLines, none).next_command().words)
    words.push_back(word.text);
  return words;
}

bool is_name_character(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
         (letter >= '0' && letter <= '9') || letter == '_';
}

void append_variable(Word& word, const std::string& name, const Variables& variables) {
  constexpr std::size_t kLongestValue = 65536;  // X=$X$X on each line would double it
  const auto found = variables.find(name);
  if (found == variables.end()) {
    word.doubt = "it depends on " + name + ", which the file does not set";
  } else if (word.text.size() + found->second.value.size() > kLongestValue) {
    word.doubt = "it is too long";
  } else {
    word.text += found->second.value;
    if (!found->second.doubt.empty()) word.doubt = found->second.doubt;
  }
}

char ShellScanner::peek(std::size_t ahead) const {
  return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\n';
}

char ShellScanner::take() {
  const char letter = peek();
  if (!at_end()) ++at_;
  if (letter == '\n') ++line_;
  return letter;
}

std::string ShellScanner::rest_of_line() const { return first_line(std::string_view(text_).substr(at_)); }

void ShellScanner::skip_line() {
  while (take() != '\n') {
  }
}

std::string ShellScanner::take_balanced(char open, char close) {
  std::string inside;
  take();
  for (int depth = 1; !at_end() && (quotes_ == Quotes::MaySpanLines || peek() != '\n');) {
    const char letter = take();
    depth += letter == close ? -1 : letter == open ? 1 : 0;
    if (depth == 0) break;
    inside += letter;
  }
  return inside;
}

void ShellScanner::read_expansion(Word& word) {
  if (peek() == '`' || peek(1) == '(') {
    const bool backquoted = peek() == '`';
    if (!backquoted) take();
    take_balanced(backquoted ? '`' : '(', backquoted ? '`' : ')');
    word.doubt = "it comes from a command";
    return;
  }
  take();
  std::string name;
  if (peek() != '{') {
    while (is_name_character(peek())) name += take();
    if (!name.empty()) return append_variable(word, name, variables_);
    word.text += '$';
    return;
  }
  const std::string inside = take_balanced('{', '}');
  name.assign(inside.begin(), std::find_if_not(inside.begin(), inside.end(), is_name_character));
  const std::string rest = inside.substr(name.size() + (inside[name.size()] == ':' ? 1 : 0));
  const bool has_default = rest.starts_with('-') || rest.starts_with('=');
  const bool is_set =
      variables_.contains(name) && !(variables_.at(name).value.empty() && variables_.at(name).doubt.empty());
  if (rest.empty() || (has_default && is_set)) return append_variable(word, name, variables_);
  if (has_default && !contains(rest, "$")) {
    word.text += join(split(rest.substr(1), "\"'"), "");
  } else {
    word.doubt = "it is computed by the shell";
  }
}

bool ShellScanner::quote_closes(char quote) const {
  const auto end = text_.find(quote, at_ + 1);
  return end != std::string::npos && (quotes_ == Quotes::MaySpanLines || end < text_.find('\n', at_));
}

void ShellScanner::read_quoted(Word& word, char quote) {
  for (take(); !at_end() && peek() != quote;) {
    if (quote == '"' && (peek() == '$' || peek() == '`')) {
      read_expansion(word);
    } else if (quote == '"' && peek() == '\\' && contains("\"$`\\\n", std::string(1, peek(1)))) {
      take();
      if (const char escaped = take(); escaped != '\n') word.text += escaped;
    } else if (peek() == '\n' && quotes_ == Quotes::EndWithLine) {
      return;
    } else {
      word.text += take();
    }
  }
  take();
}

Word ShellScanner::next_word() {
  Word word{"", line_};
  while (!contains(" \t\n;&|()<", std::string(1, peek()))) {
    const char letter = peek();
    if ((letter == '"' || letter == '\'') && quote_closes(letter)) {
      read_quoted(word, letter);
    } else if (letter == '$' || letter == '`') {
      read_expansion(word);
    } else if (letter == '\\' && (quotes_ == Quotes::MaySpanLines || peek(1) == '\n')) {
      take();
      if (const char escaped = take(); escaped != '\n') word.text += escaped;
    } else {
      word.text += take();
    }
  }
  return word;
}

void ShellScanner::skip_here_documents() {
  for (const auto& end : std::exchange(here_document_ends_, {})) {
    for (bool last = false; !last && !at_end(); skip_line()) last = trim(rest_of_line()) == end;
  }
}

ShellCommand ShellScanner::next_command() {
  ShellCommand command{{}, std::exchange(after_test_, false)};
  while (true) {
    const char letter = peek();
    if (letter == '#' || letter == '\n') {
      skip_line();
      skip_here_documents();
      after_test_ = command.follows_test && command.words.empty();
      return command;
    }
    if (letter == ';' || letter == '&' || letter == '|' || letter == ')') {
      const bool chained = take() == peek() && letter != ';' && letter != ')';
      if (chained) take();
      const bool is_test = !command.words.empty() &&
                           is_one_of(command.words[0].text, {"[", "[[", "test", "command", "which", "grep"});
      after_test_ = chained && (letter == '|' || is_test || command.follows_test);
      return command;
    }
    if (letter == '<' && peek(1) == '<' && peek(2) != '<' && (at_ == 0 || text_[at_ - 1] != '<')) {
      at_ += 2;
      while (peek() == '-' || peek() == ' ') take();
      here_document_ends_.push_back(next_word().text);
    } else if (letter == '\\' && peek(1) == '\n') {
      take();
      take();
    } else if (letter == ' ' || letter == '\t' || letter == '(' || letter == '<') {
      take();
    } else {
      command.words.push_back(next_word());
    }
  }
}

}  // namespace vt
