#include "probes/install/borrowing.h"

#include "probes/binary/binary_file.h"
#include "probes/binary/system_libraries.h"

namespace vt {
namespace {

bool lies_below(const fs::path& file, const fs::path& folder) {
  return !file.lexically_normal().lexically_relative(folder).string().starts_with("..") && file.is_absolute();
}

fs::path real_path(const fs::path& path) {
  std::error_code error;
  return fs::weakly_canonical(path, error);
}

// "libsleef" of libsleef.so.3 and of libsleef.3.dylib.
std::string library_stem(const std::string& name) { return name.substr(0, name.find('.')); }

class PackageFolder {
 public:
  // A wheel keeps libraries beside torch/, in torch.libs and in its dependencies' folders.
  explicit PackageFolder(const Layout& layout)
      : layout_(layout),
        root_(is_file(layout.prefix / "__init__.py") ? layout.prefix.parent_path() : layout.prefix) {}

  [[nodiscard]] const fs::path& root() const { return root_; }
  [[nodiscard]] bool holds(const fs::path& file) const {
    const fs::path real_cpu_library = real_path(layout_.cpu_library);
    // A package that is itself made of links, as a package manager's store gives, may link anywhere.
    const bool is_made_of_links = !lies_below(real_cpu_library, real_path(root_));
    return lies_below(real_path(file), real_path(root_)) ||
           lies_below(real_path(file), real_cpu_library.parent_path()) ||
           (is_made_of_links && lies_below(file, root_));
  }

  [[nodiscard]] BorrowedLibrary describe(const std::string& name, const std::string& file,
                                         const Binary& user) const {
    BorrowedLibrary library{.name = name, .file = real_path(file), .needed_by = user};
    for (const fs::path& folder : {layout_.library_folder, root_ / "torch.libs"}) {
      for (const auto& entry : entries_of(folder)) {
        const std::string other = entry.filename();
        if (other == name && is_file(entry) && holds(entry)) library.own_copy = entry;
        if (library_stem(other) == library_stem(name) &&
            (contains(other, ".so") || other.ends_with(".dylib")))
          library.remnant = entry;
      }
    }
    return library;
  }

 private:
  const Layout& layout_;
  fs::path root_;
};

bool belongs_to_system(const Layout& layout) {
  const std::string prefix = real_path(layout.prefix);
  return !layout.checkout.empty() || !layout.system_root.empty() ||
         any_glob_matches({"/usr", "/usr/local", "/usr/lib*/python3*/*-packages/torch", "/opt/homebrew",
                           "/opt/local", "*/Cellar/*", "/nix/store/*", "/gnu/store/*"},
                          prefix) ||
         is_folder(layout.prefix / ".spack");
}

}  // namespace

Borrowing find_borrowing(const Layout& layout, const Strings& loaded) {
  const PackageFolder package(layout);
  Borrowing borrowing{.is_part_of_system = belongs_to_system(layout)};
  if (borrowing.is_part_of_system) return borrowing;
  borrowing.is_conda_package = !expand(layout.prefix, "conda-meta/libtorch-*").empty();
  for (const auto& info : expand(package.root(), "torch-*.dist-info")) {
    borrowing.wheel = read_if_present(info / "WHEEL");
    borrowing.metadata = read_if_present(info / "METADATA");
  }
  StringMap outside;  // by file name
  for (const auto& file : loaded) {
    if (is_file(file) && !package.holds(file)) outside.emplace(file_name(file), file);
  }
  for (const auto& file : loaded) {
    auto binary = package.holds(file) && !file_name(file).starts_with("verify-torch-") ? readable_binary(file)
                                                                                       : std::nullopt;
    if (!binary) continue;
    binary->path = file_name(file);
    if (!any_glob_matches({"libtorch*", "libc10*", "libshm*", "libcaffe2*"}, file_name(file)) &&
        !is_torch_library(file))
      borrowing.bundles_others = true;
    for (const auto& needed : binary->needed) {
      const auto found = outside.find(file_name(needed));
      if (found == outside.end() || is_system_library(needed, binary->format)) continue;
      borrowing.libraries.push_back(package.describe(found->first, found->second, *binary));
      outside.erase(found);
    }
  }
  return borrowing;
}

}  // namespace vt
