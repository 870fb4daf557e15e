#include "probes/package/package.h"

#include "harness/model/error.h"
#include "probes/binary/system_libraries.h"
#include "probes/install/settings.h"
#include "probes/package/package_scanner.h"

namespace vt {
namespace {

bool is_shared_prefix(const Layout& layout) {
  return is_folder(layout.prefix / "conda-meta") || is_file(layout.prefix / "include/stdlib.h") ||
         layout.prefix.filename() == "usr" || layout.prefix == "/usr/local" ||
         layout.prefix == "/opt/homebrew";
}

class PrefixScan {
 public:
  PrefixScan(Package& package, PackageScanner& scanner, const Layout& layout)
      : package_(package), scanner_(scanner), layout_(layout) {}

  void run() {
    for (const char* pattern : {"libtorch*", "libc10*", "libshm*", "libcaffe2*"}) {
      for (const auto& file : expand(layout_.library_folder, pattern)) add(file);
    }
    for (const char* pattern : {"bin/torch_shm_manager", "lib/python3*/*-packages/torch/_C*",
                                "lib/python3*/*-packages/functorch/_C*"}) {
      for (const auto& file : expand(layout_.prefix, pattern)) add(file);
    }
    // The list grows as it is walked.
    for (std::size_t next = 0; next < package_.binaries.size(); ++next) {  // NOLINT(modernize-loop-convert)
      const Binary binary = package_.binaries[next];
      for (const auto& name : binary.needed) {
        if (!is_system_library(name, binary.format)) add(resolve(name, binary));
      }
    }
  }

 private:
  [[nodiscard]] fs::path resolve(const std::string& name, const Binary& user) const {
    const std::string own_folder = (package_.root / user.path).parent_path();
    std::vector<fs::path> folders{layout_.library_folder, layout_.prefix / "lib",
                                  layout_.prefix.parent_path() / "lib" / layout_.library_folder.filename()};
    for (const auto& path : user.search_paths) {
      folders.push_back(
          path.starts_with('/')
              ? layout_.system_root / path.substr(layout_.system_root.empty() ? 0 : 1)
              : fs::path(replace_all(replace_all(path, "$ORIGIN", own_folder), "@loader_path", own_folder)));
    }
    for (const auto& folder : folders) {
      if (is_file(folder / file_name(name)) && is_inside(folder / file_name(name)))
        return folder / file_name(name);
    }
    return {};
  }

  [[nodiscard]] bool is_inside(const fs::path& file) const {
    // A distribution keeps part of its libraries in /lib, beside /usr.
    const fs::path top =
        fs::canonical(layout_.prefix.filename() == "usr" ? layout_.prefix.parent_path() : layout_.prefix);
    return !fs::canonical(file).lexically_relative(top).string().starts_with("..");
  }

  void add(const fs::path& file) {
    if (!is_file(file)) return;
    const fs::path real = fs::canonical(file);
    if (real.filename() != file.filename()) package_.links[file.filename()] = real.filename();
    if (seen_.insert(real).second)
      scanner_.add_file(real, real.lexically_relative(fs::canonical(package_.root)));
  }

  Package& package_;
  PackageScanner& scanner_;
  const Layout& layout_;
  std::set<fs::path> seen_;
};

// pip spreads a wheel over several folders of site-packages.
std::vector<fs::path> folders_of_installed_wheel(const fs::path& site_packages) {
  std::vector<fs::path> folders = expand(site_packages, "torch-*.dist-info");
  if (folders.empty()) return folders;
  for (const char* name : {"torch", "functorch", "torch.libs"}) {
    if (is_folder(site_packages / name)) folders.push_back(site_packages / name);
  }
  return folders;
}

void scan_folder(Package& package, PackageScanner& scanner, const fs::path& path) {
  const auto layout = find_layout(path);
  std::vector<fs::path> folders{path};
  package.root = path;
  if (layout && is_shared_prefix(*layout)) {
    package.kind = layout->prefix == "/usr/local" ? Package::Kind::LocalBuild : Package::Kind::Prefix;
    package.root = layout->prefix;
    for (const auto& name : settings_files())
      package.settings_texts[name] = read_if_present(layout->find_header(name));
    return PrefixScan(package, scanner, *layout).run();
  }
  if (layout && !layout->checkout.empty()) {
    // The sources and object files of a checkout are not what it ships.
    package.kind = Package::Kind::LocalBuild;
    package.root = layout->checkout;
    folders = layout->prefix.filename() == "torch" ? std::vector{layout->prefix}
                                                   : std::vector{layout->library_folder};
  } else if (layout && layout->prefix.filename() == "torch") {
    const fs::path site_packages = layout->prefix.parent_path();
    const bool has_other_packages = site_packages.filename().string().ends_with("-packages");
    if (const auto own = folders_of_installed_wheel(site_packages); has_other_packages && !own.empty()) {
      package.root = site_packages;
      folders = own;
    }
  }
  for (const auto& folder : folders) scanner.add_folder(folder);
}

}  // namespace

Package scan_package(const fs::path& path, const fs::path& scratch) {
  Package package;
  package.name = path.filename();
  PackageScanner scanner(package, path, scratch);
  if (is_folder(path)) {
    scan_folder(package, scanner, path);
  } else if (is_archive(path)) {
    package.kind = Package::Kind::Archive;
    try {
      scanner.add_archive(path, "", 1);
    } catch (const DamagedArchive& error) {
      if (package.binaries.empty() && package.damaged.empty() && package.named_as_binaries.empty())
        throw Unverified("cannot read the archive " + path.string() + ": " + error.what());
      package.damaged.push_back({package.name, error.what()});
    }
  } else {
    package.kind = Package::Kind::SingleFile;
    scanner.add_file(fs::canonical(path), package.name);
  }
  std::stable_sort(package.binaries.begin(), package.binaries.end(),
                   [](const Binary& a, const Binary& b) { return a.path < b.path; });
  return package;
}

void describe_package(Build& build, const Package& package) {
  read_settings(build, package.settings_texts);
  if (!package.compiler_flags.empty()) build.settings.emplace("CXX_FLAGS", package.compiler_flags);
  build.abi = package.abi;
  const auto is_main = [](const Binary& binary) {
    return binary.kind == Binary::Kind::Library && contains(file_name(binary.path), "torch_cpu.");
  };
  auto main = std::find_if(package.binaries.begin(), package.binaries.end(), is_main);
  if (main == package.binaries.end()) {
    main = package.binaries.begin();
  } else {
    const auto has_cuda = [](const Binary& binary) { return contains(binary.path, "torch_cuda."); };
    build.settings.emplace(
        "USE_CUDA", std::any_of(package.binaries.begin(), package.binaries.end(), has_cuda) ? "ON" : "OFF");
    Strings& needed = build.needed.emplace();
    for (const auto& binary : package.binaries) {
      if (any_glob_matches({"*torch_cpu.*", "*torch_cuda.*", "*c10.*"}, file_name(binary.path)))
        needed.insert(needed.end(), binary.needed.begin(), binary.needed.end());
    }
  }
  if (main == package.binaries.end()) return;
  build.arch = main->arch;
  build.os = os_of(main->format);
}

}  // namespace vt
