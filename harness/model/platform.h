#pragma once

#include "harness/model/or_other.h"

namespace vt {

enum class Os { None, Linux, MacOS, Windows, Other };
enum class Format { None, Elf, MachO, Pe, Other };
enum class Arch {
  None,
  X86_64,
  X86_64h,
  X86,
  Arm64,
  Arm64e,
  Arm64ec,
  Arm,
  Ppc64,
  Ppc64le,
  S390x,
  Riscv64,
  Loongarch64,
  Universal2,  // in a claim: both X86_64 and Arm64
  // Code that no CPU loads:
  Cuda,
  AmdGpu,
  Bpf,
  DotNet,
  Other
};

// As reports spell them.
const Strings& names_of(Os);
const Strings& names_of(Format);
const Strings& names_of(Arch);

// Takes any platform's spelling, such as AMD64 or aarch64.
OrOther<Arch> parse_arch(const std::string& name);
// As in the names of GNU compilers and of qemu.
std::string gnu_name(const OrOther<Arch>& arch);
// For people: Linux, macOS, Windows.
std::string os_title(const OrOther<Os>& os);
Os os_of(const OrOther<Format>& format);

}  // namespace vt
