#include "harness/model/host_levels.h"

#include "harness/model/version.h"

namespace vt {
namespace {

bool belongs_to(Level level, const Host& host) {
  const std::vector<Level> levels = levels_of(host.arch);
  return std::find(levels.begin(), levels.end(), level) != levels.end();
}

}  // namespace

Level lowest_level(const Host& host) { return levels_of(host.arch).front(); }

Level best_level(const Host& host) {
  std::vector<Level> levels = levels_of(host.arch);
  std::erase_if(levels, [&](Level level) { return !why_host_lacks(level, host).empty(); });
  return levels.back();
}

OrOther<Level> level_in_use(const OrOther<Level>& reported, const Host& host) {
  return reported == Level::Default ? lowest_level(host) : reported;
}

bool is_support_unknown(Level level, const Host& host) {
  return !host.probe_error.empty() && level != lowest_level(host) && belongs_to(level, host);
}

std::string why_host_lacks(Level level, const Host& host) {
  if (level == lowest_level(host) || level == Level::Default) return "";
  if (!belongs_to(level, host)) return "not an instruction set of " + host.arch.name();
  if (is_support_unknown(level, host)) return "the CPU's features are unknown: " + host.probe_error;
  const Strings flags = flags_of(level);
  const auto lacking =
      std::find_if(flags.begin(), flags.end(), [&](const auto& flag) { return !host.isa.contains(flag); });
  if (lacking == flags.end()) {
    const bool odd_width =
        level == Level::Sve && !host.isa.contains("sve128") && !host.isa.contains("sve256");
    return odd_width ? "PyTorch's kernels need SVE vectors of 128 or 256 bits" : "";
  }
  if (host.translated) {
    const bool on_request = level == Level::Avx2 && std::is_gteq(compare_versions(host.os_version, "15"));
    return std::string("not advertised by this CPU (Rosetta") +
           (on_request ? "; ROSETTA_ADVERTISE_AVX=1 turns it on)" : ")");
  }
  return lacking == flags.begin() ? "not supported by this CPU" : "this CPU lacks " + *lacking;
}

}  // namespace vt
