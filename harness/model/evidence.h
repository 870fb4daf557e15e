#pragma once

#include <optional>
#include <vector>
#include "harness/model/exit.h"

namespace vt {

struct WrongValue {
  double input = 0;
  double expected = 0;
  double actual = 0;
};

// Of an operator's results in the widest dtypes.
struct Checksum {
  double value = 0;
  double rounding = 0;  // how far it may move in a healthy build
};

// Structured facts about a failure. Code decides by these, and never by the message.
struct Evidence {
  std::optional<Ending> ending;  // of the process, if it died
  std::string illegal_in;        // the function that had an illegal instruction
  std::string operator_name;
  std::vector<WrongValue> wrong_values;  // the first few
  bool all_near_nan = false;             // each wrong element could share a vector with a NaN input
  bool all_small = false;                // each error would be within the limit for a result of 1
  bool device_unusable = false;
  bool beyond_bridge = false;
  // Of an `ops` check:
  std::optional<Checksum> checksum;
  std::vector<std::string> failed_dtypes;  // or "quantised"
  std::vector<std::string> suspects;       // a narrow and a wide dtype, one of which is wrong
  bool needs_other_level = false;          // it shows only against another level's results
};

}  // namespace vt
