#pragma once

#include <optional>
#include "harness/model/exit.h"

namespace vt {

// What was seen of a failure, for logic to go by. Its message is for people alone.
struct Evidence {
  std::optional<Ending> ending;  // of the process, if it died
};

}  // namespace vt
