// Shell scripts, and the files that are written much like them: .env, Dockerfiles and RPM specs.

#include <utility>

#include "probes/script/cmake_definitions.h"
#include "probes/script/script_reader.h"
#include "probes/script/shell_words.h"

namespace vt {
namespace {

// A command, without the keywords and assignments that it starts with.
struct Invocation {
  Assignments assignments;
  std::vector<Word> words;

  [[nodiscard]] Strings texts() const {
    Strings all;
    for (const auto& word : words) all.push_back(word.text);
    return all;
  }
  [[nodiscard]] std::string program() const { return words.empty() ? "" : words[0].text; }
};

class ShellReader {
 public:
  ShellReader(const Script& script, ShellKind kind)
      : script_(script),
        kind_(kind),
        state_(script.reader.state),
        rest_(script.scope),
        scanner_(script.text, kind == ShellKind::Script ? Quotes::MaySpanLines : Quotes::EndWithLine,
                 state_.variables()) {}

  void read() && {
    while (!scanner_.at_end()) {
      if (scanner_.at_line_start() && read_setting_line(trim(scanner_.rest_of_line()))) {
        scanner_.skip_line();
      } else {
        read_command(scanner_.next_command());
      }
    }
  }

 private:
  struct Block {
    std::string closer;
    Scope scope;
    std::string function{};
    bool is_only_a_subshell = false;
  };
  // What the commands before this one in a chain of && and || make of it.
  enum class Chain { Plain, AfterUnknownCommand, Conditional };

  [[nodiscard]] Scope block_scope() const {
    return blocks_.empty() || blocks_.back().scope.doubt.empty() ? rest_ : blocks_.back().scope;
  }

  [[nodiscard]] Scope scope() const {
    const Scope outer = block_scope();
    return outer.doubt.empty() && chain_ != Chain::Plain ? Scope{kUnderCondition} : outer;
  }

  // A value that is given to the command itself holds whenever that runs.
  [[nodiscard]] Scope scope_of_own_values() const {
    if (chain_ == Chain::Conditional && block_scope().doubt.empty()) return {kUnderCondition};
    return !blocks_.empty() && blocks_.back().is_only_a_subshell ? rest_ : block_scope();
  }

  void open(const std::string& closer, const std::string& doubt) {
    Block block{closer, scope(), blocks_.empty() ? "" : blocks_.back().function};
    block.is_only_a_subshell = closer == ")" && scope_of_own_values().doubt.empty();
    if (!next_function_.empty()) {
      block = {closer, {"it is set inside a function", true}, std::exchange(next_function_, "")};
      script_.reader.functions[block.function] = BuildStep::Other;
    }
    if (block.scope.doubt.empty()) block.scope.doubt = doubt;
    blocks_.push_back(block);
    chain_ = Chain::Plain;
  }

  void close(const std::string& closer) {
    if (!blocks_.empty() && blocks_.back().closer == closer) blocks_.pop_back();
  }

  // NAME = VALUE, NAME:TYPE=VALUE and $env:NAME = VALUE are no shell, but what they ask for is plain.
  bool read_setting_line(const std::string& line) {
    if (line.starts_with("//") || line.starts_with("::") || lower(line).starts_with("rem ")) return true;
    const auto equals = line.find('=');
    if (equals == std::string::npos || equals == 0 || line.ends_with('\\')) return false;
    std::string name = trim(line.substr(0, equals));
    if (name.starts_with("export ")) name = trim(name.substr(7));
    const Strings parts = split(name, ":");
    const bool is_typed = parts.size() == 2 && is_name(parts[1]);
    const bool is_powershell = is_typed && lower(parts[0]) == "$env";
    if (is_typed) name = parts[is_powershell ? 1 : 0];
    const bool is_spaced = line[equals - 1] == ' ' || line[equals - 1] == '\t' ||
                           (kind_ == ShellKind::Settings && line[equals + 1] == ' ');
    if (!is_name(name) || !(is_typed || is_spaced)) return false;
    if (is_typed && parts[1] == "INTERNAL") return true;
    const Assignment assignment =
        literal_assignment(name, line.substr(equals + 1), script_.place(scanner_.line()));
    state_.assign(assignment, scope());
    state_.note_mentions({line, script_.file, scanner_.line()}, {assignment}, scope());
    return true;
  }

  // False if the word is none of the language's own.
  bool read_keyword(const std::string& word) {
    static const StringMap closers{{"if", "fi"},      {"case", "esac"},  {"for", "done"},
                                   {"while", "done"}, {"until", "done"}, {"select", "done"}};
    if (closers.contains(word)) {
      open(closers.at(word), kUnderCondition);
    } else if (word.starts_with("%if")) {
      open("%endif", kUnderCondition);
    } else if (word == "{") {
      open("}", "");
    } else if (is_one_of(word, {"fi", "esac", "done", "}", "%endif"})) {
      close(word);
    } else {
      return is_one_of(word,
                       {"then", "else", "elif", "do", "!", "time", "exec", "sudo", "env", "ENV", "RUN"});
    }
    return true;
  }

