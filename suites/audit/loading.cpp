#include "harness/model/wording.h"
#include "probes/binary/system_libraries.h"
#include "probes/loader/load_package.h"
#include "probes/package/dependencies.h"
#include "probes/package/inventory.h"
#include "suites/audit/audit.h"
#include "suites/audit/missing_symbols.h"

namespace vt {
namespace {

class NeededLibraries {
 public:
  NeededLibraries(const Audited& audited, const PackageFiles& files, const Images& images)
      : package_(audited.package), claims_(audited.claims), files_(files) {
    if (!package_.torch_internals.empty()) unused_ = libraries_that_nothing_loads(package_.binaries);
    for (const auto& image : images) {
      const Binary& user = image->binary();
      if (is_one_of(user.path, unused_)) continue;  // so what it lacks harms nobody
      for (const auto& [name, library] :
           user.path.empty() ? decltype(image->libraries)() : image->libraries) {
        suppliers_.insert(supplier_of(file_name(name), claims_, user));
        if (library == nullptr || !is_where_it_says(name, user)) note_unfound(name, user);
      }
    }
  }

  [[nodiscard]] Observation observation() const {
    if (absent_.empty() && package_.kind == Package::Kind::SingleFile)
      return {"audit/needed", kSkipped, "a single file is no package: audit its folder"};
    Strings serious;
    Strings minor;
    const Strings unexplained = unexplained_dependencies();
    for (const auto& [library, users] : absent_) {
      const bool is_doubtful =
          !unexplained.empty() && !has_known_suppliers(library) && !library.starts_with('/');
      (is_doubtful ? minor : serious)
          .push_back(library + " is not in the package, the OS or a declared dependency" +
                     (is_doubtful ? ", unless one of these has it: " + first_few(unexplained) : "") +
                     "; needed by " + first_few({users.begin(), users.end()}, 2));
    }
    for (const auto& [finding, users] : out_of_reach_)
      (finding.second ? serious : minor)
          .push_back(finding.first + " is in the package, but out of the loader's reach from " +
                     first_few({users.begin(), users.end()}, 2));
    for (const auto& path : unused_) minor.push_back(path + kNothingLoadsIt);
    Strings fixes;
    const auto is_torch_for_others = [](const auto& entry) {
      return is_torch_library(entry.first) && !is_torch_library(*entry.second.begin());
    };
    if (std::any_of(absent_.begin(), absent_.end(), is_torch_for_others))
      fixes.emplace_back(
          "An extension must depend on torch, and never bundle it; --extension compares the two.");
    if (!std::all_of(absent_.begin(), absent_.end(), is_torch_for_others))
      fixes.emplace_back(
          "Bundle it (auditwheel repair, delocate-wheel, delvewheel repair), depend on a package that has "
          "it, or build without the part that needs it.");
    if (!out_of_reach_.empty())
      fixes.emplace_back(
          "Add the library's folder to the search paths of the file that needs it, from $ORIGIN or "
          "@loader_path. A RUNPATH serves only its own file. On Windows, put the DLL beside that file.");
    if (!unused_.empty()) fixes.emplace_back(kRemoveUnused);
    Observation observation = by_weight("audit/needed", serious, minor, join(fixes, " "));
    observation.cause = "audit/needed";
    return observation;
  }

 private:
  // A library may have been found only because it was loaded before, or while a folder stays where it is.
  [[nodiscard]] bool is_where_it_says(const std::string& name, const Binary& user) const {
    if (!name.starts_with('/') || package_.kind == Package::Kind::LocalBuild) return true;
    return (package_.kind != Package::Kind::Folder || package_.has_package_manager()) &&
           files_.open(name, user);
  }

  void note_unfound(const std::string& name, const Binary& user) {
    const bool by_path = name.starts_with('/') || name.starts_with("@@");
    if (is_from_outside(name, user, by_path)) return;
    const bool is_optional = !is_one_of(name, user.needed);
    const std::string shipped = by_path ? "" : files_.find_by_name(file_name(name), user);
    const FilePointer found = shipped.empty() ? nullptr : files_.open(files_.place_of(shipped), user);
    // A file of another architecture is a finding of its own.
    const FilePointer other = shipped.empty() || found ? nullptr : files_.open(files_.place_of(shipped), {});
    if (!found && !is_optional && (!other || go_together(user, other->binary)))
      absent_[name].insert(user.path);
    // Java unpacks a jar's libraries and loads them in turn.
    if (!found || glob_matches("*.jar/*", package_.name + '/' + user.path)) return;
    // Only of torch is it known what its Python code loads first.
    const bool may_be_preloaded =
        !package_.wheel.empty() && claims_.name != "torch" && user.kind == Binary::Kind::Library;
    if (may_be_preloaded && extends_torch(found->binary)) return;  // by torch.ops.load_library
    out_of_reach_[{shipped, !is_optional && !may_be_preloaded && !is_test_file(user)}].insert(user.path);
  }

