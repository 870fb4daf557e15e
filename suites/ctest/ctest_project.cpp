#include "suites/ctest/ctest_project.h"

#include <nlohmann/json.hpp>

#include "harness/model/encoding.h"
#include "harness/model/error.h"
#include "harness/model/wording.h"
#include "harness/os/machine.h"
#include "harness/os/run.h"
#include "probes/binary/binary_file.h"
#include "suites/ctest/ctest_output.h"

namespace vt {
namespace {

constexpr double kListTimeout = 600;  // gtest_discover_tests may run every program to list its cases
const std::string kChosenLabel = "verify-torch-chosen";

// Puts a prefix before the program of each test that has a variable program_<its name in hex>. The
// arguments are passed on by name, since a list would lose the empty ones and split others.
constexpr const char* kAddTestWithPrefix = R"cmake(function(add_test)
  string(HEX "${ARGV0}" key)
  set(call "_add_test(\"\${ARGV0}\"")
  if(DEFINED program_${key})
    string(APPEND call " ${prefix} \"\${program_${key}}\"")
  else()
    string(APPEND call " \"\${ARGV1}\"")
  endif()
  set(index 2)
  while(index LESS ARGC)
    string(APPEND call " \"\${ARGV${index}}\"")
    math(EXPR index "${index} + 1")
  endwhile()
  cmake_language(EVAL CODE "${call})")
endfunction()
)cmake";

// A CMake bracket argument, in which nothing has a meaning.
std::string cmake_literal(const std::string& text) {
  std::string fence = "=";
  while (contains(text + ']', ']' + fence + ']')) fence += '=';
  return '[' + fence + "[\n" + text + ']' + fence + ']';
}

void apply_property(TestProgram& program, const std::string& name, const nlohmann::json& value) {
  if (name == "DISABLED" && value.get<bool>()) program.why_skipped = "disabled in CTest";
  if (name == "ENVIRONMENT") program.environment = value.get<Strings>();
  if (name == "ENVIRONMENT_MODIFICATION") program.environment_changes = value.get<Strings>();
  if (name == "WORKING_DIRECTORY") program.working_folder = value.get<std::string>();
  if (name == "FIXTURES_SETUP") program.sets_up = value.get<Strings>();
  if (name == "FIXTURES_REQUIRED") program.needs_fixtures = value.get<Strings>();
  if (name == "TIMEOUT") program.timeout = value.get<double>();
  if (name == "PASS_REGULAR_EXPRESSION" || (name == "WILL_FAIL" && value.get<bool>()))
    program.has_own_pass_rule = true;
}

// An emulator takes only a program of its own architecture. A launcher takes any.
bool takes_prefix(const TestProgram& program, const Subject& subject) {
  const Target& target = subject.target;
  if (program.argv.empty()) return false;
  const auto binary = readable_binary(program.argv[0], target.host.arch);
  return (binary && binary->arch == target.host.arch) ||
         (!subject.target.options.launcher.empty() && !target.host.emulated);
}

}  // namespace

CTestProject::CTestProject(const Subject& subject, fs::path folder)
    : subject_(subject), folder_(std::move(folder)), start_folder_(subject.cache.scratch()) {
  write_atomically(start_folder_.path() / "CTestCustom.cmake",
                   "include(" + cmake_literal(folder_ / "CTestCustom.cmake") + " OPTIONAL)\n");
}

std::string CTestProject::real_tests() const { return "subdirs(" + cmake_literal(folder_) + ")\n"; }

Command CTestProject::command(const std::string& script, const Strings& options) const {
  write_atomically(start_folder_.path() / "CTestTestfile.cmake", script);
  require_spare_processes();
  Command command{
      .argv = {"ctest"}, .environment = subject_.target.environment, .folder = start_folder_.path()};
  command.argv.insert(command.argv.end(), options.begin(), options.end());
  if (const std::string configuration = environment_variable("CMAKE_CONFIG_TYPE"); !configuration.empty())
    command.argv.insert(command.argv.end(), {"-C", configuration});
  // These change what CTest prints, or how many tests it runs at once.
  for (const auto& name : environment_names()) {
    if (name.starts_with("CTEST_") || name == "CLICOLOR_FORCE") command.environment[name] = std::nullopt;
  }
  return command;
}

Strings CTestProject::all_names() const {
  std::string output;
  run_to_end(command(real_tests(), {"--show-only"}), kListTimeout,
             [&](std::string_view text) { output += text; });
  Strings names;
  for (const auto& line : split(output, "\r\n")) {
    if (glob_matches("  Test *#*: *", line) && !line.ends_with(" (Disabled)"))
      names.push_back(between(line, ": ", "\n"));
  }
  return names;
}