  [[nodiscard]] std::optional<Assignment> assignment_in(const Word& word) const {
    const auto equals = word.text.find('=');
    if (equals == std::string::npos || equals == 0) return std::nullopt;
    const bool appends = word.text[equals - 1] == '+';
    const std::string name = word.text.substr(0, equals - (appends ? 1 : 0));
    // What a variable expands to may be several words.
    if (!is_name(name) || !contains(word.as_written, name)) return std::nullopt;
    Word value{.doubt = word.doubt};
    if (appends) append_variable(value, name, state_.variables());
    const std::string source = script_.place(word.line) + word.assumption;
    return Assignment{name, value.text + word.text.substr(equals + 1), source, value.doubt};
  }

  Invocation read_start(const std::vector<Word>& words) {
    Invocation invocation;
    bool declares = false;
    auto word = words.begin();
    for (; word != words.end(); ++word) {
      const std::string& text = word->text;
      if (auto assignment = assignment_in(*word)) {
        if (words[0].text == "ARG")
          assignment =
              Assignment{assignment->name, {kUnknownPart}, assignment->source, "--build-arg may change it"};
        invocation.assignments.push_back(*assignment);
      } else if (is_one_of(text, {"export", "declare", "typeset", "readonly", "local", "set", "ARG"})) {
        declares = true;
      } else if (text == "function" && word + 1 != words.end()) {
        next_function_ = (++word)->text;
      } else if (is_one_of(text, {"for", "select"}) && word + 1 != words.end()) {
        read_keyword(text);
        forget(*++word);
        return invocation;
      } else if (text == "-u" && !declares && word + 1 != words.end()) {
        ++word;
        invocation.assignments.push_back({word->text, "", script_.place(word->line)});
      } else if (!declares && !read_keyword(text) && (!text.starts_with('-') || text.starts_with("-D"))) {
        break;
      }
    }
    invocation.words.assign(word, words.end());
    return invocation;
  }

  void forget(const Word& variable) {
    if (is_name(variable.text))
      state_.assign(
          {variable.text, {kUnknownPart}, script_.place(variable.line), "it is computed by the shell"},
          scope());
  }

  [[nodiscard]] Assignments definitions_in(const std::vector<Word>& words) const {
    Assignments all;
    std::string lead;
    for (const auto& word : words) {
      if (lead == "-D" || word.text.starts_with("-D") || word.as_written.starts_with('$') ||
          word.as_written.starts_with("\"$")) {
        for (auto& each : cmake_definitions({"", (lead == "-D" ? lead : "") + word.text,
                                             script_.place(word.line) + word.assumption, word.doubt}))
          all.push_back(std::move(each));
      }
      lead = word.text;
    }
    return all;
  }

  void read_builtin(const Invocation& invocation) {
    const std::string program = invocation.program();
    const auto& words = invocation.words;
    for (std::size_t i = 1; i < words.size(); ++i) {
      if (program == "unset") state_.assign({words[i].text, "", script_.place(words[i].line)}, scope());
      if (is_one_of(program, {"read", "getopts", "mapfile", "readarray"}) ||
          (program == "printf" && words[i - 1].text == "-v"))
        forget(words[i]);
    }
    if ((program == "source" || program == ".") && words.size() > 1)
      script_.reader.follow(words[1].text, words[1].as_written, script_.file, words[1].line, scope());
    if (program == "FROM" && kind_ == ShellKind::Dockerfile && std::exchange(has_stage_, true))
      state_.start_stage(script_.place(words[0].line));
    // An exit under a condition means that nothing is built.
    if ((program == "exit" && scope().doubt.empty()) || (program == "return" && !scope().is_deferred))
      rest_.doubt = "the script may end before this line";
  }

