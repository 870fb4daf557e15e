#include "harness/model/wording.h"
#include "harness/os/files.h"
#include "probes/binary/system_libraries.h"
#include "probes/host/host.h"
#include "probes/package/dependencies.h"
#include "probes/package/inventory.h"
#include "suites/audit/audit.h"

namespace vt {
namespace {

class Contents {
 public:
  explicit Contents(const Package& package) : package_(package) {
    for (const auto& binary : package.binaries) {
      if (binary.kind != Binary::Kind::Archive && binary.kind != Binary::Kind::Object)
        names_.insert(key(file_name(binary.path), binary.format));
    }
    // A damaged file is there, and is reported once, as damaged.
    for (const auto& file : damaged_files(package)) damaged_.insert(lower(file_name(file.path)));
  }

  [[nodiscard]] bool has(const std::string& needed, const Binary& user) const {
    // A full path is looked up there and nowhere else.
    if (needed.starts_with('/') &&
        !(package_.kind == Package::Kind::Prefix && needed.starts_with(package_.root.string())))
      return false;
    std::string name = file_name(needed);
    for (int hops = 0; hops < 8; ++hops) {
      if (names_.contains(key(name, user.format)) || damaged_.contains(lower(name))) return true;
      name = value_or_empty(package_.links, name);
    }
    return false;
  }

 private:
  static std::string key(const std::string& name, const OrOther<Format>& format) {
    return format.name() + (format == Format::Pe ? lower(name) : name);
  }

  const Package& package_;
  std::set<std::string> names_;
  std::set<std::string> damaged_;
};

// Only a build that is meant for this machine may depend on this machine's libraries.
bool is_on_this_machine(const std::string& name, const Binary& user) {
  const Host machine = this_machine();
  if (user.arch != machine.arch || machine.os != os_of(user.format)) return false;
  if (name.starts_with('/')) return is_file(name);
  Strings folders = user.search_paths;
  folders.insert(folders.end(),
                 {"/usr/lib/*-linux-*", "/lib/*-linux-*", "/usr/lib64", "/usr/lib", "/usr/local/lib"});
  return std::any_of(folders.begin(), folders.end(), [&](const auto& folder) {
    return !expand("/", folder + '/' + file_name(name)).empty();
  });
}

// Each with the files that need it.
std::map<std::string, Strings> unsupplied_libraries(const Audited& audited) {
  const Package& package = audited.package;
  const Contents contents(package);
  const Strings& dependencies = audited.claims.dependencies;
  std::map<std::string, Strings> missing;
  for (const auto& binary : package.binaries) {
    for (const auto& name : binary.needed) {
      const bool by_path = name.starts_with('/');
      if (!is_host_code(binary) || is_system_library(name, binary.format) || contents.has(name, binary) ||
          (!by_path && is_supplied_by(dependencies, file_name(name))) ||
          (package.kind == Package::Kind::SingleFile && !by_path) ||
          (package.kind == Package::Kind::LocalBuild && is_on_this_machine(name, binary))) {
        continue;
      }
      if (!is_one_of(binary.path, missing[name])) missing[name].push_back(binary.path);
    }
  }
  return missing;
}

Result needed_libraries(const Audited& audited) {
  const auto missing = unsupplied_libraries(audited);
  if (missing.empty() && audited.package.kind == Package::Kind::SingleFile) {
    return {"audit/needed", Status::Skip, "a single file is no package: audit its folder"};
  }
  Strings findings;
  for (const auto& [library, users] : missing) {
    findings.push_back(library + " is not in the package, the OS or a declared dependency; needed by " +
                       first_few(users, 2));
  }
  Result result = judged("audit/needed", findings, Status::Fail,
                         "Bundle it (auditwheel repair, delocate-wheel, delvewheel repair), depend on a "
                         "package that has it, or build without the part that needs it.");
  result.cause = "audit/needed";
  return result;
}

Strings findings_about_search_paths(const Package& package,
                                    const std::function<bool(const std::string&, const Binary&)>& is_wrong) {
  std::map<std::string, std::set<std::string>> users;
  for (const auto& binary : package.binaries) {
    for (const auto& path : binary.search_paths) {
      if (is_wrong(path, binary)) users[path].insert(binary.path);
    }
  }
  Strings findings;
  for (const auto& [path, files] : users)
    findings.push_back(path + " is a search path of " + first_few({files.begin(), files.end()}, 2));
  return findings;
}

Result search_path_syntax(const Package& package) {
  const auto is_foreign = [](const std::string& path, const Binary& binary) {
    return binary.format == Format::MachO
               ? contains(path, "$ORIGIN") || contains(path, "${ORIGIN}")
               : contains(path, "@loader_path") || contains(path, "@executable_path") ||
                     contains(path, "@rpath");
  };
  return judged("audit/search-path-syntax", findings_about_search_paths(package, is_foreign), Status::Fail,
                "The loader takes that literally. Use $ORIGIN for ELF and @loader_path for Mach-O; a "
                "cross-build may have chosen by the host's OS.");
}

Result build_machine_paths(const Package& package) {
  const auto is_leftover = [&](const std::string& path, const Binary&) {
    if (path.starts_with('$') || path.starts_with('@') || package.kind == Package::Kind::LocalBuild)
      return false;
    const bool own = package.kind == Package::Kind::Prefix && path.starts_with(package.root.string());
    return !own && !any_glob_matches({"/usr/lib*", "/lib", "/lib/*", "/lib64*", "/System/*"}, path);
  };
  return judged("audit/build-paths", findings_about_search_paths(package, is_leftover), Status::Warn,
                "Whatever a user has there is loaded. Remove them with patchelf --set-rpath or "
                "install_name_tool -delete_rpath.");
}

Result openmp_runtimes(const Package& package) {
  // Copies of one runtime under one name load once; libgomp-a34b3233.so.1 beside libgomp.so.1 is two.
  const auto is_runtime = [](const std::string& name) {
    return any_glob_matches({"libgomp.*", "libgomp-*", "libomp.*", "libomp-*", "libomp140*", "libiomp5.*",
                             "libiomp5-*", "libiomp5md.*", "vcomp*"},
                            lower(name));
  };
  StringMap runtimes;
  const auto note = [&](std::string name, const std::string& where) {
    if (!is_runtime(name)) return;
    for (int hops = 0; hops < 8 && package.links.contains(name); ++hops) name = package.links.at(name);
    runtimes.emplace(lower(name), where);
  };
  for (const auto& binary : package.binaries) {
    if (binary.kind == Binary::Kind::Library) note(file_name(binary.path), binary.path);
  }
  for (const auto& binary : package.binaries) {
    for (const auto& name : binary.needed) note(file_name(name), name + " (needed by " + binary.path + ')');
  }
  Strings places;
  for (const auto& [name, where] : runtimes) places.push_back(where);
  if (places.size() < 2) return {"audit/openmp-runtimes", Status::Pass, join(places, "")};
  return {"audit/openmp-runtimes", Status::Warn,
          std::to_string(places.size()) + " OpenMP runtimes: " + join(places, ", "),
          "Loaded together, they may deadlock or abort. Link libtorch, its BLAS and oneDNN to the same one."};
}

}  // namespace

Results audit_linkage(const Audited& audited) {
  Results results{needed_libraries(audited), openmp_runtimes(audited.package)};
  if (audited.has(Format::Elf) || audited.has(Format::MachO))
    append(results, {search_path_syntax(audited.package), build_machine_paths(audited.package)});
  return results;
}

}  // namespace vt
