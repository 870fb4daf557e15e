#include "suites/ctest/windows_tests.h"

#include "harness/protocol/windows_status.h"
#include "harness/toolchain/windows_imports.h"
#include "probes/binary/binary_file.h"
#include "probes/binary/same_code.h"

namespace vt {
namespace {

Strings folders_on_own_path(const TestProgram& program) {
  Strings folders;
  for (const auto& variable : program.environment) {
    if (!upper(variable).starts_with("PATH=")) continue;
    for (const auto& folder : split(between(variable, "=", "\n"), ";")) folders.push_back(folder);
  }
  for (const auto& change : program.environment_changes) {
    if (!upper(change).starts_with("PATH=")) continue;
    for (const auto& folder : split(between(change, ":", "\n"), ";")) folders.push_back(folder);
  }
  return folders;
}

// Where Windows may look before it comes to the build's own folder.
Strings preferred_folders(const TestProgram& program) {
  Strings folders = folders_on_own_path(program);
  folders.push_back(fs::path(program.argv[0]).parent_path());
  if (!program.working_folder.empty()) folders.push_back(program.working_folder);
  return folders;
}

std::string why_it_has_another_build(const fs::path& folder, const Layout& layout) {
  for (const auto& file : entries_of(folder)) {
    for (const auto& library : {layout.c10_library, layout.cpu_library}) {
      if (lower(file.filename().string()) == lower(library.filename().string()) &&
          !have_same_code(file, library))
        return "it may load " + file.string() + ", which differs from " + library.string() +
               ". Name that build with --torch, or move those DLLs away";
    }
  }
  return "";
}

std::string why_it_cannot_start(const TestProgram& program, const Target& target) {
  if (program.argv.empty()) {
    return target.wine
               ? "CTest does not find its program. If the build folder was made on Windows, give --tests the "
                 "folder of programs, such as build/bin"
               : "";
  }
  const std::string& file = program.argv[0];
  return is_exe(file) && is_file(file) && !readable_binary(file) ? file + " is damaged: link it again" : "";
}

bool says_dll_is_missing(const Exit& exit) {
  constexpr std::uint32_t kStatus = windows_status::kDllNotFound;
  return exit.code == kStatus % 256 || exit.describe() == exit_of_windows_status(kStatus).describe();
}

}  // namespace

void give_up_unfit_windows_tests(std::list<TestRecord>& records, const Subject& subject) {
  if (subject.build.os != Os::Windows) return;
  StringMap reasons;  // by folder, since a comparison reads hundreds of megabytes
  for (auto& record : records) {
    if (!record.is_pending()) continue;
    if (const std::string why = why_it_cannot_start(record.program(), subject.target); !why.empty())
      record.give_up(why);
    if (record.program().argv.empty()) continue;
    for (const auto& folder : preferred_folders(record.program())) {
      if (!reasons.contains(folder)) reasons[folder] = why_it_has_another_build(folder, subject.layout);
      if (!reasons[folder].empty()) record.give_up(reasons[folder]);
    }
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

std::optional<Observation> explain_failed_start(const TestProgram& program, const Death& death,
                                                const Subject& subject) {
  if (subject.build.os != Os::Windows || program.argv.empty() || death.exit.ok()) return std::nullopt;
  if (subject.target.wine && contains(death.output, "wine: failed to open "))
    return Observation{"", kPrevented, "Wine cannot open " + program.argv[0],
                       "Move it to a folder whose name Windows allows."};
  // Windows ends such a program without a word. Wine starts it, and complains when the function is called.
  const Strings said = split(death.output, "\r\n");
  const auto is_qemus = [](const std::string& line) { return line.starts_with("qemu-"); };
  const bool lacked_function =
      death.exit.ending == Ending::MissingInWine || called_what_wine_lacks(death.output);
  if (!lacked_function && !std::all_of(said.begin(), said.end(), is_qemus)) return std::nullopt;
  Target target = subject.target;
  target.add_dll_folders(preferred_folders(program));
  const auto missing = find_missing_import(subject.on(target), program.argv[0]);
  if (!missing && says_dll_is_missing(death.exit) && !folders_on_own_path(program).empty())
    return Observation{"", kPrevented, "it does not find a DLL, and its CTest properties set PATH",
                       "Add " + subject.layout.library_folder.string() + " to that PATH."};
  if (!missing && says_dll_is_missing(death.exit) && !target.host.wine.empty())
    return Observation{.outcome = kUnmet,
                       .message = "it needs a DLL of Windows that Wine lacks",
                       .obstacle = Obstacle::Wine};
  if (!missing) return std::nullopt;
  switch (missing->owner) {
    case MissingImport::Owner::Gpu:
      return Observation{"", kSkipped, missing->finding + ", so this proves nothing"};
    case MissingImport::Owner::Host: return Observation{"", kPrevented, missing->finding, missing->fix};
    default: return Observation{"", kUnmet, missing->finding, missing->fix};
  }
}

bool called_what_wine_lacks(const std::string& message) {
  return any_glob_matches({"*wine: Call from * to unimplemented function *",
                           "*wine: Unimplemented function *", "*SEH exception with code 0x80000100 *"},
                          message);
}

}  // namespace vt
