#include "suites/audit/audit.h"

#include "harness/model/wording.h"
#include "probes/package/inventory.h"

namespace vt {
namespace {

Result integrity(const Package& package) {
  Strings findings;
  for (const auto& [path, why] : damaged_files(package)) findings.push_back(path + ": " + why);
  for (const auto& path : package.unsafe_paths)
    findings.push_back(path + ": its path leads out of the archive");
  return judged(
      "audit/integrity", findings, Status::Fail,
      "Package it again, and look for a full disk, an interrupted copy, or a strip or patchelf that failed.",
      count_of(package.binaries.size(), "binary"));
}

Result shipped_tests(const Audited& audited) {
  const std::string tests = describe_test_files(audited.package.binaries);
  const Expectation* asked = find_expectation(audited.expectations, "BUILD_TEST");
  if (tests.empty() || (asked != nullptr && asked->value == "1")) return {"audit/tests", Status::Pass, tests};
  return {
      .id = "audit/tests",
      .status = asked != nullptr ? Status::Fail : Status::Warn,
      .message = "ships " + tests + (asked != nullptr ? ", though BUILD_TEST=0 (" + asked->source + ')' : ""),
      .fix =
          "Set BUILD_TEST=0, and run git clean -xfd first: files of an earlier build stay in torch/test, "
          "torch/bin and torch/lib.",
      .cause = "audit/tests"};
}

Result misnamed_libraries(const Package& package) {
  std::set<std::string> findings;
  for (const auto& binary : package.binaries) {
    // torchvision's _C.so is loaded by that name, as a library of operators.
    if (binary.format == Format::MachO && binary.path.ends_with(".so") && !binary.python_module &&
        !extends_torch(binary))
      findings.insert(binary.path + " is a Mach-O file, but no Python extension");
  }
  return judged("audit/macho-so", {findings.begin(), findings.end()}, Status::Warn,
                "Name it .dylib: tools that repair and check macOS wheels may pass over it.");
}

}  // namespace

bool Audited::has(const OrOther<Format>& format) const {
  return std::any_of(package.binaries.begin(), package.binaries.end(),
                     [&](const Binary& binary) { return binary.format == format && is_host_code(binary); });
}

Result judged_by_weight(const std::string& id, Strings serious, const Strings& minor, const std::string& fix,
                        const std::string& otherwise) {
  const Status status = serious.empty() ? Status::Warn : Status::Fail;
  serious.insert(serious.end(), minor.begin(), minor.end());
  return judged(id, serious, status, fix, otherwise);
}

Results audit(const Package& package, const Build& build, const Expectations& expectations) {
  const Audited audited{package, expectations, build, read_claims(package)};
  Results results{integrity(package)};
  for (const auto part : {audit_contents, audit_platform, audit_c_library, audit_linux, audit_loading,
                          audit_search_paths, audit_python_package, audit_headers})
    append(results, part(audited));
  if (audited.has(Format::MachO)) results.push_back(misnamed_libraries(package));
  results.push_back(shipped_tests(audited));
  return results;
}

}  // namespace vt
