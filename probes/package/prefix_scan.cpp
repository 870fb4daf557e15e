#include "probes/package/prefix_scan.h"

#include "probes/binary/system_libraries.h"
#include "probes/loader/disk_files.h"

namespace vt {
namespace {

std::vector<fs::path> torch_files_in(const Layout& layout) {
  std::vector<fs::path> files;
  const auto add = [&](const fs::path& folder, const Strings& patterns) {
    for (const auto& pattern : patterns) {
      for (const auto& file : expand(folder, pattern)) {
        // Other packages put their own here: libtorchvision.so.
        if (is_torch_library(file) || folder != layout.library_folder) files.push_back(file);
      }
    }
  };
  add(layout.library_folder, {"libtorch*", "libc10*", "libshm*", "libcaffe2*"});
  add(layout.prefix, {"bin/torch_shm_manager", "lib/python3*/*-packages/torch/_C*",
                      "lib/python3*/*-packages/functorch/_C*"});
  return files;
}

}  // namespace

void scan_prefix(Package& package, PackageScanner& scanner, const Layout& layout) {
  // A distribution keeps part of its libraries in /lib, beside /usr.
  const fs::path top =
      fs::canonical(layout.prefix.filename() == "usr" ? layout.prefix.parent_path() : layout.prefix);
  const fs::path root = fs::canonical(package.root);
  std::set<fs::path> seen;
  const auto add = [&](const fs::path& file) {
    if (!is_file(file)) return;
    const fs::path real = fs::canonical(file);
    if (real.filename() != file.filename()) package.links[file.lexically_relative(package.root)] = real;
    if (seen.insert(real).second) scanner.add_file(real, real.lexically_relative(root));
  };
  const OpenFile on_disk = open_on_disk();
  const auto open_inside = [&](const std::string& path, const Binary& user) -> FilePointer {
    if (is_system_library(file_name(path), Format::Elf)) return nullptr;
    for (const auto& place : {layout.system_root.string() + path, path}) {
      FilePointer file = on_disk(place, user);
      if (!file || fs::path(file->place).lexically_relative(top).string().starts_with("..")) continue;
      add(place);
      return file;
    }
    return nullptr;
  };
  // More folders than a loader would try, so that the audit sees a library that is out of reach.
  DynamicLoader loader(open_inside, {.default_folders = {layout.library_folder, layout.prefix / "lib",
                                                         layout.prefix.parent_path() / "lib" /
                                                             layout.library_folder.filename()}});
  for (const auto& file : torch_files_in(layout)) {
    add(file);
    if (const FilePointer opened = on_disk(file, {})) loader.load(opened);
  }
  for (const auto& folder : layout.include_folders) scanner.add_headers(folder);
}

}  // namespace vt
