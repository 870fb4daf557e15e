#include "suites/ctest/windows_tests.h"

#include "harness/protocol/windows_status.h"
#include "harness/toolchain/windows_imports.h"
#include "probes/binary/same_code.h"

namespace vt {
namespace {

std::string why_it_has_another_build(const fs::path& folder, const Layout& layout) {
  for (const auto& library : {layout.c10_library, layout.cpu_library}) {
    const fs::path beside = folder / library.filename();
    if (is_file(beside) && !have_same_code(beside, library))
      return "it would load " + beside.string() + ", which lies beside it and differs from " +
             library.string() + ". Name that build with --torch, or move the tests";
  }
  return "";
}

bool says_dll_is_missing(const Exit& exit) {
  constexpr std::uint32_t kStatus = windows_status::kDllNotFound;
  return exit.code == kStatus % 256 || exit.describe() == exit_of_windows_status(kStatus).describe();
}

}  // namespace

void give_up_tests_of_other_builds(std::list<TestRecord>& records, const Subject& subject) {
  if (subject.build.os != Os::Windows) return;
  StringMap reasons;
  for (auto& record : records) {
    if (!record.is_selected() || record.is_settled() || record.program().argv.empty()) continue;
    const std::string folder = fs::path(record.program().argv[0]).parent_path();
    if (!reasons.contains(folder)) reasons[folder] = why_it_has_another_build(folder, subject.layout);
    if (!reasons[folder].empty()) record.give_up(reasons[folder]);
  }
}

Death with_crash_seen_by_wine(Death death) {
  namespace windows = windows_status;
  if (death.exit.ending != Ending::Exited || death.exit.ok()) return death;
  for (const auto& [words, status] : {std::pair{"page fault", windows::kAccessViolation},
                                      {"stack overflow", windows::kStackOverflow},
                                      {"illegal instruction", windows::kIllegalInstruction},
                                      {"division by zero", windows::kDivisionByZero},
                                      {"exception 0xc0000409", windows::kAbort},
                                      {"exception 0xe06d7363", windows::kCxxException}}) {
    if (contains(death.output, "wine: Unhandled " + std::string(words)))
      return {.exit = exit_of_windows_status(status), .output = death.output};
  }
  return death;
}

std::optional<Result> explain_missing_import(const TestProgram& program, const Death& death,
                                             const Subject& subject) {
  if (subject.build.os != Os::Windows || program.argv.empty() || death.exit.ok()) return std::nullopt;
  // Windows ends such a program without a word. Wine starts it, and complains when the function is called.
  const Strings said = split(death.output, "\r\n");
  const auto is_qemus = [](const std::string& line) { return line.starts_with("qemu-"); };
  const bool lacked_function =
      death.exit.ending == Ending::MissingInWine || called_what_wine_lacks(death.output);
  if (!lacked_function && !std::all_of(said.begin(), said.end(), is_qemus)) return std::nullopt;
  const auto missing = find_missing_import(subject, program.argv[0]);
  if (!missing && !subject.target.host.wine.empty() && says_dll_is_missing(death.exit))
    return blocked_by_wine({.message = "it needs a DLL of Windows that Wine lacks"});
  if (!missing) return std::nullopt;
  switch (missing->owner) {
    case MissingImport::Owner::Gpu:
      return Result{"", Status::Skip, missing->finding + ", so this proves nothing"};
    case MissingImport::Owner::Host: return Result{"", Status::Blocked, missing->finding, missing->fix};
    default: return Result{"", Status::Fail, missing->finding, missing->fix};
  }
}

bool called_what_wine_lacks(const std::string& message) {
  return any_glob_matches({"*wine: Call from * to unimplemented function *",
                           "*wine: Unimplemented function *", "*SEH exception with code 0x80000100 *"},
                          message);
}

}  // namespace vt
