#include "harness/model/level.h"

namespace vt {

const Strings& names_of(Level /*any*/) {
  static const Strings names{"default", "neon", "sve", "avx2", "avx512"};
  return names;
}

std::vector<Level> levels_of(const OrOther<Arch>& arch) {
  if (arch == Arch::Arm64) return {Level::Neon, Level::Sve};
  return {Level::Default, Level::Avx2, Level::Avx512};
}

Strings flags_of(Level level) {
  switch (level) {
    case Level::Avx2: return {"avx2", "fma3", "f16c"};
    case Level::Avx512: return {"avx512f", "avx512vl", "avx512bw", "avx512dq", "fma3"};
    case Level::Sve: return {"sve"};
    default: return {};
  }
}

Level level_named(const std::string& name) {
  const Level level = OrOther<Level>::named(name).value();
  return level == Level::Other ? Level::None : level;
}

std::string capability_variable_for(Level level) {
  // Forced, ATen asks cpuinfo for the SVE width before cpuinfo has started, and gives up. Unforced,
  // it takes SVE wherever it can.
  if (level == Level::None || level == Level::Sve || level == Level::Other) return "";
  return name_of(level == Level::Neon ? Level::Default : level);
}

}  // namespace vt
