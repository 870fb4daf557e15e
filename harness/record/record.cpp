#include "harness/record/record.h"

#include "harness/model/error.h"
#include "harness/model/wording.h"
#include "harness/os/log.h"
#include "harness/os/process.h"
#include "harness/record/journals.h"

namespace vt {
namespace {

// Before a run that may take hours.
void require_place_for(const fs::path& output) try {
  if (is_folder(output)) throw Unverified("it is a folder");
  if (!fs::exists(output) || is_file(output))
    const TemporaryFolder trial(absolute_path(output).parent_path());
} catch (const std::exception& error) {
  throw Unverified("cannot write " + output.string() + ": " + error.what());
}

}  // namespace

int record_cases(const Strings& command, const std::string& output, const Installation& installation) {
  require_place_for(output);
  const TemporaryFolder folder(fs::temp_directory_path());
  for (const auto& file : expand(installation.sources(), "harness/record/*.py"))
    duplicate_file(file, folder.path() / file.filename());
  Strings python_path{folder.path().string()};
  if (const std::string own = environment_variable("PYTHONPATH"); !own.empty()) python_path.push_back(own);
  // Compiled code calls no operators.
  const int status =
      run_in_foreground({command,
                         {{"PYTHONPATH", join(python_path, own_os() == Os::Windows ? ";" : ":")},
                          {"TORCHDYNAMO_DISABLE", "1"},
                          {"TORCH_COMPILE_DISABLE", "1"}}});
  const RecordedCases recorded = cases_from_journals(folder.path());
  for (const auto& line : recorded.summary) log_info(line);
  if (!recorded.text.empty()) {
    const std::string file = status != 0 && is_file(output) ? output + ".partial" : output;
    if (status != 0)
      log_warning(fmt::format("the program exited with {}, so these may be only some of its calls", status));
    write_atomically(file, recorded.text);
    log_info("wrote " + file + ". Check a build with: verify-torch --cases " + shell_quote(file));
    return status;
  }
  const std::string problem =
      "nothing was written to " + output + ", as the program made no operator call that could be recorded";
  if (status == 0)
    throw Unverified(problem +
                     ". It must run in Python, without -I, -E or -S, and keep PYTHONPATH as it is given");
  log_warning(problem);
  return status;
}

}  // namespace vt