std::vector<TestProgram> CTestProject::list() const {
  std::string output;
  const Completed outcome = run_to_end(command(real_tests(), {"--show-only=json-v1"}), kListTimeout,
                                       [&](std::string_view text) { output += text; });
  output = with_plain_newlines(output);
  const auto listing =
      nlohmann::json::parse(output.substr(std::min(output.find("{\n"), output.size())), nullptr, false);
  if (!outcome.exit.ok() || !listing.is_object() ||
      contains(output.substr(0, output.find("{\n")), "CMake Error")) {
    throw Unverified("ctest cannot list the tests in " + folder_.string() + ": " +
                     last_lines(output.substr(0, output.find("{\n")), 6));
  }
  std::vector<TestProgram> programs;
  for (const auto& test : listing.at("tests")) {
    TestProgram& program =
        programs.emplace_back(TestProgram{test.at("name"), test.value("command", Strings())});
    for (const auto& property : test.value("properties", nlohmann::json::array()))
      apply_property(program, property.at("name"), property.at("value"));
  }
  // That list leaves out a test that a multi-configuration build has only in a named configuration.
  std::set<std::string> listed;
  for (const auto& program : programs) listed.insert(program.name);
  for (const auto& name : all_names()) {
    if (!listed.contains(name)) programs.push_back({name, {}});
  }
  return programs;
}

std::string CTestProject::emulation_script(const std::list<TestRecord>& records) const {
  if (subject_.target.prefix.empty()) return "";
  Strings prefix;
  for (const auto& word : subject_.target.prefix)
    prefix.push_back(cmake_literal(prefix.empty() ? find_program(word).string() : word));
  std::string script = "set(prefix " + cmake_literal(join(prefix, " ")) + ")\n";
  for (const auto& record : records) {
    const TestProgram& program = record.program();
    if (!takes_prefix(program, subject_)) continue;
    script += "string(HEX " + cmake_literal(program.name) + " key)\nset(program_${key} " +
              cmake_literal(program.argv[0]) + ")\n";
  }
  return script + kAddTestWithPrefix;
}

std::string CTestProject::properties_script(const TestRecord& record) const {
  const TestProgram& program = record.program();
  // The test's own variables come last, and so win.
  Strings variables;
  for (const auto& [name, value] : record.environment()) variables.push_back(join({name, value}, "="));
  variables.insert(variables.end(), program.environment.begin(), program.environment.end());
  for (auto& variable : variables) variable = replace_all(variable, ";", "\\;");
  std::string properties = " ENVIRONMENT " + cmake_literal(join(variables, ";"));
  if (record.is_skipped()) properties += " DISABLED TRUE";
  if (record.is_pending()) properties += " LABELS " + kChosenLabel;
  if (program.timeout > 0) properties += " TIMEOUT " + fixed(program.timeout * subject_.target.slowdown, 3);
  return "set_tests_properties(" + cmake_literal(program.name) + " PROPERTIES" + properties + ")\n";
}

void CTestProject::run(std::list<TestRecord>& records,
                       const std::function<void(const std::string&)>& on_test_end) const {
  std::string script = emulation_script(records) + real_tests();
  std::multimap<std::string, TestRecord*> awaited;  // two folders may use one name
  for (auto& record : records) {
    script += properties_script(record);
    if (!record.is_settled()) awaited.emplace(record.program().name, &record);
  }
  CTestOutput output([&](const std::string& name, Attempt attempt) {
    const auto found = awaited.lower_bound(name);
    if (found == awaited.end() || found->first != name) return;
    TestRecord& record = *found->second;
    awaited.erase(found);
    if (attempt.death.exit.ending == Ending::Hung && record.program().timeout > 0)
      attempt.death.account = "ran past its TIMEOUT of " + fixed(record.program().timeout, 1) + " s";
    attempt.shared_one_timeout = attempt.death.exit.ending == Ending::Hung && record.program().timeout == 0;
    record.take(attempt);
    on_test_end(name);
  });
  // One at a time unless asked, as with CTest itself: tests that share files often do not say so.
  const Strings options{"-V",
                        "-L",
                        '^' + kChosenLabel + '$',
                        "-j",
                        std::to_string(std::max(subject_.target.options.jobs, 1)),
                        "--timeout",
                        fixed(subject_.target.timeout(kCaseTimeout), 3)};
  constexpr double kNoTimeout = 1e8;  // each test has its own
  const Completed outcome =
      run_to_end(command(script, options), kNoTimeout, [&](std::string_view bytes) { output.feed(bytes); });
  for (const auto& [name, record] : awaited) {
    if (record->is_selected())
      record->give_up("ctest " + outcome.exit.describe() +
                      " without a result for it: " + last_lines(outcome.output, 2));
  }
}

}  // namespace vt
