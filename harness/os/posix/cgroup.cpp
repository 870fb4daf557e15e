#include "harness/os/posix/cgroup.h"

#include <cmath>

namespace vt {
namespace {

struct ControlGroup {
  fs::path folder;
  bool is_unified;  // version 2
};

// The limit of every group above the process's own applies too.
std::vector<ControlGroup> groups_with(const std::string& controller, const fs::path& root,
                                      const std::string& membership) {
  std::vector<ControlGroup> groups;
  for (const auto& line : split(membership, "\n")) {
    const Strings controllers = split(between(line, ":", ":"), ",");
    if (!controllers.empty() && !is_one_of(controller, controllers)) continue;
    groups.push_back({controllers.empty() ? root : root / controller, controllers.empty()});
    for (const auto& part : split(line.substr(line.rfind(':') + 1), "/"))
      groups.push_back({groups.back().folder / part, controllers.empty()});
  }
  return groups;
}

}  // namespace

std::optional<int> cgroup_core_limit(const fs::path& root, const std::string& membership) {
  std::optional<int> limit;
  for (const auto& [folder, is_unified] : groups_with("cpu", root, membership)) {
    const Strings numbers = split(is_unified ? read_if_present(folder / "cpu.max")
                                             : read_if_present(folder / "cpu.cfs_quota_us") +
                                                   read_if_present(folder / "cpu.cfs_period_us"),
                                  " \n");
    if (numbers.size() != 2) continue;
    const double cores = std::strtod(numbers[0].c_str(), nullptr) / std::strtod(numbers[1].c_str(), nullptr);
    if (cores > 0 && cores < limit.value_or(1 << 20)) limit = static_cast<int>(std::ceil(cores));
  }
  return limit;
}

std::optional<std::uint64_t> cgroup_free_memory(const fs::path& root, const std::string& membership) {
  const auto number = [](const std::string& text) { return std::strtoull(text.c_str(), nullptr, 10); };
  std::optional<std::uint64_t> least;
  for (const auto& [folder, is_unified] : groups_with("memory", root, membership)) {
    const std::uint64_t limit =
        number(read_if_present(folder / (is_unified ? "memory.max" : "memory.limit_in_bytes")));
    // Cached files count against the limit too, but give way.
    const std::uint64_t used = number(between('\n' + read_if_present(folder / "memory.stat"),
                                              is_unified ? "\nanon " : "\ntotal_rss ", "\n"));
    if (limit > 0) least = std::min(least.value_or(limit), limit - std::min(used, limit));
  }
  return least;
}

}  // namespace vt
