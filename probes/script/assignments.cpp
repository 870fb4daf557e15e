#include "probes/script/assignments.h"

#include "probes/script/shell_words.h"

namespace vt {
namespace {

bool is_name(std::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), is_name_character);
}

std::string unquoted(const std::string& text) {
  const bool quoted =
      text.size() >= 2 && (text[0] == '"' || text[0] == '\'') && text.find(text[0], 1) != std::string::npos;
  return quoted ? text.substr(1, text.find(text[0], 1) - 1) : text;
}

class AssignmentReader {
 public:
  AssignmentReader(const std::string& text, const std::string& name)
      : is_batch_(name.ends_with(".bat") || name.ends_with(".cmd") || lower(text).starts_with("@echo")),
        is_cache_(contains(text, "\nCMAKE_CACHEFILE_DIR:INTERNAL") || contains(name, "cmakecache")),
        is_script_(text.starts_with("#!") || name.ends_with("sh")),
        scanner_(text, is_script_ ? Quotes::MaySpanLines : Quotes::EndWithLine, variables_) {}

  std::vector<Assignment> read() && {
    while (!scanner_.at_end()) {
      if (scanner_.at_line_start() && read_whole_line(trim(scanner_.rest_of_line()))) {
        scanner_.skip_line();
      } else {
        read_command(scanner_.next_command());
      }
    }
    return std::move(found_);
  }

 private:
  void assign(const std::string& name, const Word& value, bool conditional) {
    Assignment assignment{name, value.text, value.line, value.doubt};
    const auto earlier = variables_.find(name);
    const bool unchanged =
        earlier != variables_.end() && earlier->second.value == value.text && earlier->second.doubt.empty();
    if ((conditional || depth_ > 0) && !unchanged) assignment.doubt = "it is set only under a condition";
    variables_[name] = assignment;
    found_.push_back(assignment);
    if (name.ends_with("CMAKE_ARGS")) read_cmake_arguments(value, conditional);
  }