  // Options that are set or taken away without being named in an assignment.
  void read_indirect_changes(const std::vector<Word>& words) {
    for (std::size_t i = 1; i < words.size(); ++i) {
      const std::string& lead = words[i - 1].text;
      const Word& word = words[i];
      const std::string place = script_.place(word.line);
      const std::string name = word.as_written.substr(0, word.as_written.find('='));
      const bool sets = is_one_of(words[0].text, {"export", "declare", "env", "eval"}) ||
                        is_one_of(lead, {"export", "env"});
      if (lead == "env" && is_one_of(word.text, {"-i", "-", "--ignore-environment"}))
        state_.cast_doubt({"*"}, "env -i leaves it out, at " + place);
      if (words[0].text == "export" && words[1].text == "-n")
        state_.cast_doubt({word.text}, "it is no longer exported after " + place);
      const bool has_computed_name = sets && any_glob_matches({"USE_*$*", "USE_*{*", "\"USE_*$*"}, name);
      if (has_computed_name) state_.cast_doubt({"USE_*"}, "a computed name may set it again, at " + place);
      if (has_computed_name || lead == "--env-file" || word.text.starts_with("--env-file=") ||
          (sets && any_glob_matches({"$(*", "\"$(*", "`*"}, word.as_written) &&
           any_glob_matches({"*cat *", "*grep *", "*sed *", "*<*"}, word.as_written)))
        script_.reader.note_unread(word.as_written, place);
    }
  }

  // Each RUN of a Dockerfile is a shell of its own.
  void start_instruction(const std::string& word) {
    if (kind_ != ShellKind::Dockerfile ||
        !is_one_of(word, {"RUN", "ENV", "ARG", "FROM", "CMD", "ENTRYPOINT"}))
      return;
    state_.cast_doubt(std::exchange(set_in_run_, {}), "it is set in a RUN, and ends with it");
    is_in_run_ = word == "RUN";
  }

  void read_command(const ShellCommand& command) {
    if (!command.words.empty()) start_instruction(command.words[0].text);
    read_indirect_changes(command.words);
    Invocation invocation = read_start(command.words);
    if (command.end == CommandEnd::FunctionName && !invocation.words.empty())
      next_function_ = invocation.program();
    const std::string program = command.end == CommandEnd::FunctionName ? "" : invocation.program();
    const auto function = script_.reader.functions.find(program);
    const BuildStep step = function != script_.reader.functions.end() ? function->second
                           : program.empty()                          ? BuildStep::Other
                                                                      : step_of(invocation.texts());
    // Definitions may also stand alone, in a file of arguments.
    const bool runs = !program.empty() && !program.starts_with("-D");
    if (step != BuildStep::Other || !runs) {
      for (auto& each : definitions_in(invocation.words)) invocation.assignments.push_back(std::move(each));
    }
    for (const auto& assignment : runs ? Assignments() : invocation.assignments) {
      state_.assign(assignment, scope());
      for (const auto& each : is_in_run_ ? with_cmake_definitions(assignment) : Assignments())
        set_in_run_.push_back(each.name);
    }
    read_builtin(invocation);
    const bool prints = is_one_of(program, {"echo", "printf", "cat"}) && !command.is_redirected;
    for (const auto& [text, line] : command.passages)
      state_.note_mentions({text, script_.file, line, prints}, invocation.assignments, scope());
    if (runs) state_.run(step, invocation.assignments, scope_of_own_values());
    if (!blocks_.empty() && !blocks_.back().function.empty()) {
      BuildStep& of_function = script_.reader.functions[blocks_.back().function];
      of_function = std::max(of_function, step);
    }
    read_end(command, invocation.texts());
  }

  void read_end(const ShellCommand& command, const Strings& words) {
    const bool is_test =
        !words.empty() &&
        (words[0].starts_with("((") ||
         is_one_of(words[0], {"[", "[[", "test", "command", "which", "type", "hash", "grep"}));
    switch (command.end) {
      case CommandEnd::Or: chain_ = Chain::Conditional; break;
      case CommandEnd::And:
        chain_ = std::max(chain_, is_test                 ? Chain::Conditional
                                  : is_preparation(words) ? Chain::Plain
                                                          : Chain::AfterUnknownCommand);
        break;
      case CommandEnd::Open: open(")", "it is set inside a subshell"); break;
      case CommandEnd::Close:
        close(")");
        chain_ = Chain::Plain;
        was_group_ = true;
        return;
      case CommandEnd::Plain:
        // A chain goes on over a line's end.
        if (!command.words.empty() || was_group_) chain_ = Chain::Plain;
        break;
      case CommandEnd::Pipe:
      case CommandEnd::FunctionName: break;
    }
    const bool ends_group =
        std::exchange(was_group_, false) || (!command.words.empty() && command.words[0].text == "}");
    if (command.end == CommandEnd::And && ends_group) chain_ = Chain::Conditional;
  }

  const Script& script_;
  ShellKind kind_;
  ScriptState& state_;
  Scope rest_;  // of the lines to come, outside any block
  ShellScanner scanner_;
  std::vector<Block> blocks_;
  Chain chain_ = Chain::Plain;
  bool was_group_ = false;
  std::string next_function_;
  bool has_stage_ = false;
  bool is_in_run_ = false;
  Strings set_in_run_;
};

}  // namespace

void read_shell(const Script& script, ShellKind kind) { ShellReader(script, kind).read(); }

}  // namespace vt
