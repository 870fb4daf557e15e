#include "harness/toolchain/windows_imports.h"

#include "harness/toolchain/wine.h"
#include "probes/binary/binary_file.h"
#include "probes/binary/symbol_names.h"
#include "probes/binary/system_libraries.h"
#include "probes/loader/disk_files.h"
#include "probes/package/dependencies.h"

namespace vt {
namespace {

using Owner = MissingImport::Owner;

bool is_microsoft_runtime(const std::string& name) {
  return any_glob_matches({"vcruntime*", "msvcp*", "concrt*", "vcomp*"}, lower(name));
}

// Windows ignores the case of a name. What is part of Windows itself is not followed.
OpenFile open_dlls() {
  return [open = open_on_disk(Depth::Symbols)](const std::string& path, const Binary& user) -> FilePointer {
    const std::string name = lower(file_name(path));
    if (is_system_library(name, Format::Pe) && !is_microsoft_runtime(name)) return nullptr;
    for (const auto& file :
         is_file(path) ? std::vector<fs::path>{path} : entries_of(fs::path(path).parent_path())) {
      if (lower(file.filename().string()) != name) continue;
      return is_microsoft_runtime(name) && is_wines_own(file) ? nullptr : open(file, user);
    }
    return nullptr;
  };
}

Claims claims_around(const Layout& layout) {
  const auto infos = expand(layout.prefix.parent_path(), "torch-*.dist-info");
  if (infos.empty())
    return read_claims({.conda_index = read_if_present(layout.lone_package / "info/index.json")});
  return read_claims(
      {.wheel = read_if_present(infos[0] / "WHEEL"), .metadata = read_if_present(infos[0] / "METADATA")});
}

std::string remedy_for_runtime(const Target& target) {
  return target.wine ? "Give a newer or fuller runtime with --sysroot"
                     : "Install the newest Visual C++ Redistributable";
}

MissingImport explain_missing_dll(const Subject& subject, const std::string& name, const Image& user) {
  const std::string finding = file_name(user.opened_as) + " needs " + name + ", which is missing";
  if (is_microsoft_runtime(name)) return {Owner::Host, finding, remedy_for_runtime(subject.target)};
  if (is_gpu_library(name)) return {Owner::Gpu, finding, "Install NVIDIA's driver and libraries"};
  if (const std::string supplier = supplier_of(name, claims_around(subject.layout), user.binary());
      !supplier.empty())
    return {Owner::Host, finding,
            "The package depends on " + supplier + " for it: give the folder of its DLLs with --sysroot"};
  return {Owner::Build, finding, "Ship that DLL beside torch_cpu.dll, or depend on its package."};
}

std::optional<MissingImport> missing_in(const Subject& subject, const Image& user) {
  const std::string user_name = file_name(user.opened_as);
  if (!user.binary().format.is_set())
    return MissingImport{Owner::Build, user.opened_as + " is damaged",
                         "Install it again, and look for a full disk or a broken download."};
  if (is_microsoft_runtime(user_name)) return std::nullopt;
  for (const auto& name : user.binary().needed) {
    const bool is_of_windows = is_system_library(name, Format::Pe) && !is_microsoft_runtime(name);
    if (user.libraries.at(name) == nullptr && !is_of_windows) return explain_missing_dll(subject, name, user);
  }
  for (const auto& wanted :
       user.binary().symbols ? user.binary().symbols->imports() : std::vector<Import>()) {
    const Image* library =
        is_one_of(wanted.library, user.binary().needed) ? user.libraries.at(wanted.library) : nullptr;
    if (library == nullptr || !library->binary().symbols || library->binary().symbols->exports(wanted))
      continue;
    const std::string finding =
        user_name + " needs " + readable_symbol(wanted.name) + ", which " + wanted.library + " lacks";
    if (is_microsoft_runtime(wanted.library))
      return MissingImport{Owner::Host, finding, remedy_for_runtime(subject.target)};
    return MissingImport{
        Owner::Build, finding,
        "The libraries do not fit together. Rebuild from clean, and install them all from that one build."};
  }
  return std::nullopt;
}

}  // namespace

std::vector<MissingImport> find_missing_imports(const Subject& subject,
                                                const std::vector<fs::path>& libraries) {
  const OpenFile open = open_dlls();
  DynamicLoader loader(open, {.default_folders = subject.target.dll_folders});
  std::set<FilePointer> named;
  for (const auto& library : libraries) {
    if (const FilePointer file = open(library, {})) loader.load(*named.insert(file).first);
  }
  // A DLL that is loaded on first use may stay away, with all that it needs.
  std::set<const Image*> needed;
  std::vector<MissingImport> all;
  for (const auto& image : loader.images()) {
    if (!named.contains(image->file) && !needed.contains(image.get())) continue;
    if (auto missing = missing_in(subject, *image)) all.push_back(std::move(*missing));
    for (const auto& name : image->binary().needed) needed.insert(image->libraries.at(name));
  }
  return all;
}

std::optional<MissingImport> find_missing_import(const Subject& subject, const fs::path& library) {
  const auto all = find_missing_imports(subject, {library});
  return all.empty() ? std::nullopt : std::optional(all[0]);
}

}  // namespace vt
