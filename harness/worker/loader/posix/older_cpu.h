#pragma once

namespace vt {

// If the supervisor asks for it, makes CPUID answer as an older CPU would, to every library that is loaded
// later. The instructions themselves still work, so only an emulator finds a stray one.
void pass_for_older_cpu();

}  // namespace vt
