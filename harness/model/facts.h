#pragma once

// What the probes and workers found. An empty string is unknown.

#include <memory>
#include <set>

#include "harness/model/level.h"

namespace vt {

// The CPU that the checks run on, which may be an emulated one.
struct Host {
  OrOther<Os> os;
  std::string os_version;
  OrOther<Arch> arch;
  std::string cpu;
  std::set<std::string> isa;
  int cores = 1;
  double free_gigabytes = 0;    // of memory; 0 if that is not known
  bool can_trap_cpuid = false;  // so that a worker can pass for an older CPU
  bool translated = false;      // by Rosetta, or by Windows on Arm
  bool emulated = false;        // by qemu
  std::string probe_error;      // when set, `isa` says nothing
  std::string wine;             // its version, where it stands in for Windows

  [[nodiscard]] OrOther<Arch> real_arch() const { return translated ? Arch::Arm64 : arch; }
};

// What a worker saw once the build was loaded.
struct Runtime {
  std::string config;  // at::show_config()
  std::string header_version;
  std::string source_version;  // of PyTorch's source, whatever number the builder gave it
  OrOther<Level> dispatch;     // the level in use
  std::set<std::string> features;
  int threads = 0;
  int operator_count = 0;
  std::string float_state;  // how loading changed it
  Strings loaded;
  Strings openmp_runtimes;
  StringMap providers;  // a symbol that identifies a BLAS, and the file that defines it
  std::string openblas_threading;
  std::string blas_kernels;  // those that the BLAS chose for this CPU; known in benchmarks only
};

struct Build {
  std::string path;
  std::string origin;  // which option or convention named it
  std::string version;
  OrOther<Os> os;
  OrOther<Arch> arch;
  std::string abi;  // cxx11, pre-cxx11 or libc++
  StringMap settings;
  std::optional<Strings> needed;  // the libraries that torch's own are linked with
  bool has_python_package = false;
  std::optional<Runtime> runtime;
  std::string blas;  // only in a report that was read back; see blas_vendor()
};

class Symbols;

// One architecture slice of a binary file.
struct Binary {
  enum class Kind { Object, Archive, Library, Program };
  std::string path;
  OrOther<Format> format;
  OrOther<Arch> arch;
  Kind kind = Kind::Object;
  std::uint64_t size = 0;
  std::string platform;  // Mach-O: macos, ios, ...
  std::string min_os;
  std::string sdk;
  std::string install_name;  // ELF's soname too
  Strings needed;            // without the optional ones
  Strings optional;          // weak or delay-loaded libraries, which may be absent
  Strings reexported;        // Mach-O: those of `needed` whose symbols count as its own
  Strings search_paths;
  bool has_runpath = false;  // ELF: the search paths are a RUNPATH, and not the RPATH that others inherit
  std::map<std::string, Strings> symbol_versions;  // library, and the versions needed from it
  bool executable_stack = false;
  std::uint64_t page_size = 0;  // ELF: the largest that its segments suit
  bool python_module = false;
  bool googletest = false;
  bool lacks_execute_permission = false;
  std::string signature_fault;  // why Apple silicon would refuse to load it
  // For each kind of GPU code, such as sm_80 or compute_90 (PTX), how many source files were compiled to it.
  std::map<std::string, std::size_t> cuda_code;
  std::shared_ptr<const Symbols> symbols;  // only where they were asked for

  [[nodiscard]] bool is_loadable() const { return kind == Kind::Library || kind == Kind::Program; }
};

// False for GPU kernels and other code that no CPU loads.
inline bool is_host_code(const Binary& binary) {
  return !binary.arch.is_one_of({Arch::Cuda, Arch::AmdGpu, Arch::Bpf, Arch::DotNet});
}

// Something that the builder asked for.
struct Expectation {
  std::string key;
  std::string value;
  std::string source;          // "build.sh:14" or "--expect"
  std::string doubt{};         // why the value cannot be known from the file
  bool is_from_cache = false;  // so it may be a default, or what CMake fell back to
  std::string overruled_by{};  // another option, which PyTorch takes first
  StringMap variables{};       // that set it, under --expect-env
};

// The BLAS in use, by what was loaded where that is known, else by the settings: MKL, OpenBLAS,
// Accelerate, BLIS, FlexiBLAS, ATLAS, APL, NVPL, Eigen, reference, Generic or "".
std::string blas_vendor(const Build& build);
bool has_compiler_flag(const Build& build, const std::string& flag);

}  // namespace vt
