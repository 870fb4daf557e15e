#pragma once

#include <list>

#include "suites/ctest/test_record.h"

namespace vt {

// Has CTest list and run the tests of a build folder, so that every property means what it means to
// CTest. It starts in a folder of ours, whose script includes the real one and then adds our skips,
// our environment and any emulator. The build folder is not written to.
class CTestProject {
 public:
  CTestProject(const Subject& subject, fs::path folder);

  [[nodiscard]] std::vector<TestProgram> list() const;
  // Runs the selected tests that are not settled yet, and the fixtures that they need.
  void run(std::list<TestRecord>& records, const std::function<void(const std::string&)>& on_test_end) const;

 private:
  [[nodiscard]] Command command(const std::string& script, const Strings& options) const;
  [[nodiscard]] Strings all_names() const;
  [[nodiscard]] std::string real_tests() const;
  [[nodiscard]] std::string emulation_script(const std::list<TestRecord>& records) const;
  [[nodiscard]] std::string properties_script(const TestRecord& record) const;

  const Subject& subject_;
  fs::path folder_;
  TemporaryFolder start_folder_;
};

}  // namespace vt
