#pragma once

// What the readers of the several languages share.

#include "probes/script/script_state.h"

namespace vt {

inline constexpr const char* kUnderCondition = "it is set only under a condition";

class ScriptReader {
 public:
  explicit ScriptReader(const ScriptContext& context) : state(context), context_(context) {}

  void read(const std::string& text, const fs::path& file, const Scope& scope);
  // Reads the file that line `line` of `file` takes in, or notes that it could not.
  void follow(const std::string& path, const std::string& as_written, const fs::path& file, int line,
              Scope scope);
  void note_unread(const std::string& what, const std::string& place);
  [[nodiscard]] ScriptFacts facts() const { return {state.settings(), unread_files_}; }

  ScriptState state;
  std::map<std::string, BuildStep> functions;  // and the likeliest build in each

 private:
  const ScriptContext& context_;
  Strings unread_files_;
  int followed_count_ = 0;
};

struct Script {
  ScriptReader& reader;
  const std::string& text;
  fs::path file;
  Scope scope;  // of the line that took it in

  [[nodiscard]] std::string place(int line) const { return file.string() + ':' + std::to_string(line); }
};

enum class ShellKind { Script, Dockerfile, Settings };
void read_shell(const Script& script, ShellKind kind);
void read_batch(const Script& script);
void read_powershell(const Script& script);
void read_makefile(const Script& script);

}  // namespace vt
