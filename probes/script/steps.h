#pragma once

#include "harness/model/text.h"

namespace vt {

// How likely a command is to be the one that builds PyTorch, the least likely first.
enum class BuildStep { Other, MayBuild, Configures, Builds };

BuildStep step_of(const Strings& words);

// Whether `command && next` only means "stop on an error", and is no condition on `next`.
bool is_preparation(const Strings& words);

}  // namespace vt
