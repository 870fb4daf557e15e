#include "harness/toolchain/dependencies.h"

#include "harness/model/version.h"
#include "harness/model/wording.h"
#include "harness/os/machine.h"
#include "probes/binary/binary_file.h"
#include "probes/binary/symbol_names.h"
#include "probes/binary/system_libraries.h"
#include "probes/install/settings.h"
#include "probes/loader/disk_files.h"
#include "probes/package/dependencies.h"

namespace vt {
namespace {

Images images_of(const Layout& layout, Strings default_folders) {
  const OpenFile open = open_on_disk();
  default_folders.insert(default_folders.begin(), layout.library_folder);
  DynamicLoader loader(open, {.default_folders = default_folders});
  if (const FilePointer file = open(layout.cpu_library, {})) loader.load(file);
  return loader.images();
}

Strings folders_outside(const Target& target) {
  Strings folders = split(environment_variable(target.library_path_variable()), ":");
  const Strings more = target.options.sysroot.empty()
                           ? default_folders_of_this_machine()
                           : library_folders_of_root(absolute_path(target.options.sysroot), target.host.arch);
  folders.insert(folders.end(), more.begin(), more.end());
  return folders;
}

std::string minor_version(const std::string& version) {
  Strings numbers = split(leading_numbers(version), ".");
  numbers.resize(2);
  return join(numbers, ".");
}

Claims claims_of(const Layout& layout) {
  return read_claims({.conda_index = read_if_present(layout.lone_package / "info/index.json"),
                      .debian_control = read_if_present(layout.lone_package / "DEBIAN/control")});
}

std::string version_of_headers(const fs::path& folder) {
  StringMap texts;
  for (const auto& name : settings_files()) texts[name] = read_if_present(folder / name);
  Build build;
  read_settings(build, texts);
  return build.version;
}

bool uses_zlib(const Image& image) {
  const auto binary = readable_binary(image.file->place, image.binary().arch, Depth::Symbols);
  return !binary || !binary->symbols || binary->symbols->imports_any(is_zlib_symbol);
}

}  // namespace

void add_headers_of_dependencies(Layout& layout, const std::string& sysroot) {
  if (layout.lone_package.empty()) return;
  const fs::path root = sysroot.empty() ? "/" : absolute_path(sysroot);
  if (layout.include_folders.empty()) {
    const fs::path folder = root / "usr/include";
    if (is_folder(folder / "ATen") &&
        minor_version(version_of_headers(folder)) == minor_version(claims_of(layout).version))
      layout.include_folders = {folder};
  } else if (!sysroot.empty() && is_folder(root / "include") && !is_file(root / "include/stdlib.h")) {
    layout.include_folders.push_back(root / "include");
  }
}

void require_dependencies(const Layout& layout, const Target& target, bool needs_headers) {
  // For Windows, see windows_imports.h.
  if (layout.lone_package.empty() || target.host.os == Os::Windows) return;
  const Claims claims = claims_of(layout);
  // A library that no dependency has is the package's fault, and fails to load.
  std::map<std::string, Strings> missing;
  for (const auto& image : images_of(layout, folders_outside(target))) {
    for (const auto& name : image->binary().needed) {
      if (image->libraries.at(name) != nullptr || is_system_library(name, image->binary().format)) continue;
      const std::string supplier = supplier_of(file_name(name), claims, image->binary());
      if (!supplier.empty() && !is_one_of(name, missing[supplier])) missing[supplier].push_back(name);
    }
  }
  const bool is_conda = claims.manager == Claims::Manager::Conda;
  if (needs_headers && !is_conda && layout.include_folders.empty())
    missing["libtorch-dev " + claims.version] = {"its headers"};
  if (missing.empty()) return;
  Strings wants;
  for (const auto& [supplier, files] : missing) wants.push_back(supplier + " (" + first_few(files, 1) + ')');
  std::set<std::string> declared;
  for (const auto& dependency : claims.dependencies) {
    if (!dependency.name.starts_with("__")) declared.insert(dependency.name);
  }
  throw CannotRunHere(fmt::format(
      "the package {} comes without its dependencies, and {} lacks {}. Give {} with --sysroot; it declares "
      "{}. --suite audit checks it without them",
      claims.name, target.options.sysroot.empty() ? "this machine" : "--sysroot " + target.options.sysroot,
      join(wants, ", "), is_conda ? "a conda environment that has them" : "a root that has them",
      join({declared.begin(), declared.end()}, ", ")));
}

Target with_stand_in_for_zlib(Target target, const Layout& layout, const WorkerFiles& worker) {
  const std::string zlib = "libz.so.1";
  if (!target.foreign || target.wine || !target.host.emulated || !target.options.sysroot.empty() ||
      !layout.system_root.empty() || !is_file(worker.empty_zlib()))
    return target;
  bool is_missed = false;
  for (const auto& image : images_of(layout, default_folders_of_this_machine())) {
    if (!image->libraries.contains(zlib) || image->libraries.at(zlib) != nullptr) continue;
    if (uses_zlib(*image)) return target;
    is_missed = true;
  }
  if (is_missed)
    target.prefix.insert(target.prefix.end(), {"-E", "LD_PRELOAD=" + worker.empty_zlib().string()});
  return target;
}

}  // namespace vt
