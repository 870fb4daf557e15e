// What `import torch` loads, told from the files, so that it needs no Python.

#include "harness/os/machine.h"
#include "harness/toolchain/windows_imports.h"
#include "probes/binary/binary_file.h"
#include "probes/binary/symbol_names.h"
#include "probes/binary/system_libraries.h"
#include "probes/install/python_package.h"
#include "probes/loader/disk_files.h"
#include "probes/package/inventory.h"
#include "suites/audit/missing_symbols.h"
#include "suites/build/consumer.h"

namespace vt {
namespace {

using Paths = std::vector<fs::path>;

class ImportNeeds {
 public:
  ImportNeeds(const Subject& subject, const Build& loaded)
      : subject_(subject), loaded_(loaded), package_(find_python_package(subject.layout)) {}

  [[nodiscard]] Observation whole_and_in_reach() && {
    for (const char* name : {"__init__.py", "version.py"}) {
      if (read_if_present(package_ / name).empty())
        findings_.insert((package_ / name).string() + " is missing or empty");
    }
    if (subject_.build.os == Os::Windows) {
      follow_on_windows();
    } else {
      follow_search_paths();
    }
    return from_findings(
        "build/python-package", {findings_.begin(), findings_.end()}, kUnmet,
        "`import torch` fails. Install the package again from a finished build, and give each "
        "library $ORIGIN or @loader_path as its search path.",
        package_);
  }

  [[nodiscard]] Observation unused_libraries() const {
    std::vector<Binary> binaries;
    for (const char* pattern :
         {"torch/*.so", "torch/lib/*", "torch/bin/*", "torch.libs/*", "torch/.dylibs/*"}) {
      for (const auto& file : expand(package_.parent_path(), pattern)) {
        if (const auto binary = fs::is_symlink(file) ? std::nullopt : readable_binary(file))
          binaries.emplace_back(*binary).path = file.lexically_relative(package_.parent_path());
      }
    }
    Strings findings = libraries_that_nothing_loads(binaries);
    for (auto& path : findings) path += kNothingLoadsIt;
    return from_findings("build/unused-libraries", findings, kConcern, kRemoveUnused);
  }

 private:
  // Those that are there, and sound.
  Paths required(const std::string& pattern) {
    Paths files = expand(package_, pattern);
    std::erase_if(files, [](const fs::path& file) { return !is_file(file); });
    if (files.empty()) findings_.insert((package_ / pattern).string() + " is missing");
    std::erase_if(files, [&](const fs::path& file) {
      return !readable_binary(file) && (findings_.insert(file.string() + " is damaged"), true);
    });
    return files;
  }

  // There, torch/__init__.py loads every DLL in its folder.
  void follow_on_windows() {
    Paths files = required("_C.*pyd");
    for (const auto& dll : expand(package_ / "lib", "*.dll")) files.push_back(dll);
    Target target = subject_.target;
    target.add_dll_folders({subject_.layout.library_folder, package_ / "lib"});
    for (const auto& missing : find_missing_imports(subject_.on(target), files)) {
      if (missing.owner == MissingImport::Owner::Build) findings_.insert(missing.finding);
    }
  }

  [[nodiscard]] Surroundings surroundings() const {
    const Layout& layout = subject_.layout;
    const std::string& sysroot = subject_.target.options.sysroot;
    const fs::path root = sysroot.empty() ? layout.system_root : absolute_path(sysroot);
    Surroundings around{
        .library_path = split(environment_variable(subject_.target.library_path_variable()), ":"),
        .default_folders =
            root.empty() ? default_folders_of_this_machine() : library_folders_of_root(root, loaded_.arch)};
    // conda's Python has this search path, and passes it on.
    if (is_folder(layout.prefix / "conda-meta")) around.host_search_paths = {layout.prefix / "lib"};
    return around;
  }

  void follow_search_paths() {
    Paths files;
    if (!contains(read_if_present(package_ / "_utils_internal.py"), "USE_GLOBAL_DEPS = False"))
      files = required(subject_.build.os == Os::MacOS ? "lib/libtorch_global_deps.dylib"
                                                      : "lib/libtorch_global_deps.so");
    for (const auto& module : required("_C.*so")) files.push_back(module);
    required("bin/torch_shm_manager");
    // Reading symbols takes time, and only torch's own are compared.
    const OpenFile open = [plain = open_on_disk(), with_symbols = open_on_disk(Depth::Symbols)](
                              const std::string& path, const Binary& user) {
      return is_torch_library(path) ? with_symbols(path, user) : plain(path, user);
    };
    DynamicLoader loader(open, surroundings());
    for (const auto& path : files) {
      if (const FilePointer file = open(path, {})) loader.load(file);
    }
    for (const auto& image : loader.images()) {
      if (!image->binary().format.is_set()) findings_.insert(image->file->place + " is damaged");
      for (const auto& name : image->binary().needed) {
        if (image->libraries.at(name) == nullptr) note_unfound(name, *image);
      }
    }
    if (findings_.empty()) compare_symbols(loader.images());
  }

  // The worker never loads libtorch_python, so one that is left from an earlier build would go unseen.
  void compare_symbols(const Images& images) {
    std::vector<const Binary*> all;
    for (const auto& image : images) all.push_back(&image->binary());
    for (const auto& image : images) {
      if (bare_library_name(image->opened_as) != "torch_python") continue;
      std::vector<Import> missing = find_missing_symbols(*image, all).imports;
      std::erase_if(missing, [](const Import& wanted) { return !is_torch_symbol(wanted.name); });
      if (!missing.empty())
        findings_.insert(file_name(image->opened_as) + " is of another build: it needs " +
                         readable_symbol(missing[0].name) + ", which this libtorch lacks");
    }
  }

  void note_unfound(const std::string& name, const Image& user) {
    const std::string file = file_name(name);
    // Python brings the first, and torch/__init__.py looks for the GPU's libraries itself.
    if (file.starts_with("libpython") || is_gpu_library(file) ||
        is_system_library(name, user.binary().format))
      return;
    const std::string needs = file_name(user.opened_as) + " needs " + file + ", which is ";
    for (const auto& folder :
         {package_ / "lib", subject_.layout.library_folder, package_.parent_path() / "torch.libs"}) {
      if (!is_file(folder / file)) continue;
      findings_.insert(needs + "in " + folder.string() + ", but out of its reach");
      return;
    }
    // The real loader may know more places than those above.
    const Strings& in_worker = loaded_.runtime.value().loaded;
    const bool may_be_elsewhere = subject_.target.foreign || std::any_of(in_worker.begin(), in_worker.end(),
                                                                         [&](const std::string& path) {
                                                                           return file_name(path) == file;
                                                                         });
    if (is_torch_library(file) || !may_be_elsewhere) findings_.insert(needs + "missing");
  }

  const Subject& subject_;
  const Build& loaded_;
  fs::path package_;
  std::set<std::string> findings_;
};

}  // namespace

std::vector<OutsideChecks> python_package_checks(const Subject& subject, const Build& loaded,
                                                 const Selection& selection) {
  std::vector<OutsideChecks> tasks{
      {{"build/python-package"},
       [&] { return Observations{ImportNeeds(subject, loaded).whole_and_in_reach()}; }},
      {{"build/unused-libraries"},
       [&] { return Observations{ImportNeeds(subject, loaded).unused_libraries()}; }}};
  std::erase_if(tasks, [&](const OutsideChecks& task) {
    return !loaded.has_python_package || !selection.selects(task.ids[0]);
  });
  return tasks;
}

}  // namespace vt
