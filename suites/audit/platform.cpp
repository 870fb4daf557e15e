#include "harness/model/version.h"
#include "harness/model/wording.h"
#include "probes/install/settings.h"
#include "probes/package/inventory.h"
#include "suites/audit/audit.h"

namespace vt {
namespace {

Format format_of_family(const std::string& family) {
  return family == "macosx" ? Format::MachO : family == "win" ? Format::Pe : Format::Elf;
}

// Without a claim, the files must at least have an architecture in common.
Strings mixed_architectures(const std::vector<Binary>& binaries) {
  std::map<OrOther<Arch>, std::size_t> files;
  std::map<OrOther<Arch>, std::uint64_t> bytes;
  for (const auto& binary : binaries) {
    if (!is_host_code(binary)) continue;
    ++files[binary.arch];
    bytes[binary.arch] += binary.size;
  }
  const auto usual = std::max_element(files.begin(), files.end(), [&](const auto& a, const auto& b) {
    return std::pair(a.second, bytes[a.first]) < std::pair(b.second, bytes[b.first]);
  });
  const Strings odd = usual == files.end() ? Strings() : files_not_for(usual->first, binaries);
  if (odd.empty()) return {};
  return {"mixed architectures: most files are for " + usual->first.name() + ", but not " + first_few(odd)};
}

Strings foreign_formats(const std::vector<Binary>& binaries, const OrOther<Format>& format) {
  Strings files;
  for (const auto& binary : binaries) {
    const bool other_apple_os =
        format == Format::MachO && !binary.platform.empty() && binary.platform != "macos";
    if (is_host_code(binary) && (binary.format != format || other_apple_os)) {
      files.push_back(binary.path + " (" +
                      (other_apple_os ? binary.platform : os_title(os_of(binary.format))) + ')');
    }
  }
  return files;
}

Observation architecture(const Audited& audited) {
  const auto& binaries = audited.package.binaries;
  std::map<OrOther<Arch>, std::string> claimed;  // an architecture, and who claims it
  Strings findings;
  std::set<Format> formats;
  for (const auto& tag : audited.claims.platforms()) {
    if (tag.family == "any" && !binaries.empty())
      findings.push_back("the " + tag.kind + " says any platform, but the package holds native code");
    if (!tag.arch.is_set()) continue;
    claimed.emplace(tag.arch.name() == "armv7l" ? Arch::Arm : tag.arch, tag.title());
    const Strings foreign = foreign_formats(binaries, format_of_family(tag.family));
    if (formats.insert(format_of_family(tag.family)).second && !foreign.empty())
      findings.push_back("for another OS than " + tag.title() + ": " + first_few(foreign));
  }
  if (const Expectation* asked = find_expectation(audited.expectations, "arch"))
    claimed.emplace(parse_arch(asked->value), "arch=" + asked->value);
  for (const auto& [arch, claim] : claimed) {
    const bool is_old_mac_bundle = is_one_of(arch.name(), {"intel", "universal", "fat64"});
    if (const Strings wrong = files_not_for(is_old_mac_bundle ? Arch::X86_64 : arch, binaries);
        !wrong.empty()) {
      findings.push_back(claim +
                         (arch == Arch::Universal2 ? " needs both slices of each file: " : " does not fit ") +
                         first_few(wrong, 6));
    }
  }
  if (claimed.empty() && findings.empty()) findings = mixed_architectures(binaries);
  Observation observation =
      from_findings("audit/architecture", findings, kUnmet,
                    "Part of the build used the host's compiler, or is left from another build. Set the "
                    "target for every part, and rebuild from clean.");
  observation.cause = "audit/architecture";
  return observation;
}

// The platform in a suffix such as .cpython-312-x86_64-linux-gnu.so or .cp312-win_arm64.pyd.
std::pair<OrOther<Format>, OrOther<Arch>> platform_of_suffix(const std::string& name) {
  if (glob_matches("*.cpython-*-darwin.so", name)) return {Format::MachO, {}};
  if (glob_matches("*.cp*-win*.pyd", name))
    return {Format::Pe, parse_platform_tag("win" + between(name, "-win", ".")).arch};
  if (!glob_matches("*.cpython-*-*-linux-*.so", name)) return {};
  const Strings parts = split(between(name, ".cpython-", "-linux-"), "-");
  return {Format::Elf, parts.empty() ? Arch::None : parse_arch(replace_all(parts.back(), "powerpc", "ppc"))};
}

Observation identity(const Audited& audited) {
  const auto platforms = [](const std::vector<PlatformTag>& tags) {
    std::set<std::string> all;
    for (const auto& tag : tags)
      all.insert(tag.family.empty() ? tag.text : tag.family + tag.version + tag.arch.name());
    return all;
  };
  const auto texts = [](const std::vector<PlatformTag>& tags) {
    Strings all;
    for (const auto& tag : tags) all.push_back(tag.text);
    return join(all, ", ");
  };
  Strings findings;
  const Claims& claims = audited.claims;
  if (!claims.in_name.empty() && !claims.in_wheel_file.empty() &&
      platforms(claims.in_name) != platforms(claims.in_wheel_file)) {
    findings.push_back("the file's name says " + texts(claims.in_name) + ", but its WHEEL file says " +
                       texts(claims.in_wheel_file));
  }
  for (const auto& binary : audited.package.binaries) {
    const auto [format, arch] = platform_of_suffix(file_name(binary.path));
    if (format.is_set() && (format != binary.format || (arch.is_set() && arch != binary.arch))) {
      findings.push_back(binary.path + " is for " + binary.arch.name() + ' ' +
                         os_title(os_of(binary.format)) + ", whose Python does not look for that suffix");
    }
  }
  return from_findings("audit/identity", findings, kUnmet,
                       "The build took the host interpreter's identity, or the file was renamed. Set "
                       "_PYTHON_HOST_PLATFORM and SETUPTOOLS_EXT_SUFFIX "
                       "for the target, and retag with `wheel tags`, never by renaming.");
}

// From 11 on, pip accepts only macosx_N_0.
std::string lowest_honest_tag(const std::string& minimum, const OrOther<Arch>& arch) {
  Strings parts = split(minimum, ".");
  parts.resize(3, "0");
  int major = std::stoi(parts[0]);
  int minor = std::stoi(parts[1]) + (parts[2] != "0" ? 1 : 0);
  if (major > 10 || minor > 15) {
    major += minor > 0 ? 1 : 0;
    if (major > 15 && major < 26) major = 26;  // which followed 15
    minor = 0;
  }
  return "macosx_" + std::to_string(major) + '_' + std::to_string(minor) + '_' + arch.name();
}

Observation minimum_macos(const Audited& audited) {
  std::map<OrOther<Arch>, std::vector<Binary>> by_arch;
  for (const auto& binary : audited.package.binaries) {
    if (binary.platform == "macos" && !binary.min_os.empty()) by_arch[binary.arch].push_back(binary);
  }
  const Expectation* target = find_expectation(audited.expectations, "MACOSX_DEPLOYMENT_TARGET");
  Strings findings;
  Strings remarks;
  for (const auto& [arch, binaries] : by_arch) {
    const auto by_minimum = [](const Binary& a, const Binary& b) {
      return std::is_lt(compare_versions(a.min_os, b.min_os));
    };
    const std::string needed =
        effective_minimum(std::max_element(binaries.begin(), binaries.end(), by_minimum)->min_os, arch);
    const auto tag = audited.claims.oldest("macosx", arch);
    const std::string honest = lowest_honest_tag(needed, arch);
    std::vector<std::pair<std::string, std::string>> promises;
    const bool is_wheel = audited.claims.manager == Claims::Manager::Pip;
    if (tag)
      promises.emplace_back(tag->version,
                            is_wheel ? tag->title() : "the dependency on __osx " + tag->version);
    if (target != nullptr)
      promises.emplace_back(target->value,
                            "MACOSX_DEPLOYMENT_TARGET=" + target->value + " (" + target->source + ')');
    for (const auto& [version, promise] : promises) {
      const Strings newer = files_needing_newer_macos(version, binaries);
      if (newer.empty()) continue;
      findings.push_back(fmt::format("{} promises too much: the package needs macOS {}", promise, needed) +
                         (is_wheel ? ", and the lowest honest tag is " + honest : ""));
      findings.push_back(count_of(newer.size(), "file") + " need more: " + first_few(newer, 15));
    }
    const bool needlessly_high =
        tag && is_wheel && std::is_gt(compare_versions(tag->version, parse_platform_tag(honest).version));
    remarks.push_back(fmt::format("{} needs macOS {}", arch.name(), needed) +
                      (needlessly_high ? ", so the tag could be as low as " + honest : ""));
  }
  Observation observation = from_findings(
      "audit/min-os", findings, kUnmet,
      "Raise the tag, or rebuild those files with MACOSX_DEPLOYMENT_TARGET set, dependencies and tests too.",
      join(remarks, "; "));
  observation.cause = "audit/min-os";
  return observation;
}

Observation tags(const Claims& claims) {
  Strings findings;
  for (const auto& tag : claims.tags()) {
    const bool mac = tag.family == "macosx";
    const bool since_11 = std::is_gteq(compare_versions(tag.version, "11"));
    const bool misspelt =
        tag.family.ends_with("linux")
            ? tag.text.ends_with("_arm64") || tag.text.ends_with("_amd64")
            : tag.text.ends_with("_aarch64") || tag.text == "win_x86_64" || tag.text == "win_x64";
    if (tag.family.empty() || misspelt)
      findings.push_back("pip never accepts " + tag.text + ": no platform has that name");
    if (mac && since_11 && !tag.version.ends_with(".0"))
      findings.push_back("pip never accepts " + tag.text + ": from macOS 11 on, the minor version must be 0");
    if (mac && !since_11 && tag.arch == Arch::Arm64)
      findings.push_back("pip never accepts " + tag.text + ": arm64 starts at macOS 11");
  }
  return from_findings("audit/tag", findings, kConcern, "Retag it with `wheel tags --platform-tag`.");
}

Observation local_version(const Claims& claims) {
  if (!contains(claims.version, "+cpu")) return {"audit/local-version"};
  return {"audit/local-version", kConcern,
          "the version is " + claims.version + ", but macOS wheels carry no +cpu",
          "Drop it from PYTORCH_BUILD_VERSION: PyPI refuses local versions, and pins made for macOS do not "
          "name one."};
}

}  // namespace

Observations audit_platform(const Audited& audited) {
  Observations observations{architecture(audited), identity(audited)};
  if (audited.has(Format::MachO)) observations.push_back(minimum_macos(audited));
  if (!audited.claims.tags().empty()) observations.push_back(tags(audited.claims));
  if (!audited.claims.tags().empty() && audited.has(Format::MachO))
    observations.push_back(local_version(audited.claims));
  return observations;
}

}  // namespace vt
