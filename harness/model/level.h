#pragma once

#include "harness/model/platform.h"

namespace vt {

// A dispatch level: the instruction set for which one copy of ATen's kernels is compiled. Within an
// architecture, the lowest comes first.
enum class Level { None, Default, Neon, Sve, Avx2, Avx512, Other };
const Strings& names_of(Level);

// The levels that run on this architecture, lowest first.
std::vector<Level> levels_of(const OrOther<Arch>& arch);
// The CPU flags that its kernels are compiled for.
Strings flags_of(Level level);
// The level of that name, or None.
Level level_named(const std::string& name);

inline constexpr const char* kCapabilityVariable = "ATEN_CPU_CAPABILITY";
// Its value that brings libtorch to this level; "" to leave it unset.
std::string capability_variable_for(Level level);

}  // namespace vt
