// What pip and `import torch` need of a package, besides libraries that load.

#include "harness/model/wording.h"
#include "probes/binary/system_libraries.h"
#include "suites/audit/audit.h"

namespace vt {
namespace {

Strings files_for_other_pythons(const Package& package, const std::string& python) {
  const auto module_name = [](const Binary& binary) {
    return binary.path.substr(0, binary.path.find('.', binary.path.rfind('/') + 1));
  };
  std::set<std::string> served;  // a wheel may have a module for each of several Pythons
  for (const auto& binary : package.binaries) {
    if (python_version_in(file_name(binary.path)) == python) served.insert(module_name(binary));
  }
  std::set<std::string> files;
  for (const auto& binary : package.binaries) {
    std::string version = python_version_in(file_name(binary.path));
    if (!version.empty() && version != python && served.contains(module_name(binary))) continue;
    for (const auto& name : binary.needed) {
      if (const std::string linked = python_version_in(name); !linked.empty() && linked != python)
        version = linked;
    }
    if (!version.empty() && version != python) files.insert(binary.path + " (" + version + ')');
  }
  return {files.begin(), files.end()};
}

Observation python_version(const Audited& audited) {
  const Strings others = files_for_other_pythons(audited.package, audited.claims.python);
  return from_findings("audit/python-version",
                       others.empty() ? Strings()
                                      : Strings{"the tag is for Python " + audited.claims.python +
                                                ", but not " + first_few(others)},
                       kUnmet, "Build it with the Python of its tag, from clean.", audited.claims.python);
}

// As torch/__init__.py looks for them.
Observation needs_of_import(const Audited& audited) {
  const Package& package = audited.package;
  Strings paths;
  for (const auto& binary : package.binaries) paths.push_back('/' + binary.path);
  for (const auto& file : damaged_files(package)) paths.push_back('/' + file.path);
  for (const auto& [path, target] : package.links) paths.push_back('/' + path);
  StringMap needs{{"torch/_C.*", "the module torch._C"}};
  if (!audited.has(Format::Pe)) needs["torch/bin/torch_shm_manager"] = "torch/bin/torch_shm_manager";
  if (!audited.has(Format::Pe) && !contains(package.torch_internals, "USE_GLOBAL_DEPS = False"))
    needs["torch/lib/libtorch_global_deps.*"] = "torch/lib/libtorch_global_deps";
  Strings findings;
  for (const auto& need : needs) {
    const auto matches = [&](const std::string& path) { return glob_matches('/' + need.first, path); };
    if (std::none_of(paths.begin(), paths.end(), matches))
      findings.push_back("import torch needs " + need.second + ", which is missing");
  }
  if (package.name.ends_with(".whl") &&
      (package.wheel.empty() || package.metadata.empty() || !package.record))
    findings.emplace_back(
        "pip needs WHEEL, METADATA and RECORD in the .dist-info folder, and one is missing");
  return from_findings("audit/import", findings, kUnmet, "Pack it again from a finished build.");
}

}  // namespace

Observations audit_python_package(const Audited& audited) {
  Observations observations;
  if (!audited.claims.python.empty()) observations.push_back(python_version(audited));
  const auto& binaries = audited.package.binaries;
  const auto is_cpu_library = [](const Binary& binary) {
    return bare_library_name(binary.path) == "torch_cpu";
  };
  if (!audited.package.torch_internals.empty() && audited.package.kind != Package::Kind::LocalBuild &&
      std::any_of(binaries.begin(), binaries.end(), is_cpu_library))
    observations.push_back(needs_of_import(audited));
  return observations;
}

}  // namespace vt