  [[nodiscard]] bool is_from_outside(const std::string& name, const Binary& user, bool by_path) const {
    // A system with musl need not have GCC's libraries.
    const bool must_be_bundled =
        is_one_of(name, {"libstdc++.so.6", "libgcc_s.so.1"}) && claims_.oldest("musllinux", user.arch);
    if (is_system_library(name, user.format) && !must_be_bundled) return true;
    if (is_one_of(name, {"@rpath/libc++.1.dylib", "@rpath/libc++abi.dylib", "@rpath/libz.1.dylib"}) &&
        (is_one_of("/usr/lib", user.search_paths) || is_one_of("/usr/lib/", user.search_paths)))
      return true;
    // A keg's libraries are in other kegs, where its search paths lead. PyTorch's are all in one.
    if (!package_.homebrew_receipt.empty() && !(is_torch_library(name) && is_torch_library(user.path)) &&
        (is_in_homebrew(name) ||
         (!by_path && std::any_of(user.search_paths.begin(), user.search_paths.end(), is_in_homebrew))))
      return true;
    return !by_path && (package_.kind == Package::Kind::SingleFile ||
                        !supplier_of(file_name(name), claims_, user).empty());
  }

  // A conda or Debian package may install a library whose name is nothing like its own.
  [[nodiscard]] Strings unexplained_dependencies() const {
    static const Strings hold_no_other_library{"__*",     "_*",    "libc6", "libgcc*", "libstdc*", "libcxx",
                                               "python*", "*-abi", "*_abi", "nomkl",   "ucrt",     "vc*"};
    Strings names;
    if (claims_.manager == Claims::Manager::Pip) return names;
    for (const auto& dependency : claims_.dependencies) {
      if (!suppliers_.contains(dependency.name) &&
          !any_glob_matches(hold_no_other_library, dependency.name) &&
          !has_known_suppliers(dependency.name) && !is_one_of(dependency.name, names))
        names.push_back(dependency.name);
    }
    return names;
  }

  const Package& package_;
  const Claims& claims_;
  const PackageFiles& files_;
  Strings unused_;
  std::set<std::string> suppliers_;
  // Each with the files that need it. The flag says whether it stops them from loading.
  std::map<std::string, std::set<std::string>> absent_;
  std::map<std::pair<std::string, bool>, std::set<std::string>> out_of_reach_;
};

Observation imported_symbols(const Audited& audited, const PackageFiles& files, const Images& images) {
  std::map<std::string, std::vector<const Binary*>> by_platform;
  const auto platform_of = [](const Binary& binary) { return binary.format.name() + binary.arch.name(); };
  for (const auto& file : files.all()) by_platform[platform_of(file->binary)].push_back(&file->binary);
  for (const auto& image : images) {
    if (image->binary().path.empty()) by_platform[platform_of(image->binary())].push_back(&image->binary());
  }
  Strings serious;
  Strings minor;
  std::size_t resolved = 0;
  std::set<FilePointer> seen;
  for (const auto& image : images) {
    if (image->binary().path.empty() || !seen.insert(image->file).second) continue;
    const MissingSymbols missing = find_missing_symbols(*image, by_platform[platform_of(image->binary())]);
    resolved += missing.resolved;
    if (!missing.empty())
      (is_test_file(image->binary()) ? minor : serious)
          .push_back(describe_missing_symbols(image->binary(), missing, audited.build, "the package"));
  }
  return by_weight(
      "audit/symbols", serious, minor,
      "Take every file from one build, and rebuild from clean if some are left from an earlier one.",
      count_of(resolved, "import") + " found in the package");
}

}  // namespace

Observations audit_loading(const Audited& audited) {
  const PackageFiles files(audited.package);
  const Images images = load_package(audited.package, files);
  Observations observations{NeededLibraries(audited, files, images).observation()};
  if (audited.package.kind != Package::Kind::SingleFile)
    observations.push_back(imported_symbols(audited, files, images));
  return observations;
}

}  // namespace vt
