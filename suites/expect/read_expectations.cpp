#include <sstream>
#include "harness/model/encoding.h"
#include "harness/model/error.h"
#include "harness/model/wording.h"
#include "harness/os/machine.h"
#include "probes/script/cmake_cache.h"
#include "suites/expect/expectations.h"
#include "suites/expect/keys.h"
#include "suites/expect/options.h"

namespace vt {
namespace {

constexpr std::size_t kLargestFile = std::size_t{4} << 20U;
constexpr const char* kEnvironment = "the environment";

// Word processors and web pages put these where a shell wants plain ones. Such a line did not set
// the option for the build either.
void refuse_typography(const std::string& text, const std::string& file_name) {
  static const StringMap names{{"\u00a0", "a no-break space"}, {"\u200b", "a zero-width space"},
                               {"\u201c", "a curly quote"},    {"\u201d", "a curly quote"},
                               {"\u2018", "a curly quote"},    {"\u2019", "a curly quote"}};
  std::istringstream lines(text);
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    const std::string code = trim(line.substr(0, line.find('#')));
    if (!contains(code, "=") || any_glob_matches({"echo*", "printf*", "rem *", "::*", "//*"}, lower(code)))
      continue;
    for (const auto& [character, name] : names) {
      const auto is_mentioned = [&](const std::string& key) { return key != "arch" && contains(code, key); };
      if (contains(code, character) && std::any_of(known_keys().begin(), known_keys().end(), is_mentioned))
        throw Unverified(
            fmt::format("{}:{}: this line has {}, which a shell takes for a letter. Type it again", file_name,
                        number, name));
    }
  }
}

std::string script_text(std::string_view content, const std::string& file_name) {
  std::string text = decoded_text(content, file_name);
  refuse_typography(text, file_name);
  return text;
}

// PyTorch's build takes the first of each pair over the second.
void mark_overruled(Expectations& all) {
  const auto overrule = [&](const Expectation* winner, const std::string& losers, const std::string& value) {
    for (auto& loser : all) {
      if (winner != nullptr && loser.doubt.empty() && glob_matches(losers, loser.key) && loser.value == value)
        loser.overruled_by = winner->key + '=' + winner->value;
    }
  };
  const Expectation* type = find_expectation(all, "BUILD_TYPE");
  const Expectation* debug = find_expectation(all, "DEBUG");
  const Expectation* system = find_expectation(all, "USE_SYSTEM_LIBS");
  if (system != nullptr && parse_bool(system->value) == true) overrule(system, "USE_SYSTEM_*", "0");
  if (debug != nullptr && debug->value == "1") overrule(debug, "REL_WITH_DEB_INFO", "1");
  const auto when_off = [&](const char* key, const Strings& dependants) {
    const Expectation* option = find_expectation(all, key);
    for (const auto& dependant : option != nullptr && option->value == "0" ? dependants : Strings())
      overrule(option, dependant, "1");
  };
  const Expectation* rocm = find_expectation(all, "USE_ROCM");
  when_off("USE_CUDA", {"USE_CUDNN", "USE_CUSPARSELT"});
  if (rocm == nullptr || rocm->value == "0") when_off("USE_CUDA", {"USE_NCCL", "USE_SYSTEM_NCCL"});
  when_off("USE_DISTRIBUTED", {"USE_GLOO", "USE_MPI", "USE_NCCL", "USE_TENSORPIPE"});
  if (type == nullptr) return;
  overrule(type, "DEBUG", type->value == "Debug" ? "0" : "1");
  overrule(type, "REL_WITH_DEB_INFO", type->value == "RelWithDebInfo" ? "0" : "1");
}

class Gatherer {
 public:
  explicit Gatherer(Observations& notes) : notes_(notes) {}

  void add_environment() {
    Strings names = environment_names();
    // CMake's own names come later, so they win over BUILD_TYPE.
    std::sort(names.begin(), names.end());
    for (const auto& name : names) outside_.push_back({name, environment_variable(name), kEnvironment});
    for (const auto& variable : outside_) {
      for (Assignment each : with_cmake_definitions(variable)) {
        if (each.name != variable.name) each.source = variable.name + " in " + kEnvironment;
        const std::string key = key_of_variable(each.name);
        const Expectation* earlier = find_expectation(all_, key);
        const std::string other = earlier != nullptr && earlier->source != each.source ? earlier->value : "";
        if (key.empty() || trim(each.value).empty()) continue;
        // Not the whole of a list, whose other definitions may be private.
        const StringMap variables =
            each.name == variable.name
                ? StringMap{{each.name, each.value}}
                : StringMap{{"SKBUILD_CMAKE_DEFINE", each.name + '=' + replace_all(each.value, ";", "\\;")}};
        add({.key = key, .value = each.value, .source = each.source, .variables = variables},
            /*is_lenient=*/true);
        if (!other.empty() && other != all_.back().value)
          all_.back().doubt = "a variable and CMAKE_ARGS set it two ways";
      }
    }
  }

