#include "suites/extension/extension.h"

#include "harness/model/error.h"
#include "probes/binary/binary_file.h"
#include "probes/install/python_torch.h"
#include "probes/package/inventory.h"

namespace vt {
namespace {

Package scan_extension(const fs::path& path, const fs::path& scratch) {
  if (!is_folder(path)) return scan_package(path, scratch, Depth::Symbols);
  // An installed package has its metadata and its bundled libraries beside its folder.
  const std::string name = path.filename();
  std::vector<fs::path> parts = expand(path.parent_path(), name + "-*.dist-info");
  if (parts.empty()) return scan_parts(path, {path}, scratch, Depth::Symbols);
  parts.insert(parts.end(), {path, path.parent_path() / (name + ".libs")});
  return scan_parts(path.parent_path(), parts, scratch, Depth::Symbols);
}

void require_something_to_load(const Package& package, const std::string& given) {
  const auto loadable = [](const Binary& binary) { return binary.is_loadable() && is_host_code(binary); };
  if (std::any_of(package.binaries.begin(), package.binaries.end(), loadable) ||
      !damaged_files(package).empty())
    return;
  throw Unverified("--extension " + given +
                   (package.binaries.empty()
                        ? " holds no library or program"
                        : " holds only static libraries or object files: give what they are linked into"));
}

// Debian's packages have no RECORD.
std::vector<fs::path> libraries_of_distribution(const fs::path& info, const std::string& name) {
  Strings paths = Record(read_if_present(info / "RECORD")).paths();
  for (const char* pattern : {"/*.so", "/*/*.so"}) {
    for (const auto& file :
         is_file(info / "RECORD") ? std::vector<fs::path>() : expand(info.parent_path(), name + pattern))
      paths.push_back(file.lexically_relative(info.parent_path()));
  }
  std::vector<fs::path> libraries;
  for (const auto& path : paths) {
    if (any_glob_matches({"*.so", "*.so.*", "*.dylib", "*.pyd", "*.dll"}, path) && !path.starts_with(".."))
      libraries.push_back(info.parent_path() / path);
  }
  return libraries;
}

bool is_linked_with_torch(const fs::path& file) {
  const auto binary = readable_binary(file);
  return binary && extends_torch(*binary);
}

}  // namespace

std::vector<Extension> read_extensions(const Strings& paths, const fs::path& scratch) {
  std::vector<Extension> extensions;
  std::map<std::string, int> uses;
  for (const auto& given : paths) {
    const fs::path path = absolute_path(given);
    if (!fs::exists(path)) throw Unverified("--extension " + given + " does not exist");
    const auto is_same = [&](const Extension& other) { return same_file(other.path, path); };
    if (std::any_of(extensions.begin(), extensions.end(), is_same)) continue;
    std::string name = path.filename();
    if (const int count = ++uses[name]; count > 1) name += '-' + std::to_string(count);
    extensions.push_back({name, path, scan_extension(path, scratch)});
    require_something_to_load(extensions.back().package, given);
  }
  return extensions;
}

std::vector<Extension> find_installed_extensions(const std::string& python, const fs::path& scratch) {
  std::vector<Extension> extensions;
  std::set<std::string> names{"torch"};  // of two with one name, Python imports the first
  for (const auto& folder : find_python_torch(python, 60).search_path) {
    for (const auto& info : expand(absolute_path(folder), "*-info")) {
      const std::string name = split(info.stem().string() + "-?", "-")[0];
      if (!names.insert(lower(name)).second) continue;
      std::vector<fs::path> parts = libraries_of_distribution(info, name);
      if (std::none_of(parts.begin(), parts.end(), is_linked_with_torch)) continue;
      parts.push_back(info / "METADATA");
      // Another package's file that may not be read is no reason to give no verdict on torch.
      std::erase_if(parts, [](const fs::path& file) { return !File::try_open(file, File::Access::Read); });
      extensions.push_back(
          {name, info, scan_parts(info.parent_path(), parts, scratch, Depth::Symbols), true});
    }
  }
  return extensions;
}

}  // namespace vt
