#pragma once

// The two ways to count the instructions of one call.

#include <cstdint>

namespace vt {

using Call = void (*)();

// In user mode, on this thread. Throws if the CPU or the OS offers no counter.
std::uint64_t count_in_hardware(Call call);

// Has Callgrind, under which this process must run, write the count into its next file.
void count_in_callgrind(Call call);

}  // namespace vt
