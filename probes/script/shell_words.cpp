#include "probes/script/shell_words.h"

#include <utility>

#include "probes/script/cmake_definitions.h"

namespace vt {

Strings words_of(const std::string& command) {
  const Variables none;
  Strings words;
  for (const auto& word : ShellScanner(command, Quotes::MaySpanLines, none).next_command().words)
    words.push_back(replace_all(word.text, {&kUnknownPart, 1}, ""));
  return words;
}

void append_unknown(Word& word, const std::string& doubt) {
  word.text += kUnknownPart;
  word.doubt = doubt;
}

void append_variable(Word& word, const std::string& name, const Variables& variables) {
  constexpr std::size_t kLongestValue = 65536;  // X=$X$X on each line would double it
  const auto found = variables.find(name);
  if (found == variables.end()) {
    append_unknown(word, "it depends on " + name + ", which the file does not set");
  } else if (word.text.size() + found->second.value.size() > kLongestValue) {
    append_unknown(word, "it is too long");
  } else {
    word.text += found->second.value;
    if (!found->second.doubt.empty()) word.doubt = found->second.doubt;
  }
}

Word literal_word(const std::string& text) {
  Word word;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '$') {
      word.text += text[at];
      continue;
    }
    append_unknown(word, "it depends on another variable");
    at = std::min(text.find_first_of(" /\\", at), text.size()) - 1;
  }
  return word;
}

Assignment literal_assignment(const std::string& name, const std::string& value, const std::string& source) {
  const std::string whole = trim(value);
  const Word word = literal_word(unquoted(whole) != whole ? unquoted(whole)
                                                          : trim(whole.substr(0, whole.find_first_of("#;"))));
  const bool is_expression =
      word.text.starts_with('(') || word.text.starts_with('[') || contains(word.text, "%");
  return {name, word.text, source, is_expression ? "it is computed" : word.doubt};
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
    append_unknown(word, "it comes from a command");
    return;
  }
  take();
  std::string name;
  if (peek() != '{') {
    while (is_name_character(peek())) name += take();
    if (!name.empty()) return append_variable(word, name, variables_);
    if (peek() == '@' || peek() == '*' || peek() == '#') {
      take();
      return append_unknown(word, "it comes from the script's arguments");
    }
    if (peek() != '\'') word.text += '$';
    return;
  }
  const std::string inside = take_balanced('{', '}');
  name.assign(inside.begin(), std::find_if_not(inside.begin(), inside.end(), is_name_character));
  const std::string rest = inside.substr(name.size() + (inside[name.size()] == ':' ? 1 : 0));
  const bool has_default = rest.starts_with('-') || rest.starts_with('=');
  const bool is_set =
      variables_.contains(name) && !(variables_.at(name).value.empty() && variables_.at(name).doubt.empty());
  if (rest.empty() || rest == "[@]" || rest == "[*]" || (has_default && is_set))
    return append_variable(word, name, variables_);
  // An argument's default is only one of the things that the script is for.
  if (has_default && !contains(rest, "$") && !name.empty() && name[0] > '9') {
    word.assumption = ", unless " + name + " was set";
    word.text += join(split(rest.substr(1), "\"'"), "");
  } else {
    append_unknown(word, "it is computed by the shell");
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

void ShellScanner::read_array(Word& word) {
  for (take(); !at_end() && peek() != ')';) {
    if (peek() == '#') {
      skip_line();
    } else if (contains(" \t\n;&|(<", std::string(1, peek()))) {
      take();
    } else {
      const Word element = next_word(/*may_be_array=*/false);
      word.text += ' ' + element.text;
      if (!element.doubt.empty()) word.doubt = element.doubt;
    }
  }
  take();
}

Word ShellScanner::next_word(bool may_be_array) {
  Word word{"", line_};
  const std::size_t start = at_;
  // As in 2>&1.
  while (!contains(" \t\n;&|()<", std::string(1, peek())) ||
         (peek() == '&' && at_ > start && text_[at_ - 1] == '>')) {
    const char letter = peek();
    if (letter == '%' && peek(1) == '{') {
      take();
      take_balanced('{', '}');
      append_unknown(word, "it depends on a macro");
    } else if ((letter == '"' || letter == '\'') && quote_closes(letter)) {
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
  if (may_be_array && word.text.ends_with('=') && peek() == '(') read_array(word);
  word.as_written = text_.substr(start, at_ - start);
  return word;
}

void ShellScanner::read_here_documents(ShellCommand& command) {
  for (const auto& end : std::exchange(here_document_ends_, {})) {
    const std::size_t start = at_;
    const int first_line = line_;
    for (bool last = false; !last && !at_end(); skip_line()) last = trim(rest_of_line()) == end;
    command.passages.emplace_back(text_.substr(start, at_ - start), first_line);
  }
}

CommandEnd ShellScanner::take_separator() {
  const char letter = take();
  if (letter == ')') return CommandEnd::Close;
  if (letter == '(') {
    while (peek() == ' ') take();
    if (peek() != ')') return CommandEnd::Open;
    take();
    return CommandEnd::FunctionName;
  }
  if (letter == ';' || letter != peek()) return letter == '|' ? CommandEnd::Pipe : CommandEnd::Plain;
  take();
  return letter == '&' ? CommandEnd::And : CommandEnd::Or;
}

ShellCommand ShellScanner::next_command() {
  ShellCommand command;
  const std::size_t start = at_;
  const int first_line = line_;
  while (true) {
    const char letter = peek();
    const bool ends_line = letter == '#' || letter == '\n';
    if (letter == '(' && peek(1) == '(') {
      command.words.push_back({"((" + take_balanced('(', ')'), line_});
    } else if (letter == '<' && peek(1) == '<' && peek(2) != '<' && (at_ == 0 || text_[at_ - 1] != '<')) {
      at_ += 2;
      while (peek() == '-' || peek() == ' ') take();
      // A shift is followed by a number.
      if (const std::string end = next_word().text; !end.empty() && end[0] > '9')
        here_document_ends_.push_back(end);
    } else if (letter == '\\' && peek(1) == '\n') {
      take();
      take();
    } else if (letter == ' ' || letter == '\t' || letter == '<' || (letter == '&' && peek(1) == '>')) {
      take();
    } else if (ends_line || contains(";&|()", std::string(1, letter))) {
      command.passages.emplace_back(text_.substr(start, at_ - start), first_line);
      if (ends_line) {
        skip_line();
        read_here_documents(command);
      } else {
        command.end = take_separator();
      }
      command.is_redirected = command.is_redirected || command.end == CommandEnd::Pipe;
      return command;
    } else {
      command.words.push_back(next_word());
      const std::string& written = command.words.back().as_written;
      command.is_redirected = command.is_redirected ||
                              (written.starts_with('>') && !written.starts_with(">&")) ||
                              contains(written, "\">");
    }
  }
}

}  // namespace vt
