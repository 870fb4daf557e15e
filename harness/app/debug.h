#pragma once

#include "harness/model/request.h"
#include "harness/os/process.h"
#include "harness/toolchain/installation.h"

namespace vt {

// --debug ID: the command that runs that one check under gdb or lldb, in a worker with the environment
// and the dispatch level that it has in a normal run. Throws Unverified if that cannot be done.
Command debugger_command(Request request, const Installation& installation, const std::string& id);

}  // namespace vt
