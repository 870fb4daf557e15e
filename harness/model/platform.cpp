#include "harness/model/platform.h"

namespace vt {

const Strings& names_of(Os /*any*/) {
  static const Strings names{"linux", "macos", "windows"};
  return names;
}

const Strings& names_of(Format /*any*/) {
  static const Strings names{"elf", "macho", "pe"};
  return names;
}

const Strings& names_of(Arch /*any*/) {
  static const Strings names{"x86_64",     "x86_64h", "x86",     "arm64", "arm64e",  "arm64ec",
                             "arm",        "ppc64",   "ppc64le", "s390x", "riscv64", "loongarch64",
                             "universal2", "cuda",    "amdgpu",  "bpf",   "dotnet"};
  return names;
}

OrOther<Arch> parse_arch(const std::string& name) {
  const std::string word = lower(name);
  if (is_one_of(word, {"amd64", "x64", "x86-64"})) return Arch::X86_64;
  if (is_one_of(word, {"i386", "i686", "win32"})) return Arch::X86;
  return word == "aarch64" ? Arch::Arm64 : OrOther<Arch>::named(word);
}

std::string gnu_name(const OrOther<Arch>& arch) { return arch == Arch::Arm64 ? "aarch64" : arch.name(); }

std::string os_title(const OrOther<Os>& os) {
  switch (os.value()) {
    case Os::Linux: return "Linux";
    case Os::MacOS: return "macOS";
    case Os::Windows: return "Windows";
    default: return os.name();
  }
}

Os os_of(const OrOther<Format>& format) {
  return format == Format::Elf ? Os::Linux : format == Format::MachO ? Os::MacOS : Os::Windows;
}

}  // namespace vt
