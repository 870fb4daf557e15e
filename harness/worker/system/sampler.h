#pragma once

// Where this process spends its time.

#include <cstdint>
#include <functional>
#include <map>
#include <string>

namespace vt {

// Counts by library, and by the address that the file's own headers give. Generated code has the library "".
using SampleCounts = std::map<std::string, std::map<std::uint64_t, int>>;

// Calls `step` for about so many seconds, and at least once. Adds nothing on Windows.
void sample(const std::function<void()>& step, double seconds, SampleCounts& counts);

}  // namespace vt
