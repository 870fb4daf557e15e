// The languages that are read a line at a time: batch files, PowerShell and Makefiles.

#include <sstream>

#include "probes/script/cmake_definitions.h"
#include "probes/script/script_reader.h"
#include "probes/script/shell_words.h"

namespace vt {
namespace {

struct Line {
  std::string text;  // with the lines that continue it
  int number = 0;
};

std::vector<Line> lines_of(const std::string& text, char continuation) {
  std::vector<Line> lines;
  std::istringstream stream(text);
  bool continues = false;
  int number = 0;
  for (std::string line; std::getline(stream, line);) {
    ++number;
    if (!continues) lines.push_back({"", number});
    continues = trim(line).ends_with(continuation);
    lines.back().text += continues ? line.substr(0, line.rfind(continuation)) + '\n' : line;
  }
  return lines;
}

Scope scope_within(const Script& script, bool is_conditional) {
  return is_conditional && script.scope.doubt.empty() ? Scope{kUnderCondition} : script.scope;
}

// A statement that is no assignment. `expanded` has its variables filled in.
void read_windows_command(const Script& script, const Line& line, const Word& expanded, const Scope& scope) {
  Strings words = split(replace_all(expanded.text, "\\", "/"), " \t\n\"");
  const std::string program = words.empty() ? "" : lower(words[0]);
  if (program == "call" || program == "&") words.erase(words.begin());
  if (program == "endlocal")
    script.reader.state.cast_doubt({"*"}, "endlocal may undo it, at " + script.place(line.number));
  if (is_one_of(program, {"remove-item", "rm", "del", "ri"}) && contains(lower(line.text), "env:"))
    script.reader.state.cast_doubt(split(upper(line.text), " \t\"':\\,"),
                                   "it is removed at " + script.place(line.number));
  const BuildStep step = step_of(words);
  const Assignments own =
      step == BuildStep::Other
          ? Assignments()
          : cmake_definitions({"", expanded.text, script.place(line.number), expanded.doubt});
  const bool prints =
      is_one_of(program, {"echo", "write-host"}) && line.text.find_first_of(">|") == std::string::npos;
  script.reader.state.note_mentions({line.text, script.file, line.number, prints}, own, scope);
  const std::string written = trim(line.text.substr(std::min(line.text.find(' '), line.text.size())));
  if (program == "call" && !words.empty() && any_glob_matches({"*.bat*", "*.cmd*"}, lower(written)))
    return script.reader.follow(words[0], written, script.file, line.number, scope);
  if (program == "." && words.size() > 1)
    return script.reader.follow(words[1], written, script.file, line.number, scope);
  script.reader.state.run(step, own, scope);
}

Word expand_percents(const std::string& text, const Variables& variables) {
  Word word;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool is_argument =
        text[at] == '%' && at + 1 < text.size() && contains("0123456789~*%", text.substr(at + 1, 1));
    const auto end = (text[at] == '%' || text[at] == '!') && !is_argument ? text.find(text[at], at + 1)
                                                                          : std::string::npos;
    if (end != std::string::npos) {
      append_variable(word, upper(text.substr(at + 1, end - at - 1)), variables);
      at = end;
    } else if (text[at] == '%') {
      append_unknown(word, "it comes from the script's arguments");
      if (text.compare(at, 5, "%~dp0") == 0) at += 4;
    } else {
      word.text += text[at];
    }
  }
  return word;
}

void read_batch_statement(const Script& script, const Line& statement, const Scope& scope) {
  ScriptState& state = script.reader.state;
  const std::string small = ' ' + replace_all(replace_all(lower(statement.text), "\t", " "), "(", " ");
  const auto at = scope.doubt.empty() ? small.rfind(" set ", 0) : small.find(" set ");
  std::string pair = at == std::string::npos ? "" : unquoted(trim(statement.text.substr(at + 4)));
  const bool is_computed = pair.starts_with('/');
  if (is_computed) pair = unquoted(trim(pair.substr(std::min<std::size_t>(2, pair.size()))));
  const std::string name = upper(trim(pair.substr(0, pair.find('='))));
  if (!is_name(name) || !contains(pair, "="))
    return read_windows_command(script, statement, expand_percents(statement.text, state.variables()), scope);
  Word value = expand_percents(unquoted(trim(between(pair, "=", " #"))), state.variables());
  if (is_computed) append_unknown(value, "it is computed by the shell");
  const Assignment assignment{name, value.text, script.place(statement.number), value.doubt};
  state.assign(assignment, scope);
  state.note_mentions({statement.text, script.file, statement.number}, {assignment}, scope);
}

}  // namespace

