#pragma once

#include "harness/model/platform.h"
#include "harness/os/files.h"

namespace vt {

// qemu-user with its options, for `wanted_model` or else the most capable one. Empty if it is not installed.
// Throws Unverified if it has no such model.
Strings emulator_command(const OrOther<Arch>& arch, const std::string& wanted_model, const fs::path& sysroot);

}  // namespace vt
