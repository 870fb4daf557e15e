#include "harness/model/wording.h"
#include "probes/package/inventory.h"
#include "suites/audit/audit.h"

namespace vt {
namespace {

Observation record_hashes(const RecordFindings& record, const Package& package) {
  Strings wrong;
  Strings minor;
  const auto add = [](Strings& findings, const Strings& paths, const std::string& what) {
    if (!paths.empty()) findings.push_back(what + ": " + first_few(paths, 6));
  };
  // A file that was changed after it was installed says nothing about the wheel.
  Strings& findings = record.is_installed ? minor : wrong;
  add(findings, record.changed, "the hash in RECORD differs for " + count_of(record.changed.size(), "file"));
  // Past a damaged member, the rest may not have been read.
  if (package.damaged.empty())
    add(findings, record.absent, "RECORD lists " + count_of(record.absent.size(), "missing file"));
  add(minor, record.unlisted, "RECORD leaves out " + count_of(record.unlisted.size(), "file"));
  add(minor, record.unknown_hashes, "not compared, since the kind of hash is unknown");
  return by_weight(
      "audit/record", wrong, minor,
      "It was changed after it was packed, and PyPI and strict installers refuse that. Make changes "
      "between `wheel unpack` and `wheel pack`, which writes RECORD anew.",
      "it matches " + count_of(record.matching, "file"));
}

Observation permissions(const Package& package) {
  std::set<std::string> programs;
  std::set<std::string> tests;
  for (const auto& binary : package.binaries) {
    if (binary.lacks_execute_permission && is_host_code(binary))
      (is_test_file(binary) ? tests : programs).insert(binary.path + " is a program, but is not executable");
  }
  return by_weight("audit/permissions", {programs.begin(), programs.end()}, {tests.begin(), tests.end()},
                   "Run chmod +x before packing, and pack with a tool that keeps permissions. Without "
                   "torch_shm_manager, DataLoader's workers can fail.");
}

Observation signatures(const Package& package) {
  Strings findings;
  for (const auto& binary : package.binaries) {
    // Homebrew signs a bottle's files again as it fills in their paths.
    const bool is_signed_later = !package.homebrew_receipt.empty() && package.kind == Package::Kind::Archive;
    if (!binary.signature_fault.empty() && !is_signed_later)
      findings.push_back(binary.path + ": " + binary.signature_fault);
  }
  return from_findings(
      "audit/signature", findings, kUnmet,
      "Apple silicon kills a process that loads such a file. Sign it again after it is stripped or its "
      "paths are changed: codesign --force --sign - FILE.");
}

// "" for any other file.
std::string part_of_system(const std::string& name) {
  // auditwheel and delvewheel put a hash after the name.
  static const std::vector<std::pair<std::string, Strings>> parts{
      {"a dynamic loader", {"ld-linux*.so*", "ld-musl*.so*", "ld-2.*.so", "ld64*.so.?"}},
      {"the C library",
       {"libc.so.?", "libc-*.so*", "libc.musl*", "libm.so.6", "libm-*.so*", "libpthread.so.0",
        "libpthread-*.so*", "libdl.so.2", "libdl-*.so*", "librt.so.1", "librt-*.so*", "libsystem.b.dylib"}},
      {"Python's own library",
       {"libpython3*", "python3.dll", "python3?.dll", "python3??.dll", "python3??t.dll", "python3*-*.dll"}}};
  for (const auto& [part, patterns] : parts) {
    if (any_glob_matches(patterns, lower(file_name(name)))) return part;
  }
  return "";
}

Observation bundled_system(const Package& package) {
  const auto is_interpreter = [](const Binary& binary) {
    return binary.kind == Binary::Kind::Program && lower(file_name(binary.path)).starts_with("python");
  };
  const bool has_own_python = std::any_of(package.binaries.begin(), package.binaries.end(), is_interpreter);
  std::set<std::string> findings;
  for (const auto& binary : package.binaries) {
    std::string part = part_of_system(binary.path);
    if (part.empty()) part = part_of_system(binary.install_name);
    if (binary.is_loadable() && !part.empty() && !(has_own_python && part.starts_with("Python")))
      findings.insert(binary.path + " is a copy of " + part);
  }
  return from_findings(
      "audit/bundled-system", {findings.begin(), findings.end()}, kUnmet,
      "A process already has the machine's own, and a second one can crash it. Leave it out when you bundle "
      "libraries (--exclude, for auditwheel and delvewheel).");
}

}  // namespace

Observations audit_contents(const Audited& audited) {
  const Package& package = audited.package;
  Observations observations;
  if (package.record) observations.push_back(record_hashes(*package.record, package));
  if (audited.has(Format::MachO)) observations.push_back(signatures(package));
  if (package.kind == Package::Kind::SingleFile) return observations;
  if (audited.has(Format::Elf) || audited.has(Format::MachO)) observations.push_back(permissions(package));
  if (package.kind == Package::Kind::Archive || package.kind == Package::Kind::Folder)
    observations.push_back(bundled_system(package));
  return observations;
}

}  // namespace vt
