#include "suites/ctest/test_programs.h"

#include <nlohmann/json.hpp>

#include "harness/model/error.h"
#include "harness/system/machine.h"
#include "probes/settings.h"

namespace vt {
namespace {

using Programs = std::vector<TestProgram>;

bool is_benchmark(const std::string& name) {
  return any_glob_matches({"*benchmark*", "*_bench", "*_bench_*", "bench_*"}, lower(name));
}

void apply_property(TestProgram& program, const std::string& name, const nlohmann::json& value) {
  if (name == "WORKING_DIRECTORY") program.folder = value.get<std::string>();
  if (name == "DISABLED") program.disabled = value.get<bool>();
  if (name == "WILL_FAIL") program.will_fail = value.get<bool>();
  if (name == "SKIP_RETURN_CODE") program.skip_status = value.get<int>();
  if (name != "ENVIRONMENT") return;
  for (const auto& pair : value.get<Strings>())
    program.environment[pair.substr(0, pair.find('='))] = between(pair, "=", "\n");
}

Programs listed_by_ctest(const fs::path& folder) {
  std::string output;
  const Outcome outcome = run_to_end({.argv = {"ctest", "--show-only=json-v1"}, .folder = folder}, 120,
                                     [&](std::string_view text) { output += text; });
  const auto listing =
      nlohmann::json::parse(output.substr(std::min(output.find("{\n"), output.size())), nullptr, false);
  if (!outcome.exit.ok() || !listing.is_object())
    throw Unverified("ctest cannot list the tests in " + folder.string() + ": " + last_lines(output, 3));
  Programs programs;
  for (const auto& test : listing.at("tests")) {
    // A test whose program was never built has no command.
    TestProgram program{test.at("name"), test.value("command", Strings())};
    for (const auto& property : test.value("properties", nlohmann::json::array()))
      apply_property(program, property.at("name"), property.at("value"));
    if (!is_benchmark(program.name)) programs.push_back(std::move(program));
  }
  return programs;
}

// In a bin folder, tools stand among the tests.
bool is_test_program(const fs::path& file, bool among_tools) try {
  const std::string name = file.filename();
  if (!is_file(file) || is_benchmark(name) ||
      any_glob_matches({"protoc*", "torch_shm_manager", "*.so", "*.so.*", "*.dylib"}, name))
    return false;
  const auto slices = read_binary_file(file);
  if (slices.empty())
    return !among_tools && !find_program(file).empty() && read_if_present(file).starts_with("#!");
  return slices[0].kind == Binary::Kind::Program && (!among_tools || slices[0].googletest);
} catch (const Corrupt&) {
  return true;  // running it will tell
}

void add_folder(Programs& programs, const fs::path& folder, bool among_tools) {
  for (const auto& file : entries_of(folder)) {
    const bool seen = std::any_of(programs.begin(), programs.end(),
                                  [&](const TestProgram& other) { return other.name == file.filename(); });
    if (!seen && is_test_program(file, among_tools)) programs.push_back({file.filename(), {file}});
  }
}

Programs programs_in(const fs::path& folder) {
  if (is_file(folder / "CTestTestfile.cmake") && !find_program("ctest").empty())
    return listed_by_ctest(folder);
  Programs programs;
  add_folder(programs, folder, false);
  add_folder(programs, folder / "bin", true);
  return programs;
}

}  // namespace

Programs find_test_programs(const Subject& subject) {
  if (const std::string& given = subject.request.tests; !given.empty()) {
    if (!is_folder(given)) throw Unverified("--tests " + given + " is no folder");
    return programs_in(absolute_path(given));
  }
  const Layout& layout = subject.layout;
  if (is_file(layout.prefix / "CTestTestfile.cmake")) return programs_in(layout.prefix);
  if (!layout.checkout.empty() && is_file(layout.checkout / "build/CTestTestfile.cmake"))
    return programs_in(layout.checkout / "build");
  Programs programs;
  for (const char* folder : {"test", "lib/libtorch-test", "libexec/libtorch-test"})
    add_folder(programs, layout.prefix / folder, false);
  if (is_one_of(layout.prefix.filename().string(), {"torch", "libtorch"}))
    add_folder(programs, layout.prefix / "bin", true);
  return programs;
}

}  // namespace vt
