#include "probes/loader/load_package.h"

#include "harness/os/machine.h"
#include "probes/binary/system_libraries.h"
#include "probes/loader/disk_files.h"

namespace vt {
namespace {

using Files = std::vector<FilePointer>;

bool is_core_module(const FilePointer& file) { return glob_matches("*/torch/_C.*", file->place); }
std::string parent_of(const FilePointer& file) { return fs::path(file->place).parent_path(); }

Files files_named(const Files& files, const Strings& bare_names) {
  Files found;
  for (const auto& name : bare_names) {
    std::copy_if(files.begin(), files.end(), std::back_inserter(found), [&](const FilePointer& file) {
      return file->binary.kind == Binary::Kind::Library && bare_library_name(file->place) == name;
    });
  }
  return found;
}

// What a program is linked with by find_package(Torch), each before those that need it.
Files linked_by_programs(const Files& files) {
  return files_named(files, {"c10", "torch_cpu", "c10_cuda", "c10_hip", "c10_xpu", "torch_cuda", "torch_hip",
                             "torch_xpu", "torch"});
}

// As in torch/__init__.py.
Files loaded_by_import(const Files& files) {
  Files found = files_named(files, {"torch_global_deps"});
  std::copy_if(files.begin(), files.end(), std::back_inserter(found), is_core_module);
  return found;
}

// Windows has no search paths. torch and delvewheel add these folders, and conda's are on PATH.
Strings folders_for_dlls(const Files& files) {
  std::set<std::string> folders;
  for (const auto& file : files) {
    if (is_torch_library(file->place) ||
        any_glob_matches({"*/torch/lib", "*.libs", "*/Library/bin"}, parent_of(file)))
      folders.insert(parent_of(file));
  }
  return {folders.begin(), folders.end()};
}

Strings system_folders_among(const Files& files) {
  std::set<std::string> folders;
  for (const auto& file : files) {
    const fs::path folder = parent_of(file);
    const bool is_multiarch = contains(folder.filename().string(), "-linux-");
    if (any_glob_matches({"*/usr/lib", "*/usr/lib64", "*/usr/local/lib", "*/usr/local/lib64"},
                         folder.string()) ||
        (is_multiarch && folder.parent_path().filename() == "lib"))
      folders.insert(folder);
  }
  return {folders.begin(), folders.end()};
}

// Those that nothing needs come first, since the others may rely on their users' search paths.
void load_the_rest(const Files& files, const DynamicLoader& for_libraries, const DynamicLoader& for_programs,
                   Images& images) {
  std::set<FilePointer> loaded;
  for (const auto& image : for_libraries.images()) loaded.insert(image->file);
  std::set<std::string> needed;
  for (const auto& file : files) {
    for (const auto& name : file->binary.needed) needed.insert(bare_library_name(name));
  }
  for (const bool needed_ones : {false, true}) {
    for (const auto& file : files) {
      if (loaded.contains(file) || needed.contains(bare_library_name(file->place)) != needed_ones) continue;
      DynamicLoader process = file->binary.kind == Binary::Kind::Program ? for_programs : for_libraries;
      const std::size_t before = process.images().size();
      process.load(file);
      for (std::size_t i = before; i < process.images().size(); ++i) {
        loaded.insert(process.images()[i]->file);
        images.push_back(process.images()[i]);
      }
    }
  }
}

// A build that is meant for this machine may use its libraries.
OpenFile with_this_machine(const OpenFile& in_package) {
  return [in_package, on_disk = open_on_disk(Depth::Symbols)](const std::string& path, const Binary& user) {
    const FilePointer file = in_package(path, user);
    return file ? file : on_disk(path, user);
  };
}

void load_one_architecture(const Package& package, const Files& files, OpenFile open, const std::string& root,
                           Images& images) {
  const OrOther<Format>& format = files[0]->binary.format;
  Surroundings surroundings;
  if (format == Format::Pe) surroundings.library_path = folders_for_dlls(files);
  if (format == Format::Elf) surroundings.default_folders = system_folders_among(files);
  if (package.kind == Package::Kind::LocalBuild) {
    open = with_this_machine(open);
    surroundings.library_path =
        split(environment_variable(format == Format::Elf ? "LD_LIBRARY_PATH" : "DYLD_LIBRARY_PATH"), ":");
    for (const auto& folder : default_folders_of_this_machine())
      surroundings.default_folders.push_back(folder);
  }
  const DynamicLoader empty(open, surroundings);
  DynamicLoader process = empty;
  const bool is_in_prefix = package.kind == Package::Kind::Prefix || package.has_package_manager();
  const bool is_only_for_python =
      !package.wheel.empty() || std::any_of(files.begin(), files.end(), is_core_module);
  for (const auto& file : is_only_for_python && !is_in_prefix ? Files() : linked_by_programs(files)) {
    // It asks for each by the name that the library gives itself, which is often a link.
    const std::string name = file_name(file->binary.install_name);
    if (!name.empty() && !open(join({parent_of(file), name}, "/"), file->binary)) continue;
    // The program finds a library named @rpath/... through an LC_RPATH, which that library then inherits.
    if (format == Format::MachO) process.host_in({parent_of(file)});
    process.load(file);
  }
  if (is_in_prefix) process.host_in({root + "/lib"});  // as conda's Python does
  for (const auto& file : loaded_by_import(files)) process.load(file);
  images.insert(images.end(), process.images().begin(), process.images().end());
  load_the_rest(files, process, empty, images);
}

Files loadable_with(const Binary& user, Files files) {
  std::erase_if(files, [&](const FilePointer& file) { return !go_together(user, file->binary); });
  return files;
}

}  // namespace

Images load_package(const Package& package, const PackageFiles& files) {
  std::map<std::string, Files> by_platform;
  for (const auto& file : files.all())
    by_platform[file->binary.format.name() + file->binary.arch.name()].push_back(file);
  Images images;
  for (const auto& [platform, some] : by_platform)
    load_one_architecture(package, some, std::bind_front(&PackageFiles::open, &files), files.root(), images);
  return images;
}

LoadedExtension load_extension(const PackageFiles& extension, const PackageFiles& libtorch,
                               const Binary& cpu_library) {
  const Files theirs = loadable_with(cpu_library, libtorch.all());
  Files own = loadable_with(cpu_library, extension.all());
  // A copy of libtorch that it ships is not the one that it is to be tried with.
  std::erase_if(own, [](const FilePointer& file) { return is_torch_library(file->place); });
  std::set<std::string> folders;
  for (const auto& file : theirs) {
    if (is_torch_library(file->place)) folders.insert(parent_of(file));
  }
  // Its own code may load its libraries in any order, so each is taken to be within reach.
  for (const auto& file : own) folders.insert(parent_of(file));
  const auto open = [&](const std::string& path, const Binary& user) {
    const FilePointer file = is_torch_library(path) ? nullptr : extension.open(path, user);
    return file ? file : libtorch.open(path, user);
  };
  DynamicLoader process(open, {.default_folders = {folders.begin(), folders.end()}});
  for (const auto& file : theirs) {
    if (is_torch_library(file->place)) process.load(file);
  }
  Images all;
  load_the_rest(own, process, process, all);
  LoadedExtension loaded{process.images(), {}};
  for (const auto& image : all)
    (std::find(own.begin(), own.end(), image->file) != own.end() ? loaded.own : loaded.of_libtorch)
        .push_back(image);
  return loaded;
}

}  // namespace vt
