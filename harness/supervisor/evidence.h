#pragma once

#include "harness/model/observation.h"

namespace vt {

// What a worker's result or finding event says, as a typed observation. Nothing for an unknown status.
std::optional<Observation> observation_from(const std::string& id, const std::string& status,
                                            const std::string& message, const StringMap& evidence);

// What NotRun names as lacking where the prebuilt bridge could not run a check.
inline constexpr const char* kFittingBridge = "a bridge that fits";

}  // namespace vt
