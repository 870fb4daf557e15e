#include "harness/model/older_cpu.h"

#include "harness/model/host_levels.h"

namespace vt {

bool is_older_cpu(const OrOther<Level>& level, const Host& host) {
  return host.arch == Arch::X86_64 && level.is_one_of({Level::Default, Level::Avx2}) &&
         level.value() < best_level(host);
}

StringMap variables_for(Level level, const Host& host) {
  StringMap variables;
  if (const std::string capability = capability_variable_for(level); !capability.empty())
    variables[kCapabilityVariable] = capability;
  if (!is_older_cpu(level, host)) return variables;
  const bool has_avx2 = level == Level::Avx2;
  variables["ONEDNN_MAX_CPU_ISA"] = has_avx2 ? "AVX2" : "SSE41";
  variables["MKL_ENABLE_INSTRUCTIONS"] = has_avx2 ? "AVX2" : "SSE4_2";
  variables["FBGEMM_ENABLE_INSTRUCTIONS"] = "AVX2";  // its lowest
  // On a Zen, OpenBLAS would keep block sizes that those kernels overrun (OpenMathLib/OpenBLAS#6021).
  if (contains(host.cpu, "Intel")) variables["OPENBLAS_CORETYPE"] = has_avx2 ? "Haswell" : "Nehalem";
  return variables;
}

std::string older_cpu_title(const OrOther<Level>& level) {
  return level == Level::Avx2 ? "a CPU without AVX-512" : "a CPU without AVX2";
}

}  // namespace vt
