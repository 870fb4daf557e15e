// The versions of glibc and of GCC's libraries that Linux binaries need, against what their package promises.

#include "harness/model/version.h"
#include "harness/model/wording.h"
#include "probes/binary/system_libraries.h"
#include "probes/package/inventory.h"
#include "suites/audit/audit.h"

namespace vt {
namespace {

struct Policy {
  const char* glibc;
  const char* glibcxx;
  const char* cxxabi;
};
struct GccPolicy {
  Arch arch;
  const char* glibc;
  const char* gcc;
};

// The newest symbol versions that every distribution with that glibc has, from auditwheel 6.8's
// policy. A row holds until the next one.
const std::vector<Policy> kPolicies{
    {"2.5", "3.4.8", "1.3.1"},    {"2.12", "3.4.13", "1.3.3"},  {"2.17", "3.4.19", "1.3.7"},
    {"2.24", "3.4.22", "1.3.10"}, {"2.26", "3.4.24", "1.3.11"}, {"2.31", "3.4.28", "1.3.12"},
    {"2.34", "3.4.29", "1.3.13"}, {"2.35", "3.4.30", "1.3.13"}, {"2.39", "3.4.33", "1.3.15"}};
// libgcc's differ by architecture. The rows for none come first, and hold for all.
const std::vector<GccPolicy> kGccPolicies{
    {Arch::None, "2.5", "4.2.0"},     {Arch::None, "2.17", "4.7.0"},   {Arch::None, "2.26", "7.0.0"},
    {Arch::None, "2.39", "14.0.0"},   {Arch::X86_64, "2.12", "4.3.0"}, {Arch::X86_64, "2.17", "4.8.0"},
    {Arch::X86_64, "2.35", "12.0.0"}, {Arch::X86, "2.12", "4.5.0"},    {Arch::X86, "2.17", "4.8.0"},
    {Arch::X86, "2.35", "12.0.0"},    {Arch::Ppc64, "2.17", "4.8.0"},  {Arch::Arm64, "2.34", "11.0"}};
const std::string kNewestPolicy = "2.41";

StringMap limits_of(const PlatformTag& tag) {
  // CentOS 7 for arm64 has a few symbols of 2.18.
  StringMap limits{{"GLIBC", tag.arch == Arch::Arm64 && tag.version == "2.17" ? "2.18" : tag.version}};
  // conda and Debian have packages of GCC's libraries.
  if (tag.family != "manylinux" || std::is_gt(compare_versions(tag.version, kNewestPolicy))) return limits;
  // On x86-64 alone, a distribution with 2.26 still had the libraries of 2.24's.
  const std::string glibc = tag.arch == Arch::X86_64 && tag.version == "2.26" ? "2.24" : tag.version;
  for (const auto& policy : kPolicies) {
    if (std::is_gt(compare_versions(policy.glibc, glibc))) break;
    limits["GLIBCXX"] = policy.glibcxx;
    limits["CXXABI"] = policy.cxxabi;
  }
  for (const auto& policy : kGccPolicies) {
    if ((policy.arch == Arch::None || tag.arch == policy.arch) &&
        std::is_lteq(compare_versions(policy.glibc, glibc)) &&
        std::is_gt(compare_versions(policy.gcc, limits["GCC"])))
      limits["GCC"] = policy.gcc;
  }
  return limits;
}

Strings too_new_for(const PlatformTag& tag, const Package& package) {
  const StringMap limits = limits_of(tag);
  StringMap newest;
  std::map<std::string, std::set<std::string>> files;
  std::set<std::string> private_users;
  for (const auto& binary : package.binaries) {
    for (const auto& name : system_versions_needed(binary)) {
      if (name == "GLIBC_PRIVATE") private_users.insert(binary.path);
      const std::string family = name.substr(0, name.find('_'));
      const std::string version = number_of_version(name);
      if (!limits.contains(family) || std::is_lteq(compare_versions(version, limits.at(family)))) continue;
      if (std::is_gt(compare_versions(version, newest[family]))) newest[family] = version;
      files[family].insert(binary.path);
    }
  }
  Strings findings;
  for (const auto& [family, paths] : files) {
    findings.push_back(fmt::format("{0} allows {1}_{2}, but up to {1}_{3} is needed by {4}",
                                   tag.family == "manylinux" ? tag.text : "the dependency on glibc", family,
                                   limits.at(family), newest[family],
                                   first_few({paths.begin(), paths.end()})));
  }
  if (!private_users.empty() && tag.family == "manylinux")
    findings.push_back("GLIBC_PRIVATE, which holds only for one build of glibc, is needed by " +
                       first_few({private_users.begin(), private_users.end()}));
  return findings;
}

Strings files_that_need(const Package& package, const Strings& patterns) {
  Strings paths;
  for (const auto& binary : package.binaries) {
    const auto matches = [&](const std::string& name) { return any_glob_matches(patterns, name); };
    if (std::any_of(binary.needed.begin(), binary.needed.end(), matches)) paths.push_back(binary.path);
  }
  return paths;
}

Observation manylinux(const Package& package, const PlatformTag& tag) {
  Strings findings = too_new_for(tag, package);
  if (const Strings paths = files_that_need(package, {"libc.musl-*", "ld-musl-*", "libc.so"}); !paths.empty())
    findings.push_back(tag.text + " is for glibc, but musl is needed by " + first_few(paths));
  const bool is_unknown = std::is_gt(compare_versions(tag.version, kNewestPolicy));
  return from_findings(
      "audit/manylinux", findings, kUnmet, "Build in the manylinux image of that tag, or raise the tag.",
      tag.text + (is_unknown
                      ? "; only glibc was checked, since the limits for GCC's libraries are known up to " +
                            kNewestPolicy
                      : ""));
}

Observation musllinux(const Package& package, const PlatformTag& tag) {
  Strings findings;
  const Strings paths = files_that_need(package, {"libc.so.6", "libm.so.6", "libpthread.so.0", "libdl.so.2",
                                                  "librt.so.1", "ld-linux*", "ld64.so.?"});
  if (!paths.empty())
    findings.push_back(tag.text + " is for musl, but glibc is needed by " + first_few(paths));
  return from_findings("audit/musllinux", findings, kUnmet,
                       "Build in the musllinux image, or tag it manylinux.", tag.text);
}

}  // namespace

Observations audit_c_library(const Audited& audited) {
  Observations observations;
  std::set<std::string> families;
  if (!audited.has(Format::Elf)) return observations;
  for (const auto& any : audited.claims.platforms()) {
    const auto tag = audited.claims.oldest(any.family, any.arch);
    if (!tag || !families.insert(tag->family).second) continue;
    if (tag->family == "manylinux") observations.push_back(manylinux(audited.package, *tag));
    if (tag->family == "musllinux") observations.push_back(musllinux(audited.package, *tag));
    if (tag->family == "linux")
      observations.push_back(from_findings("audit/glibc", too_new_for(*tag, audited.package), kUnmet,
                                           "Raise the dependency, or build against an older glibc.",
                                           tag->version));
  }
  return observations;
}

}  // namespace vt
