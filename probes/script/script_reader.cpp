#include "probes/script/script_reader.h"

#include "harness/model/error.h"
#include "harness/model/wording.h"
#include "probes/script/cmake_definitions.h"

namespace vt {

void ScriptReader::read(const std::string& text, const fs::path& file, const Scope& scope) {
  const Script script{*this, text, file, scope};
  const std::string name = lower(file.filename().string());
  const std::string start = lower(first_line(trim(text)));
  const auto is_named = [&](const Strings& patterns) { return any_glob_matches(patterns, name); };
  const auto starts_as = [&](const Strings& patterns) { return any_glob_matches(patterns, start); };
  if (is_named({"*.bat", "*.cmd"}) || starts_as({"@*"})) return read_batch(script);
  if (is_named({"*.ps1"}) || starts_as({"$env:*", "#!*pwsh*"})) return read_powershell(script);
  if (is_named({"*makefile", "*.mk"}) || starts_as({"#!*make*"})) return read_makefile(script);
  if (is_named({"*.y*ml", "*.y*ml.*", "*.toml", "*.json", "*.py", "*.cmake", "cmakelists.txt", "*.nix",
                "*.rb", "jenkinsfile*"}) ||
      starts_as({"#!*python*", "---"}))
    return state.note_mentions(
        {text, file, 1}, {},
        {"only scripts are read for values, and not this kind of file", scope.is_deferred});
  if (is_named({"*sh"}) || starts_as({"#!*"})) return read_shell(script, ShellKind::Script);
  if (is_named({"*dockerfile*", "*containerfile*"}) || contains('\n' + text, "\nFROM "))
    return read_shell(script, ShellKind::Dockerfile);
  if (starts_as({"set *=*", "rem *", "::*"})) return read_batch(script);
  read_shell(script, ShellKind::Settings);
}

void ScriptReader::follow(const std::string& path, const std::string& as_written, const fs::path& file,
                          int line, Scope scope) {
  constexpr int kMostFiles = 32;  // a file may take itself in
  const auto unknown = path.rfind(kUnknownPart);
  // A folder that the script computes is most often its own.
  const std::string known = unknown == std::string::npos ? path : "./" + path.substr(unknown + 1);
  if (unknown != std::string::npos && scope.doubt.empty())
    scope.doubt = "the script may mean another file of this name";
  for (const fs::path& candidate : {(file.parent_path() / known).lexically_normal(), fs::path(known)}) {
    if (!is_file(candidate) || followed_count_ == kMostFiles) continue;
    ++followed_count_;
    try {
      return read(context_.read_text(candidate), candidate, scope);
    } catch (const Unverified&) {
      break;
    }
  }
  note_unread(as_written, fmt::format("{}:{}", file.string(), line));
}

void ScriptReader::note_unread(const std::string& what, const std::string& place) {
  const std::string entry = what + " (" + place + ')';
  if (!is_one_of(entry, unread_files_)) unread_files_.push_back(entry);
}

ScriptFacts read_script(const std::string& text, const fs::path& file, const ScriptContext& context) {
  ScriptReader reader(context);
  reader.read(text, file, {});
  return reader.facts();
}

}  // namespace vt
