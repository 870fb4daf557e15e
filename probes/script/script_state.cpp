#include "probes/script/script_state.h"

#include <utility>

#include "probes/script/cmake_definitions.h"
#include "probes/script/mentions.h"

namespace vt {
namespace {

constexpr const char* kNotForEveryBuild = "it is not set for every command that may be the build";

bool is_same_value(const std::string& left, const std::string& right) {
  return lower(left) == lower(right) || (parse_bool(left) && parse_bool(left) == parse_bool(right));
}

// An assignment that repeats a certain value changes nothing, whether or not it runs.
bool repeats(const Assignment& assignment, const std::optional<Assignment>& earlier) {
  return earlier && earlier->doubt.empty() && is_same_value(assignment.value, earlier->value);
}

Assignment doubted(Assignment assignment, const std::string& doubt) {
  if (!doubt.empty()) assignment.doubt = doubt;
  return assignment;
}

}  // namespace

ScriptState::ScriptState(const ScriptContext& context) : context_(context) {
  for (const auto& assignment : context.inherited) {
    variables_[assignment.name] = assignment;
    if (const std::string key = context.key_of(assignment.name); !key.empty())
      keys_[key].current = assignment;
  }
}

ScriptState::Key* ScriptState::key_of(const std::string& name) {
  const std::string key = context_.key_of(name);
  if (key.empty()) return nullptr;
  if (!is_one_of(key, named_keys_)) named_keys_.push_back(key);
  const auto [entry, is_new] = keys_.try_emplace(key);
  if (is_new && likeliest_ != BuildStep::Other) entry->second.at_builds.emplace_back();
  return &entry->second;
}

void ScriptState::set_variable(Assignment assignment, const Scope& scope) {
  const auto earlier = variables_.find(assignment.name);
  const std::string old = earlier == variables_.end() ? "" : earlier->second.value;
  if (scope.is_deferred) changed_by_functions_.insert(assignment.name);
  if (!scope.doubt.empty() || changed_by_functions_.contains(assignment.name)) {
    if (!scope.doubt.empty() && earlier != variables_.end() && assignment.value == old) return;
    // What was there stays known if the script only adds to it.
    assignment.value = (assignment.value.starts_with(old + ' ') ? old + ' ' : "") + kUnknownPart;
    assignment.doubt = "it depends on " + assignment.name + ", whose value is not certain";
  }
  variables_[assignment.name] = assignment;
}

void ScriptState::set_key(Assignment assignment, const Scope& scope) {
  Key* key = key_of(assignment.name);
  if (key == nullptr) return;
  assignment = doubted(assignment, scope.doubt);
  if (scope.is_deferred) {
    key->elsewhere.push_back(assignment);
  } else if (assignment.doubt.empty() || !repeats(assignment, key->current)) {
    key->current = assignment;
    key->is_set_since_build = true;
  }
}

void ScriptState::assign(const Assignment& assignment, const Scope& scope) {
  const Assignments all = with_cmake_definitions(assignment);
  if (const auto old = variables_.find(assignment.name); old != variables_.end()) {
    for (const auto& lost : with_cmake_definitions(old->second)) {
      const auto is_kept = [&](const Assignment& each) { return each.name == lost.name; };
      if (std::none_of(all.begin(), all.end(), is_kept))
        set_key(
            {lost.name, "", assignment.source, "it is left out when " + assignment.name + " is set again"},
            scope);
    }
  }
  for (const auto& each : all) set_key(each, scope);
  set_variable(assignment, scope);
}

void ScriptState::run(BuildStep step, const Assignments& own, const Scope& scope) {
  std::map<const Key*, Assignment> given;
  for (const auto& assignment : own) {
    for (const auto& each : with_cmake_definitions(assignment)) {
      Key* key = key_of(each.name);
      if (key == nullptr) continue;
      key->elsewhere.push_back(doubted(each, scope.doubt));
      given[key] = key->elsewhere.back();
      step = std::max(step, BuildStep::MayBuild);
    }
  }
  if (scope.is_deferred || step == BuildStep::Other || step < likeliest_) return;
  for (auto& [name, key] : keys_) {
    for (const auto& earlier :
         step > likeliest_ ? std::exchange(key.at_builds, {}) : decltype(key.at_builds)()) {
      if (earlier && !earlier->value.empty()) key.at_unlikelier_build = earlier;
    }
    const auto found = given.find(&key);
    const bool is_own =
        found != given.end() && (found->second.doubt.empty() || !repeats(found->second, key.current));
    const std::optional<Assignment> seen = is_own ? found->second : key.current;
    const auto source_of = [](const std::optional<Assignment>& each) {
      return each ? each->source + each->value : "";
    };
    if (key.at_builds.empty() || source_of(key.at_builds.back()) != source_of(seen))
      key.at_builds.push_back(seen);
    key.is_set_since_build = false;
  }
  likeliest_ = step;
}

void ScriptState::start_stage(const std::string& source) {
  run(BuildStep::MayBuild, {}, {});
  cast_doubt({"*"}, "it is set in one stage of the image, and another starts at " + source);
}

void ScriptState::cast_doubt(const Strings& patterns, const std::string& doubt) {
  for (const auto& name : named_keys_) {
    std::optional<Assignment>& current = keys_.at(name).current;
    if (current && any_glob_matches(patterns, current->name)) current->doubt = doubt;
  }
}

void ScriptState::note_mentions(const Passage& passage, const Assignments& understood, const Scope& scope) {
  std::set<std::string> known;
  for (const auto& assignment : understood) {
    for (const auto& each : with_cmake_definitions(assignment)) known.insert(each.name);
  }
  for (const auto& mention : find_mentions(passage.text)) {
    // BLAS and DEBUG are words of a message too.
    const bool is_prose = passage.is_printed && !contains(mention.name, "_");
    Key* key = is_prose || known.contains(mention.name) ? nullptr : key_of(mention.name);
    if (key == nullptr) continue;
    const Assignment seen{mention.name, mention.value,
                          passage.file + ':' + std::to_string(passage.line + mention.line)};
    if (mention.may_set && !passage.is_printed) {
      const std::string doubt = scope.doubt.empty() ? "it is not set by a plain assignment" : scope.doubt;
      assign(seen, {doubt, scope.is_deferred});
    } else if (!key->first_mention) {
      key->first_mention = doubted(seen, "the file names it, but not in a plain assignment");
    }
  }
}

std::optional<Assignment> ScriptState::resolve(const Key& key) const {
  Assignments values;
  bool is_missing_from_a_build = false;
  for (const auto& seen : key.at_builds) {
    const bool has_value = seen && (!seen->value.empty() || !seen->doubt.empty());
    if (has_value) values.push_back(*seen);
    // A command that only may be the build may also prepare it.
    is_missing_from_a_build = is_missing_from_a_build || (!has_value && likeliest_ > BuildStep::MayBuild);
  }
  const bool is_unset = key.current && key.current->value.empty() && key.current->doubt.empty();
  if (key.current && !is_unset && (key.is_set_since_build || key.at_builds.empty()))
    values.push_back(*key.current);
  for (const auto& other : key.elsewhere) {
    if (values.empty() || !repeats(other, values[0])) values.push_back(other);
  }
  if (values.empty() && key.at_unlikelier_build) return doubted(*key.at_unlikelier_build, kNotForEveryBuild);
  if (values.empty()) return key.current ? key.current : key.first_mention;
  for (const auto& value : values) {
    if (!value.doubt.empty()) return value;
  }
  for (const auto& value : values) {
    if (!repeats(value, values[0]))
      return doubted(value, "it is set two ways, here and at " + values[0].source);
  }
  return doubted(values.back(), is_missing_from_a_build ? kNotForEveryBuild : "");
}

Assignments ScriptState::settings() const {
  Assignments all;
  for (const auto& name : named_keys_) {
    Assignment setting = resolve(keys_.at(name)).value_or(Assignment());
    setting.name = name;
    all.push_back(setting);
  }
  return all;
}

}  // namespace vt