void read_batch(const Script& script) {
  int depth = 0;
  bool has_jumped = false;
  for (auto [text, number] : lines_of(script.text, '^')) {
    text = trim(text);
    if (text.starts_with('@')) text.erase(0, 1);
    const std::string small = lower(text);
    if (any_glob_matches({"::*", "rem", "rem *", "#*"}, small)) continue;
    if (text.starts_with(')') && depth > 0) --depth;
    const bool is_conditional =
        depth > 0 || has_jumped || any_glob_matches({"if *", "for *", ")*", "*||*set *", "*&&*set *"}, small);
    for (const auto& statement : split(text, "&"))
      read_batch_statement(script, {trim(statement), number}, scope_within(script, is_conditional));
    if (text.ends_with('(')) ++depth;
    // A jump after an error means that nothing is built.
    has_jumped = has_jumped || text.starts_with(':') ||
                 (contains(small, "goto") && !contains(small, "errorlevel") && !contains(small, "||"));
  }
}

void read_powershell(const Script& script) {
  std::ptrdiff_t depth = 0;
  bool is_in_comment = false;
  bool is_in_function = false;
  for (const auto& [whole, number] : lines_of(script.text, '`')) {
    is_in_comment = is_in_comment || trim(whole).starts_with("<#");
    const std::string code = is_in_comment ? "" : whole.substr(0, (' ' + whole).find(" #"));
    is_in_comment = is_in_comment && !contains(whole, "#>");
    for (const auto& part : split(code, ";")) {
      const std::string text = trim(part);
      is_in_function =
          lower(text).starts_with("function ") || (is_in_function && (depth > 0 || text.starts_with('{')));
      const Scope scope = is_in_function ? Scope{"it is set inside a function", true}
                                         : scope_within(script, depth > 0 || contains(text, "{"));
      const std::string name = upper(trim(between(text, ":", "=")));
      if (lower(text).starts_with("$env:") && is_name(name) && contains(text, "=")) {
        const Assignment assignment =
            literal_assignment(name, text.substr(text.find('=') + 1), script.place(number));
        script.reader.state.assign(assignment, scope);
        script.reader.state.note_mentions({text, script.file, number}, {assignment}, scope);
      } else {
        read_windows_command(script, {text, number}, literal_word(text), scope);
      }
      depth += std::count(text.begin(), text.end(), '{') - std::count(text.begin(), text.end(), '}');
    }
  }
}

void read_makefile(const Script& script) {
  int depth = 0;
  for (const auto& [text, number] : lines_of(script.text, '\\')) {
    Strings words = split(text.substr(0, text.find_first_of("=#")), " \t\n");
    const std::string first = words.empty() || text[0] == '\t' ? "" : words[0];
    if (any_glob_matches({"ifeq*", "ifneq*", "ifdef", "ifndef", "define"}, first)) ++depth;
    if (is_one_of(first, {"endif", "endef"}) && depth > 0) --depth;
    const Scope scope = scope_within(script, depth > 0);
    for (std::size_t i = 1; first.ends_with("include") && i < words.size(); ++i)
      script.reader.follow(literal_word(words[i]).text, words[i], script.file, number, scope);
    if (first == "unexport")
      script.reader.state.cast_doubt(words, "it is no longer exported after " + script.place(number));
    std::erase_if(words, [](const std::string& word) {
      return is_one_of(word, {"export", "override", ":"});
    });
    const std::string name = words.size() == 1 ? words[0].substr(0, words[0].find_last_not_of(':') + 1) : "";
    if (first.empty() || !is_name(name) || !contains(text.substr(0, text.find('#')), "=")) {
      const bool is_for_target = text.starts_with('\t') || contains(text.substr(0, text.find('=')), ": ");
      const bool prints = any_glob_matches({"echo *", "@echo *"}, trim(text)) && !contains(text, ">");
      script.reader.state.note_mentions({text, script.file, number, prints}, {},
                                        is_for_target ? Scope{"it is set only for one target", true} : scope);
      continue;
    }
    const Assignment assignment =
        literal_assignment(name, text.substr(text.find('=') + 1), script.place(number));
    script.reader.state.assign(assignment, scope);
    script.reader.state.note_mentions({text, script.file, number}, {assignment}, scope);
  }
}

}  // namespace vt
