#include "harness/model/version.h"
#include "harness/model/wording.h"
#include "probes/binary/system_libraries.h"
#include "probes/package/inventory.h"
#include "suites/audit/audit.h"

namespace vt {
namespace {

struct Policy {
  Arch arch;
  const char* glibc;
  const char* glibcxx;
  const char* cxxabi;
  const char* gcc;
};

// The newest symbol versions that every distribution with that glibc has, from auditwheel 6.8's
// policy. A row holds until the next one of its architecture.
const std::vector<Policy> kPolicies{{Arch::X86_64, "2.5", "3.4.8", "1.3.1", "4.2.0"},
                                    {Arch::X86_64, "2.12", "3.4.13", "1.3.3", "4.3.0"},
                                    {Arch::X86_64, "2.17", "3.4.19", "1.3.7", "4.8.0"},
                                    {Arch::X86_64, "2.24", "3.4.22", "1.3.10", "4.8.0"},
                                    {Arch::X86_64, "2.27", "3.4.24", "1.3.11", "7.0.0"},
                                    {Arch::X86_64, "2.31", "3.4.28", "1.3.12", "7.0.0"},
                                    {Arch::X86_64, "2.34", "3.4.29", "1.3.13", "7.0.0"},
                                    {Arch::X86_64, "2.35", "3.4.30", "1.3.13", "12.0.0"},
                                    {Arch::X86_64, "2.39", "3.4.33", "1.3.15", "14.0.0"},
                                    {Arch::Arm64, "2.17", "3.4.19", "1.3.7", "4.7.0"},
                                    {Arch::Arm64, "2.24", "3.4.22", "1.3.10", "4.7.0"},
                                    {Arch::Arm64, "2.26", "3.4.24", "1.3.11", "7.0.0"},
                                    {Arch::Arm64, "2.31", "3.4.28", "1.3.12", "7.0.0"},
                                    {Arch::Arm64, "2.34", "3.4.29", "1.3.13", "11.0"},
                                    {Arch::Arm64, "2.35", "3.4.30", "1.3.13", "11.0"},
                                    {Arch::Arm64, "2.39", "3.4.33", "1.3.15", "14.0.0"}};

StringMap limits_of(const PlatformTag& tag) {
  // CentOS 7 for arm64 has a few symbols of 2.18.
  StringMap limits{{"GLIBC", tag.arch == Arch::Arm64 && tag.version == "2.17" ? "2.18" : tag.version}};
  if (std::is_gt(compare_versions(tag.version, "2.41"))) return limits;  // newer than the table
  for (const auto& policy : kPolicies) {
    if (tag.arch != policy.arch || std::is_gt(compare_versions(policy.glibc, tag.version))) continue;
    limits["GLIBCXX"] = policy.glibcxx;
    limits["CXXABI"] = policy.cxxabi;
    limits["GCC"] = policy.gcc;
  }
  return limits;
}

Result manylinux(const Audited& audited, const PlatformTag& tag) {
  const StringMap limits = limits_of(tag);
  StringMap newest;
  std::map<std::string, std::set<std::string>> files;
  for (const auto& binary : audited.package.binaries) {
    for (const auto& [library, versions] : binary.symbol_versions) {
      // A bundled runtime has a new name, and brings its own versions.
      if (!is_system_library(library, Format::Elf)) continue;
      for (const auto& name : versions) {
        const std::string family = name.substr(0, name.find('_'));
        const std::string version = name == "GLIBC_ABI_DT_RELR" ? "2.36" : between(name, "_", "\n");
        if (!limits.contains(family) || std::is_lteq(compare_versions(version, limits.at(family)))) continue;
        if (std::is_gt(compare_versions(version, newest[family]))) newest[family] = version;
        files[family].insert(binary.path);
      }
    }
  }
  Strings findings;
  for (const auto& [family, paths] : files) {
    findings.push_back(fmt::format("{0} allows {1}_{2}, but up to {1}_{3} is needed by {4}", tag.text, family,
                                   limits.at(family), newest[family],
                                   first_few({paths.begin(), paths.end()})));
  }
  return judged("audit/manylinux", findings, Status::Fail,
                "Build in the manylinux image of that tag, or raise the tag.", tag.text);
}

Strings paths_where(const Package& package, bool (*holds)(const Binary&)) {
  Strings paths;
  for (const auto& binary : package.binaries) {
    if (binary.format == Format::Elf && is_host_code(binary) && holds(binary)) paths.push_back(binary.path);
  }
  return paths;
}

}  // namespace

Results audit_linux(const Audited& audited) {
  Results results;
  const auto& tags = audited.claims.tags();
  const auto tag = std::find_if(tags.begin(), tags.end(),
                                [](const PlatformTag& one) { return one.family == "manylinux"; });
  if (tag != tags.end())
    results.push_back(manylinux(audited, *audited.claims.oldest("manylinux", tag->arch)));

  const Strings stacks =
      paths_where(audited.package, [](const Binary& binary) { return binary.executable_stack; });
  results.push_back(judged(
      "audit/executable-stack",
      stacks.empty() ? Strings() : Strings{"an executable stack is asked for by " + first_few(stacks, 6)},
      Status::Fail,
      "glibc 2.41 and SELinux refuse to load that. An assembly file lacks .note.GNU-stack: link with "
      "-Wl,-z,noexecstack."));

  if (paths_where(audited.package, [](const Binary& binary) { return binary.arch == Arch::Arm64; }).empty())
    return results;
  const Strings small = paths_where(audited.package, [](const Binary& binary) {
    return binary.arch == Arch::Arm64 && binary.page_size != 0 && binary.page_size < 65536;
  });
  results.push_back(judged(
      "audit/page-size",
      small.empty() ? Strings() : Strings{"segments are not aligned for 64K pages in " + first_few(small, 6)},
      Status::Fail,
      "Kernels with 64K pages cannot load that. Link with -Wl,-z,max-page-size=65536, and give patchelf "
      "--page-size 65536."));
  return results;
}

}  // namespace vt