  // False if the file says nothing of a build.
  bool add_file(std::string_view content, const std::string& file) {
    const std::string text = script_text(content, file);
    if (is_cmake_cache(text, file)) return add_cache(read_cmake_cache(text, file), file);
    ScriptContext context{
        key_of_variable,
        [](const fs::path& path) { return script_text(read_file(path, kLargestFile), path); }, outside_};
    for (const auto& each : all_)
      context.inherited.push_back({each.key, each.value, each.source, each.doubt});
    const ScriptFacts facts = read_script(text, file, context);
    for (const auto& setting : facts.settings) {
      // Scripts use these two names for purposes of their own.
      const bool is_common_name = setting.name == "DEBUG" || setting.name == "BUILD_TYPE";
      const std::string outside =
          outside_.empty() || setting.doubt.empty() ? "" : environment_variable(setting.name);
      add({setting.name, setting.value, setting.source,
           setting.doubt + (outside.empty() ? "" : ", and may override the environment's " + outside)},
          is_common_name);
    }
    unread_files_.insert(unread_files_.end(), facts.unread_files.begin(), facts.unread_files.end());
    return !facts.settings.empty() || !facts.unread_files.empty();
  }

  void add_pair(const std::string& pair) {
    const auto equals = pair.find('=');
    if (equals == std::string::npos)
      throw Unverified("--expect " + pair + ": write KEY=VALUE, as in USE_MKL=1");
    Expectation expectation{key_on_command_line(pair.substr(0, pair.find_first_of(":="))),
                            pair.substr(equals + 1), "--expect"};
    require_valid(expectation, /*is_lenient=*/false);
    add(expectation, /*is_lenient=*/false);
  }

  Expectations finish() && {
    if (!unread_files_.empty())
      note("source", kConcern,
           "the script reads in what could not be read here, and may set options there: " +
               first_few(unread_files_, 10),
           "Use --expect-env in the job that builds, or name such a file with another --expect-from.");
    if (all_.empty() && !outside_.empty())
      note("environment", kConcern, "--expect-env found none of PyTorch's build options in the environment",
           "Run it where the variables that the build saw are exported. A default build needs none.");
    mark_overruled(all_);
    return std::move(all_);
  }

 private:
  bool add_cache(const Assignments& entries, const std::string& file) {
    const bool is_blas_a_default = std::any_of(entries.begin(), entries.end(), [](const Assignment& entry) {
      return entry.name == "BLAS_SET_BY_USER" && parse_bool(entry.value) == false;
    });
    bool has_option = false;
    for (const auto& entry : entries) {
      const std::string key = key_of_variable(entry.name);
      if (!is_one_of(key, known_keys())) continue;
      has_option = true;
      const bool is_asked = std::any_of(all_.begin(), all_.end(), [&](const Expectation& each) {
        return each.key == key && !each.is_from_cache && each.doubt.empty();
      });
      if (!is_asked && (key != "BLAS" || !is_blas_a_default))
        add({.key = key, .value = entry.value, .source = entry.source, .is_from_cache = true},
            /*is_lenient=*/true);
    }
    if (has_option)
      note("cache", kSkipped,
           file +
               " holds CMake's defaults and what it fell back to, so it cannot show a request that was lost. "
               "--expect-env can",
           "");
    return has_option;
  }

  static void require_valid(Expectation& expectation, bool is_lenient) {
    const std::string wanted = normalise_value(expectation);
    if (wanted.empty()) return;
    if (!is_lenient)
      throw Unverified(expectation.source + ": " + expectation.key + '=' + expectation.value + " is not " +
                       wanted);
    expectation.doubt = expectation.value + " is not " + wanted;
  }

  // An empty value takes the key away. A bad one is an error, or else a doubt.
  void add(Expectation expectation, bool is_lenient) {
    std::erase_if(all_, [&](const Expectation& earlier) { return earlier.key == expectation.key; });
    if (expectation.value.empty() && expectation.doubt.empty()) return;
    // PyTorch ignores a misspelt option too, so it gets a warning.
    if (!is_one_of(expectation.key, known_keys()))
      expectation.doubt = "it is no PyTorch option known here" + suggestion(expectation.key, known_keys());
    require_valid(expectation, is_lenient);
    all_.push_back(std::move(expectation));
  }

  void note(const std::string& name, const Outcome& outcome, const std::string& message,
            const std::string& fix) {
    const std::string id = "build/expect/" + name;
    std::erase_if(notes_, [&](const Observation& earlier) { return earlier.id == id; });
    notes_.push_back(
        {.id = id, .outcome = outcome, .message = message, .fix = fix, .incidental = true, .advisory = true});
  }

  Observations& notes_;
  Assignments outside_;
  Expectations all_;
  Strings unread_files_;
};

}  // namespace

Expectations expectations_in(std::string_view file_content, const std::string& file_name) {
  Observations notes;
  Gatherer gatherer(notes);
  gatherer.add_file(file_content, file_name);
  return std::move(gatherer).finish();
}

Expectations gather_expectations(const ExpectOptions& options, Observations& notes) {
  Gatherer gatherer(notes);
  if (options.from_environment) gatherer.add_environment();
  for (const auto& file : options.files) {
    if (!gatherer.add_file(read_file(file, kLargestFile), file))
      throw Unverified(file +
                       " sets none of PyTorch's build options (USE_*, BLAS, BUILD_TYPE, ...) as NAME=VALUE");
  }
  for (const auto& pair : options.pairs) gatherer.add_pair(pair);
  return std::move(gatherer).finish();
}

}  // namespace vt
