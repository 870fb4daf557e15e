#pragma once

// The words before a row's colon, and those after its `--`. docs/cases.md describes them.

#include <cstdint>
#include <optional>

#include "harness/cases/notation.h"

namespace vt::cases {

inline constexpr const char* kEveryEngine = "every";
inline constexpr const char* kUsersGroup = "custom";

struct Options {
  std::string group = "ops";  // what the check's id starts with
  std::string part{};         // what it ends with, after the operator
  std::string needs{};
  std::string relies_on{};
  std::string engines{};  // the quantised ones to run it under
  Texts devices{"cpu", "mps", "cuda"};
  std::string check{};      // names a check of its own on each device, which none may lack
  std::string library{};    // of the GPU's, which that check needs
  std::string attention{};  // the only backend that the device may use
  std::string may_hang{};   // on threads, in a build that has this feature
  bool is_without_gradients = false;
  bool is_strided = false;
  bool is_channels_last = false;
  bool is_seeded = false;
  bool has_same_draws = false;  // at every dispatch level
  bool is_exact = false;        // no dtype has to round anything
  bool is_large = false;
  bool asks_cpu = false;  // ATen does, before it calls a library
  bool is_first_call = false;
  int threads = 1;
  int calls = 1;           // how often a program made the call, which weighs its time
  double off_by = 0;       // an error that each number may have by design, as half a step of quantisation
  std::string since{};     // earlier versions might crash, so it is not tried
  std::string changed{};   // the version that changed its results, across which builds are not compared
  std::string recorded{};  // the version in which the call is known to have worked
  std::string recorded_on = "cpu";                   // and the device
  std::optional<std::vector<std::int64_t>> gives{};  // the shape of the first result
  std::string text{};                                // as they were written

  [[nodiscard]] bool is_users() const { return group == kUsersGroup; }
  // "" is the CPU too.
  [[nodiscard]] bool runs_on(const std::string& device) const;
};

// Both throw std::invalid_argument.
Options with_options(Options options, std::string_view words);
// The names of the dtypes that the words stand for.
Texts dtypes_in(std::string_view words);

}  // namespace vt::cases
