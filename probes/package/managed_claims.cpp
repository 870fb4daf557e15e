#include <nlohmann/json.hpp>

#include "harness/model/encoding.h"
#include "harness/model/error.h"
#include "harness/model/version.h"
#include "probes/package/claims.h"

namespace vt {
namespace {

// A package may have several bounds on one dependency, and the highest holds.
std::string lowest_allowed(const Claims& claims, const Strings& names) {
  std::string lowest;
  for (const auto& dependency : claims.dependencies) {
    const std::string bound = between(dependency.versions, ">=", ",");
    if (is_one_of(dependency.name, names) && std::is_gt(compare_versions(bound, lowest)))
      lowest = leading_numbers(bound);
  }
  return lowest;
}

PlatformTag conda_platform(const std::string& subdir, const Claims& claims) {
  static const StringMap families{{"linux", "linux"}, {"osx", "macosx"}, {"win", "win"}, {"noarch", "any"}};
  const std::string family = value_or_empty(families, subdir.substr(0, subdir.find('-')));
  const std::string arch = family.empty() ? "" : between(subdir, "-", "\n");
  return {subdir, family, lowest_allowed(claims, {"__glibc", "__osx"}),
          parse_arch(arch == "64"   ? "x86_64"
                     : arch == "32" ? "x86"
                                    : arch),
          "platform"};
}

PlatformTag debian_platform(const std::string& arch, const Claims& claims) {
  static const StringMap names{
      {"ppc64el", "ppc64le"}, {"armhf", "arm"}, {"armel", "arm"}, {"loong64", "loongarch64"}};
  const OrOther<Arch> parsed = parse_arch(names.contains(arch) ? names.at(arch) : arch);
  return {arch, arch == "all" ? "any" : "linux", lowest_allowed(claims, {"libc6"}),
          parsed.value() == Arch::Other ? Arch::None : parsed, "architecture"};
}

// A line that starts with a blank continues a field.
StringMap control_fields(const std::string& control) {
  StringMap fields;
  std::string key;
  for (const auto& line : split(with_plain_newlines(control), "\n")) {
    const bool continues = line.starts_with(' ') || line.starts_with('\t');
    if (!continues) key = lower(line.substr(0, line.find(':')));
    fields[key] += continues ? line : trim(between(line, ":", "\n"));
  }
  return fields;
}

}  // namespace

Claims read_conda_claims(const std::string& index) try {
  const auto json = nlohmann::json::parse(index);
  Claims claims{.manager = Claims::Manager::Conda,
                .name = json.value("name", ""),
                .version = json.value("version", "")};
  for (const auto& text : json.value("depends", Strings())) {
    const auto end = std::min(text.find_first_of(" <>=!~["), text.size());
    const Strings rest = split(text.substr(end), " ");  // versions, and then a build
    claims.dependencies.push_back({lower(text.substr(0, end)), rest.empty() ? "" : rest[0]});
  }
  claims.of_manager = conda_platform(json.value("subdir", ""), claims);
  return claims;
} catch (const nlohmann::json::exception& error) {
  throw Unverified(std::string("the conda package's info/index.json is damaged: ") + error.what());
}

Claims read_debian_claims(const std::string& control) {
  StringMap fields = control_fields(control);
  Claims claims{.manager = Claims::Manager::Debian, .name = fields["package"], .version = fields["version"]};
  // Any of "a | b" may be the one that is installed.
  for (const auto& text : split(fields["depends"] + ',' + fields["pre-depends"], ",|")) {
    const Strings words = split(text, " \t:(");
    if (!words.empty())
      claims.dependencies.push_back({words[0], replace_all(between(text, "(", ")"), " ", "")});
  }
  claims.of_manager = debian_platform(fields["architecture"], claims);
  return claims;
}

}  // namespace vt
