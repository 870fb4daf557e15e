#include "suites/ctest/test_programs.h"

#include "harness/model/error.h"
#include "harness/os/machine.h"
#include "probes/binary/binary_file.h"
#include "suites/ctest/ctest_project.h"

namespace vt {
namespace {

using Programs = std::vector<TestProgram>;

// Upstream installs its benchmarks among its tests. Only a name can tell them apart, so each is
// reported, and none that CTest lists is taken for one.
bool is_benchmark(const std::string& name) {
  return any_glob_matches({"*_benchmark", "benchmark_*", "*_bench", "bench_*"}, lower(name));
}

// In a bin folder, tools stand among the tests.
enum class Company { TestsAlone, Tools };

bool is_test_program(const fs::path& file, Company company) try {
  const bool among_tools = company == Company::Tools;
  const std::string name = file.filename();
  if (!is_file(file) ||
      any_glob_matches({"protoc*", "torch_shm_manager", "*.so", "*.so.*", "*.dylib", "*.dll"}, name))
    return false;
  const auto slices = read_binary_file(file);
  if (slices.empty() && is_exe(file)) return true;  // as an interrupted link leaves it
  if (slices.empty())
    return !among_tools && !find_program(file).empty() && read_if_present(file).starts_with("#!");
  return slices[0].kind == Binary::Kind::Program && (!among_tools || slices[0].googletest);
} catch (const Corrupt&) {
  return true;  // running it will show whether it is a test
}

void add_folder(Programs& programs, const fs::path& folder, Company company) {
  for (const auto& file : entries_of(folder)) {
    const std::string name = is_exe(file) ? file.stem() : file.filename();
    const bool seen = std::any_of(programs.begin(), programs.end(),
                                  [&](const TestProgram& other) { return other.name == name; });
    if (!seen && is_test_program(file, company))
      programs.push_back({name, {file}, is_benchmark(name) ? "its name says that it is a benchmark" : ""});
  }
}

TestList tests_in(const Subject& subject, const fs::path& folder) {
  TestList tests;
  if (is_file(folder / "CTestTestfile.cmake")) {
    if (!find_program("ctest").empty()) return {CTestProject(subject, folder).list(), folder};
    tests.notices.push_back("ctest is not on PATH, so the programs in " + folder.string() +
                            " were run without their arguments and properties, and no others");
  }
  add_folder(tests.programs, folder, Company::TestsAlone);
  add_folder(tests.programs, folder / "bin", Company::Tools);
  return tests;
}

}  // namespace

bool is_exe(const fs::path& file) { return lower(file.extension().string()) == ".exe"; }

TestList find_tests(const Subject& subject, const std::string& given_folder) {
  if (!given_folder.empty()) {
    if (!is_folder(given_folder)) throw Unverified("--tests " + given_folder + " is no folder");
    return tests_in(subject, absolute_path(given_folder));
  }
  const Layout& layout = subject.layout;
  if (is_file(layout.prefix / "CTestTestfile.cmake")) return tests_in(subject, layout.prefix);
  if (!layout.checkout.empty() && is_file(layout.checkout / "build/CTestTestfile.cmake"))
    return tests_in(subject, layout.checkout / "build");
  TestList tests;
  for (const char* folder : {"test", "lib/libtorch-test", "libexec/libtorch-test"})
    add_folder(tests.programs, layout.prefix / folder, Company::TestsAlone);
  if (is_one_of(layout.prefix.filename().string(), {"torch", "libtorch"}))
    add_folder(tests.programs, layout.prefix / "bin", Company::Tools);
  return tests;
}

}  // namespace vt
