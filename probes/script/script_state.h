#pragma once

// Follows a script from top to bottom, and says which value of each key its build must have seen.

#include <set>

#include "probes/script/assignments.h"
#include "probes/script/steps.h"

namespace vt {

using Variables = std::map<std::string, Assignment>;

// Where in a script a statement stands.
struct Scope {
  std::string doubt{};       // why it may not run, or not for the build
  bool is_deferred = false;  // it may run at any later time, as a function does
};

struct Passage {
  std::string_view text;
  std::string file;
  int line = 0;
  bool is_printed = false;  // so it sets nothing
};

class ScriptState {
 public:
  explicit ScriptState(const ScriptContext& context);

  [[nodiscard]] const Variables& variables() const { return variables_; }

  // For the rest of the script.
  void assign(const Assignment& assignment, const Scope& scope);
  // A command, and the values that are given to it alone.
  void run(BuildStep step, const Assignments& own, const Scope& scope);
  // From here on, the values that the script gave to variables with such names may be gone.
  void cast_doubt(const Strings& patterns, const std::string& doubt);
  // A later stage of a Docker image, which may or may not start from the one before it.
  void start_stage(const std::string& source);
  // Call it for every passage but comments, with the assignments that were read from it.
  void note_mentions(const Passage& passage, const Assignments& understood, const Scope& scope);

  [[nodiscard]] Assignments settings() const;

 private:
  struct Key {
    std::optional<Assignment> current;
    bool is_set_since_build = false;
    // What the likeliest builds so far saw. Nothing stands for one that had no value.
    std::vector<std::optional<Assignment>> at_builds;
    Assignments elsewhere;  // in functions, and for single commands
    std::optional<Assignment> at_unlikelier_build;
    std::optional<Assignment> first_mention;
  };

  Key* key_of(const std::string& name);
  void set_variable(Assignment assignment, const Scope& scope);
  void set_key(Assignment assignment, const Scope& scope);
  [[nodiscard]] std::optional<Assignment> resolve(const Key& key) const;

  const ScriptContext& context_;
  Variables variables_;
  std::set<std::string> changed_by_functions_;
  std::map<std::string, Key> keys_;
  Strings named_keys_;  // in the script's order
  BuildStep likeliest_ = BuildStep::Other;
};

}  // namespace vt
