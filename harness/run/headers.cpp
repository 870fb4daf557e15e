#include "harness/run/headers.h"

namespace vt {
namespace {

const Strings kOwnFolders{"ATen", "c10", "torch", "caffe2"};

void add_includes(std::string_view text, Strings& pending, std::set<std::string>& seen) {
  for (auto at = text.find("#include <"); at != std::string::npos; at = text.find("#include <", at + 1)) {
    std::string name = between(text.substr(at), "<", ">");
    if (is_torch_header(name) && seen.insert(name).second) pending.push_back(std::move(name));
  }
}

}  // namespace

bool is_torch_header(const std::string& name) {
  return is_one_of(name.substr(0, name.find('/')), kOwnFolders);
}

std::string headers_fingerprint(const Layout& layout, const std::string& source_text, const Strings& leaves) {
  Strings pending;
  std::set<std::string> seen;
  add_includes(source_text, pending, seen);
  std::string digests;
  while (!pending.empty()) {
    const std::string name = std::move(pending.back());
    pending.pop_back();
    fs::path path = layout.find_header(name);
    if (path.empty()) path = layout.find_header("torch/csrc/api/include/" + name);
    const std::string text = read_if_present(path);
    digests += fingerprint(text);
    if (!is_one_of(name, leaves)) add_includes(text, pending, seen);
  }
  return fingerprint(digests);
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
      // A whole system's headers must come after the compiler's own, and libtorch's before them.
      const fs::path links = work / "libtorch-include";
      fs::remove_all(links);
      fs::create_directories(links);
      for (const auto& name : kOwnFolders) fs::create_directory_symlink(folder / name, links / name);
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
