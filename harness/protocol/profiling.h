#pragma once

// For --locate, a worker sends the event `profile` for each run that it sampled, and each library in it. The
// event has a `role`, a `library` ("" for generated code), and `samples`: pairs of an address in that file
// and a count.

namespace vt::profiling {

inline constexpr const char* kWrong = "wrong";
inline constexpr const char* kAgreeing = "agreeing";
inline constexpr const char* kRival = "rival";  // it differs from the wrong run, and may be the wrong one

}  // namespace vt::profiling
