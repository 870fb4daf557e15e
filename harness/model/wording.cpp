#include "harness/model/wording.h"

#include <cmath>
#include <numeric>
#include "harness/model/encoding.h"

namespace vt {
namespace {

// Counts a swap of neighbours as one edit.
std::size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  std::iota(cost[0].begin(), cost[0].end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    cost[i][0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      cost[i][j] = std::min(
          {cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

std::string closest(const std::string& word, const Strings& candidates) {
  std::string best;
  std::size_t least = 3;
  for (const auto& candidate : candidates) {
    if (word.size() > candidate.size() + 2) continue;
    if (const auto distance = edit_distance(lower(word), lower(candidate)); distance < least) {
      least = distance;
      best = candidate;
    }
  }
  return best;
}

}  // namespace

std::string first_few(const Strings& items, std::size_t shown) {
  if (items.size() <= shown + 1) return join(items, ", ");
  return join({items.begin(), items.begin() + static_cast<std::ptrdiff_t>(shown)}, ", ") + " and " +
         std::to_string(items.size() - shown) + " more";
}

std::string count_of(std::size_t count, const std::string& noun) {
  const std::string plural = noun.ends_with('y') ? noun.substr(0, noun.size() - 1) + "ies" : noun + 's';
  return std::to_string(count) + ' ' + (count == 1 ? noun : plural);
}

std::string fixed(double value, int decimals) {
  if (!(std::fabs(value) < 1e18)) return "?";
  const bool rounds_to_zero = std::fabs(value) * std::pow(10.0, decimals) < 0.5;
  return fmt::format("{:.{}f}", rounds_to_zero ? 0.0 : value, decimals);
}

std::string code_block(const std::string& text, const std::string& language) {
  std::string fence = "```";
  while (contains(text, fence)) fence += '`';
  return fmt::format("{0}{1}\n{2}\n{0}\n", fence, language, printable(text));
}

std::string size_text(std::uint64_t bytes) {
  const auto size = static_cast<double>(bytes);
  if (size >= 1e9) return fmt::format("{:.1f} GB", size / 1e9);
  return size >= 1e6 ? fmt::format("{:.1f} MB", size / 1e6) : fmt::format("{:.1f} kB", size / 1e3);
}

std::string suggestion(const std::string& word, const Strings& candidates) {
  const std::string best = closest(word, candidates);
  return best.empty() ? "" : " (did you mean " + best + "?)";
}

}  // namespace vt
