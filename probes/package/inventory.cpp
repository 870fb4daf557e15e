#include "probes/package/inventory.h"

#include "harness/model/version.h"
#include "harness/model/wording.h"
#include "probes/binary/symbol_names.h"
#include "probes/binary/symbols.h"
#include "probes/binary/system_libraries.h"

namespace vt {
bool is_test_file(const Binary& binary) {
  const std::string name = lower(file_name(binary.path));
  const std::string stem = name.substr(0, name.find('.'));
  if (binary.googletest || contains('/' + binary.path, "/test/")) return true;
  static const Strings patterns{
      "*_test", "*_tests", "test_*", "*gtest*", "*gmock*", "*backend_with_compiler", "*aoti_custom_ops"};
  return any_glob_matches(patterns, stem);
}

Strings libraries_that_nothing_loads(const std::vector<Binary>& binaries) {
  // These are opened by name. On Windows, torch loads every DLL that it has.
  static const Strings kOpenedByName{"libmkl*", "libtbb*", "libomptarget*", "libur_*", "libamd*", "libhsa*"};
  std::set<std::string> needed;
  for (const auto& binary : binaries) {
    for (const auto* names : {&binary.needed, &binary.optional}) {
      for (const auto& name : *names) needed.insert(file_name(name));
    }
  }
  std::set<std::string> paths;
  for (const auto& binary : binaries) {
    const std::string name = file_name(binary.path);
    const bool is_bundled =
        binary.kind == Binary::Kind::Library && binary.format != Format::Pe &&
        any_glob_matches({"*/torch/lib/*", "*/torch.libs/*", "*/torch/.dylibs/*"}, '/' + binary.path);
    const bool has_a_use = needed.contains(name) || needed.contains(file_name(binary.install_name)) ||
                           is_torch_library(name) || extends_torch(binary) || binary.python_module ||
                           is_test_file(binary) || is_gpu_library(name) ||
                           any_glob_matches(kOpenedByName, name);
    if (is_bundled && is_host_code(binary) && !has_a_use) paths.insert(binary.path);
  }
  return {paths.begin(), paths.end()};
}

Strings system_versions_needed(const Binary& binary) {
  Strings all;
  for (const auto& [library, versions] : binary.symbol_versions) {
    // A bundled runtime has a new name, and brings its own versions.
    if (is_system_library(library, Format::Elf)) all.insert(all.end(), versions.begin(), versions.end());
  }
  return all;
}

std::string number_of_version(const std::string& version) {
  // These mark a feature of the loader, and came with that glibc.
  if (version.starts_with("GLIBC_ABI_")) return version == "GLIBC_ABI_DT_RELR" ? "2.36" : "2.42";
  return version == "CXXABI_FLOAT128" ? "1.3.9" : version.substr(version.rfind('_') + 1);
}

bool extends_torch(const Binary& binary) {
  if (!binary.is_loadable() || is_torch_library(binary.path)) return false;
  return std::any_of(binary.needed.begin(), binary.needed.end(), is_torch_library) ||
         (binary.symbols && binary.symbols->imports_any(is_torch_symbol));
}

Strings files_not_for(const OrOther<Arch>& arch, const std::vector<Binary>& binaries) {
  std::map<std::string, Strings> slices;
  for (const auto& binary : binaries) {
    // Microsoft's runtime for ARM64 has parts for programs that mix in x64 code.
    const bool comes_with_arm64 = arch == Arch::Arm64 && binary.arch == Arch::Arm64ec &&
                                  is_system_library(file_name(binary.path), Format::Pe);
    if (is_host_code(binary) && !comes_with_arm64) slices[binary.path].push_back(binary.arch.name());
  }
  const Strings wanted =
      arch == Arch::Universal2 ? Strings{name_of(Arch::X86_64), name_of(Arch::Arm64)} : Strings{arch.name()};
  Strings wrong;
  for (const auto& file : slices) {
    const bool complete = std::all_of(wanted.begin(), wanted.end(),
                                      [&](const auto& one) { return is_one_of(one, file.second); });
    if (!complete) wrong.push_back(file.first + " (" + join(file.second, ", ") + " only)");
  }
  return wrong;
}

std::string effective_minimum(const std::string& version, const OrOther<Arch>& arch) {
  return arch.is_one_of({Arch::Arm64, Arch::Arm64e}) && std::is_lt(compare_versions(version, "11.0"))
             ? "11.0"
             : version;
}

Strings files_needing_newer_macos(const std::string& target, const std::vector<Binary>& binaries) {
  std::vector<const Binary*> newer;
  for (const auto& binary : binaries) {
    if (binary.platform == "macos" &&
        std::is_gt(compare_versions(binary.min_os, effective_minimum(target, binary.arch))))
      newer.push_back(&binary);
  }
  std::stable_sort(newer.begin(), newer.end(), [](const Binary* a, const Binary* b) {
    return std::is_gt(compare_versions(a->min_os, b->min_os));
  });
  Strings files;
  for (const Binary* binary : newer) files.push_back(binary->path + " (" + binary->min_os + ')');
  return files;
}

std::string describe_test_files(const std::vector<Binary>& binaries) {
  std::set<std::string> programs;
  std::set<std::string> libraries;
  std::uint64_t size = 0;
  for (const auto& binary : binaries) {
    if (!is_test_file(binary)) continue;
    (binary.kind == Binary::Kind::Program ? programs : libraries).insert(binary.path);
    size += binary.size;
  }
  Strings counts;
  if (!programs.empty()) counts.push_back(count_of(programs.size(), "test program"));
  if (!libraries.empty()) counts.push_back(count_of(libraries.size(), "test library"));
  Strings paths(programs.begin(), programs.end());
  paths.insert(paths.end(), libraries.begin(), libraries.end());
  return paths.empty() ? "" : join(counts, " and ") + " (" + size_text(size) + "): " + first_few(paths);
}

}  // namespace vt
