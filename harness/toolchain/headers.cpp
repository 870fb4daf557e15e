#include "harness/toolchain/headers.h"

#include "harness/model/version.h"
#include "probes/package/includes.h"

namespace vt {

bool is_torch_header(const std::string& name) {
  return is_one_of(name.substr(0, name.find('/')), torch_header_folders());
}

// By the path's end, since the compiler may have reached the file through links.
std::string name_among_headers(const Layout& layout, const std::string& file) {
  for (auto slash = file.rfind('/'); slash != std::string::npos && slash > 0;
       slash = file.rfind('/', slash - 1)) {
    std::string name = file.substr(slash + 1);
    if (same_file(layout.find_header(name), file)) return name;
  }
  return "";
}

int cxx_standard(const Subject& subject) {
  const std::string stated =
      between(read_if_present(subject.layout.cmake_folder / "TorchConfig.cmake"), "CXX_STANDARD ", "\n");
  if (const long standard = std::strtol(stated.c_str(), nullptr, 10); standard > 0)
    return std::max(static_cast<int>(standard), 17);
  return std::is_lt(compare_versions(subject.build.version, "2.10")) ? 17 : 20;
}

Strings include_flags(const Layout& layout, const fs::path& work, PlainPaths& plain) {
  Strings flags;
  for (const auto& folder : layout.include_folders) {
    if (is_file(folder / "stdlib.h")) {
      // A sysroot's headers must be searched after the compiler's own, and libtorch's before both.
      const fs::path links = work / "libtorch-include";
      fs::remove_all(links);
      fs::create_directories(links);
      for (const auto& name : torch_header_folders())
        fs::create_directory_symlink(folder / name, links / name);
      flags.insert(flags.end(), {"-isystem" + plain(links).string(), "-idirafter" + plain(folder).string()});
    } else {
      flags.push_back("-isystem" + plain(folder).string());
    }
    if (is_folder(folder / "torch/csrc/api/include"))
      flags.push_back("-isystem" + plain(folder / "torch/csrc/api/include").string());
  }
  return flags;
}

std::string missing_header(const std::string& compiler_output) {
  const std::string complaint = between(compiler_output, "fatal error: ", "\n");
  if (complaint.ends_with("file not found")) return between(complaint, "'", "'");
  return complaint.ends_with("No such file or directory") ? complaint.substr(0, complaint.find(':')) : "";
}

}  // namespace vt
