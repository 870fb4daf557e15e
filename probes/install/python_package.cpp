#include "probes/install/python_package.h"

namespace vt {

fs::path find_python_package(const Layout& layout) {
  std::vector<fs::path> folders = expand(layout.prefix, "lib*/python3*/*-packages/torch");
  folders.insert(folders.begin(), layout.prefix);
  if (layout.prefix.filename() == "Library")
    folders.push_back(layout.prefix.parent_path() / "Lib/site-packages/torch");
  for (const auto& folder : folders) {
    if (!contains(read_if_present(folder / "__init__.py"), "torch._C") &&
        !is_file(folder / "_utils_internal.py"))
      continue;
    // An environment may hold a wheel beside another libtorch.
    const auto own = expand(folder / "lib", "*torch_cpu.*");
    const auto is_this_one = [&](const fs::path& file) { return same_file(file, layout.cpu_library); };
    if (!own.empty() && std::none_of(own.begin(), own.end(), is_this_one)) continue;
    // A checkout has the Python files even if only libtorch was built.
    const bool is_built = layout.checkout.empty() || !expand(folder, "_C.*").empty() ||
                          !expand(folder / "lib", "*torch_python.*").empty();
    if (is_built) return folder;
  }
  return {};
}

}  // namespace vt