  // A word with a doubtful part may still hold whole arguments.
  void read_cmake_arguments(const Word& word, bool conditional) {
    const Strings arguments = split(word.text, " \t\n;");
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (!arguments[i].starts_with("-D")) continue;
      const std::string pair =
          arguments[i] == "-D" && i + 1 < arguments.size() ? arguments[i + 1] : arguments[i].substr(2);
      const std::string name = pair.substr(0, pair.find_first_of(":="));
      const std::string value = unquoted(between(pair, "=", "\n"));
      if (!is_name(name) || !contains(pair, "=") || name.ends_with("CMAKE_ARGS")) continue;
      assign(name, {value, word.line, value.empty() || arguments[i] == word.text ? word.doubt : ""},
             conditional);
    }
  }

  // The forms that are no shell syntax. False leaves the line to the shell's rules.
  bool read_whole_line(const std::string& line) {
    const std::string small = lower(line.substr(line.starts_with('@') ? 1 : 0));
    if (line.starts_with("//") || line.starts_with("::") || small == "rem" || small.starts_with("rem "))
      return true;
    const bool is_set = (small.starts_with("set ") || small.starts_with("set\t")) && contains(line, "=") &&
                        !small.starts_with("set -");
    if (is_batch_ || (is_set && !is_script_)) return read_batch_line(line);
    const auto equals = line.find('=');
    if (equals == std::string::npos) return is_cache_;
    std::string name = trim(line.substr(0, equals));
    const std::string value = trim(line.substr(equals + 1));
    if (const auto colon = name.find(':');
        colon != std::string::npos && is_name(name.substr(0, colon)) && is_name(name.substr(colon + 1))) {
      // CMake keeps an option that does not apply, with its default, as INTERNAL.
      if (!name.ends_with(":INTERNAL"))
        assign(name.substr(0, colon), {unquoted(value), scanner_.line()}, /*conditional=*/false);
      return true;
    }
    const bool is_powershell = small.starts_with("$env:");
    if (is_powershell) name.erase(0, 5);
    if (name.starts_with("export ")) name = trim(name.substr(7));
    const bool spaced = equals > 0 && (line[equals - 1] == ' ' || line[equals - 1] == '\t' ||
                                       (!is_script_ && line[equals + 1] == ' '));
    if (!is_name(name) || !(is_powershell || spaced)) return is_cache_;
    const std::string bare =
        unquoted(value) != value ? unquoted(value) : trim(value.substr(0, value.find_first_of("#;")));
    assign(name, {bare, scanner_.line(), contains(bare, "$") ? "it depends on another variable" : ""},
           /*conditional=*/false);
    return true;
  }

  bool read_batch_line(const std::string& line) {
    const bool conditional = lower(line).starts_with("if ");
    if (line.starts_with(')') && depth_ > 0) --depth_;
    for (const auto& statement : split(line, "&")) {
      const std::string small = ' ' + replace_all(lower(trim(statement)), "\t", " ");
      const auto at = conditional                   ? replace_all(small, "(", " ").find(" set ")
                      : small.starts_with(" @set ") ? 1
                                                    : small.rfind(" set ", 0);
      if (at == std::string::npos) {
        if (!contains(small, "echo")) read_cmake_arguments({statement, scanner_.line()}, conditional);
        continue;
      }
      const std::string pair = unquoted(trim(trim(statement).substr(at + 4)));
      const std::string name = upper(trim(pair.substr(0, pair.find('='))));
      if (!is_name(name) || !contains(pair, "=")) continue;
      const std::string value = between(pair, "=", is_batch_ ? "\n" : " #");
      assign(name, expand_percents(unquoted(trim(value))), conditional);
    }
    if (line.ends_with('(')) ++depth_;
    return true;
  }

  Word expand_percents(const std::string& text) const {
    Word word{"", scanner_.line()};
    for (std::size_t at = 0; at < text.size(); ++at) {
      const auto end = text[at] == '%' ? text.find('%', at + 1) : std::string::npos;
      if (end != std::string::npos) {
        append_variable(word, upper(text.substr(at + 1, end - at - 1)), variables_);
        at = end;
      } else {
        if (text[at] == '%') word.doubt = "it comes from the script's arguments";
        word.text += text[at];
      }
    }
    return word;
  }

  void read_command(const ShellCommand& command) {
    auto word = command.words.begin();
    const auto end = command.words.end();
    static const Strings openers{"if", "case", "for", "while", "until"};
    static const Strings closers{"fi", "esac", "done"};
    static const Strings passed_over{"then",     "else",  "elif", "do",     "{",       "time",
                                     "exec",     "sudo",  "env",  "export", "declare", "typeset",
                                     "readonly", "local", "set",  "ENV",    "ARG",     "RUN"};
    for (; word != end; ++word) {
      const auto equals = word->text.find('=');
      const std::string name = word->text.substr(0, equals);
      if (is_one_of(word->text, openers)) {
        ++depth_;
      } else if (is_one_of(word->text, closers)) {
        depth_ = std::max(depth_ - 1, 0);
      } else if (equals != std::string::npos && is_name(name)) {
        assign(name, {word->text.substr(equals + 1), word->line, word->doubt}, command.follows_test);
      } else if (!is_one_of(word->text, passed_over) && !is_bare_option_or_name(command, word->text)) {
        break;
      }
    }
    if (word == end || is_one_of(word->text, {"echo", "printf"})) return;
    const bool unsets = word->text == "unset";
    for (std::string lead; word != end; ++word) {
      if (unsets) assign(word->text, {"", word->line}, command.follows_test);
      if (lead == "-D" || word->text.starts_with("-D"))
        read_cmake_arguments({(lead == "-D" ? lead : "") + word->text, word->line, word->doubt},
                             command.follows_test);
      lead = word->text;
    }
  }

  // As in `declare -x A=1` and `export A B=1`.
  static bool is_bare_option_or_name(const ShellCommand& command, const std::string& text) {
    const std::string& first = command.words[0].text;
    return (text.starts_with('-') && !text.starts_with("-D")) ||
           (is_name(text) && (first == "export" || first == "declare"));
  }

  bool is_batch_;
  bool is_cache_;
  bool is_script_;
  Variables variables_;
  ShellScanner scanner_;
  int depth_ = 0;  // of branches and loops
  std::vector<Assignment> found_;
};

}  // namespace

std::vector<Assignment> read_assignments(const std::string& text, const std::string& file_name) {
  return AssignmentReader(text, lower(file_name)).read();
}

}  // namespace vt
