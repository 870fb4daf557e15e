// The library prints nothing, and brings no spdlog into its caller.

#include "harness/os/log.h"

void vt::log_debug(const std::string& /*message*/) {}
