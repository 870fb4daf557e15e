#include "suites/extension/displaced_blas.h"

#include "probes/binary/symbols.h"
#include "probes/binary/system_libraries.h"
#include "probes/package/inventory.h"

namespace vt {
namespace {

bool defines_blas(const Binary& binary) {
  return binary.symbols && (binary.symbols->exports({"dgemm_"}) || binary.symbols->exports({"cblas_dgemm"}));
}

// The dynamic loader looks in the program first, and then in its own libraries in their order.
std::string blas_before_libtorch(const Binary& program) {
  if (defines_blas(program)) return "a BLAS of its own";
  for (const auto& name : program.needed) {
    if (bare_library_name(name) == "torch_cpu") break;
    if (any_glob_matches({"libopenblas*", "libblas.*", "libcblas.*", "libflexiblas*", "libblis*",
                          "libmkl_rt.*", "libarmpl*"},
                         file_name(name)))
      return name;
  }
  return "";
}

}  // namespace

std::optional<Observation> assess_displaced_blas(const Extension& extension, const std::vector<Binary>& files,
                                                 const Binary& cpu_library) {
  if (cpu_library.format != Format::Elf || !defines_blas(cpu_library)) return std::nullopt;
  bool has_program = false;
  Strings findings;
  for (const auto& file : files) {
    if (file.kind != Binary::Kind::Program) continue;
    has_program = true;
    if (const std::string blas = blas_before_libtorch(file); !blas.empty())
      findings.push_back(
          file.path + " has " + blas +
          " before libtorch_cpu, so it takes the place of part of the BLAS that is linked into that");
  }
  if (!has_program) return std::nullopt;
  return from_findings(extension.id("blas"), findings, kUnmet,
                       "A mixture of two can crash (pytorch/pytorch#182263). Put -ltorch_cpu before that "
                       "library, or build libtorch with its BLAS hidden (-Wl,--exclude-libs).");
}

}  // namespace vt
