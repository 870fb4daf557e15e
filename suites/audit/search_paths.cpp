#include "harness/model/wording.h"
#include "probes/loader/package_files.h"
#include "suites/audit/audit.h"

namespace vt {
namespace {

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

Observation search_path_syntax(const Package& package) {
  const auto is_foreign = [](const std::string& path, const Binary& binary) {
    return binary.format == Format::MachO
               ? contains(path, "$ORIGIN") || contains(path, "${ORIGIN}")
               : contains(path, "@loader_path") || contains(path, "@executable_path") ||
                     contains(path, "@rpath");
  };
  return from_findings("audit/search-path-syntax", findings_about_search_paths(package, is_foreign), kUnmet,
                       "The loader takes that literally. Use $ORIGIN for ELF and @loader_path for Mach-O; a "
                       "cross-build may have chosen by the host's OS.");
}

Observation build_machine_paths(const Package& package) {
  const auto is_leftover = [&](const std::string& path, const Binary&) {
    if (path.starts_with('$') || path.starts_with('@') || package.kind == Package::Kind::LocalBuild)
      return false;
    const bool own = (package.kind == Package::Kind::Prefix && path.starts_with(package.root.string())) ||
                     (!package.homebrew_receipt.empty() && is_in_homebrew(path)) ||
                     (!package.conda_index.empty() && contains(path, "_placehold"));
    return !own && !any_glob_matches({"/usr/lib*", "/lib", "/lib/*", "/lib64*", "/System/*"}, path);
  };
  return from_findings("audit/build-paths", findings_about_search_paths(package, is_leftover), kConcern,
                       "Whatever a user has there is loaded. Remove them with patchelf --set-rpath or "
                       "install_name_tool -delete_rpath.");
}

Observation openmp_runtimes(const Package& package) {
  // Copies of one runtime under one name load once; libgomp-a34b3233.so.1 beside libgomp.so.1 is two.
  const auto is_runtime = [](const std::string& name) {
    return any_glob_matches({"libgomp.*", "libgomp-*", "libomp.*", "libomp-*", "libomp140*", "libiomp5.*",
                             "libiomp5-*", "libiomp5md.*", "vcomp*"},
                            lower(name));
  };
  StringMap links;
  for (const auto& [path, target] : package.links) links[file_name(path)] = file_name(target);
  StringMap runtimes;
  const auto note = [&](std::string name, const std::string& where) {
    if (!is_runtime(name)) return;
    for (int hops = 0; hops < 8 && links.contains(name); ++hops) name = links.at(name);
    runtimes.emplace(lower(name), where);
  };
  for (const auto& binary : package.binaries) {
    if (binary.kind == Binary::Kind::Library) note(file_name(binary.path), binary.path);
  }
  // In a conda environment, the runtimes' names are links to one of them.
  for (const auto& binary : package.conda_index.empty() ? package.binaries : std::vector<Binary>()) {
    for (const auto& name : binary.needed) note(file_name(name), name + " (needed by " + binary.path + ')');
  }
  Strings places;
  for (const auto& [name, where] : runtimes) places.push_back(where);
  if (places.size() < 2) return {"audit/openmp-runtimes", kRight, join(places, "")};
  return {"audit/openmp-runtimes", kConcern,
          std::to_string(places.size()) + " OpenMP runtimes: " + join(places, ", "),
          "Loaded together, they may deadlock or abort. Link libtorch, its BLAS and oneDNN to the same one."};
}

}  // namespace

Observations audit_search_paths(const Audited& audited) {
  Observations observations{openmp_runtimes(audited.package)};
  if (audited.has(Format::Elf) || audited.has(Format::MachO))
    append(observations, {search_path_syntax(audited.package), build_machine_paths(audited.package)});
  return observations;
}

}  // namespace vt
