#include "harness/os/posix/cgroup.h"

#include <cmath>

namespace vt {

std::optional<int> cgroup_core_limit(const fs::path& root, const std::string& membership) {
  std::optional<int> limit;
  for (const auto& line : split(membership, "\n")) {
    const Strings controllers = split(between(line, ":", ":"), ",");
    if (!controllers.empty() && !is_one_of("cpu", controllers)) continue;
    const bool unified = controllers.empty();
    fs::path folder = unified ? root : root / "cpu";
    Strings parts = split(line.substr(line.rfind(':') + 1), "/");
    parts.insert(parts.begin(), ".");
    // The limit of every group above this one applies too.
    for (const auto& part : parts) {
      folder /= part;
      const Strings numbers = split(unified ? read_if_present(folder / "cpu.max")
                                            : read_if_present(folder / "cpu.cfs_quota_us") +
                                                  read_if_present(folder / "cpu.cfs_period_us"),
                                    " \n");
      if (numbers.size() != 2) continue;
      const double cores =
          std::strtod(numbers[0].c_str(), nullptr) / std::strtod(numbers[1].c_str(), nullptr);
      if (cores > 0 && cores < limit.value_or(1 << 20)) limit = static_cast<int>(std::ceil(cores));
    }
  }
  return limit;
}

}  // namespace vt
