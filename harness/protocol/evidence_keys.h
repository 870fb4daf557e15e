#pragma once

// The keys of the `evidence` in a result event.

namespace vt::evidence_keys {

inline constexpr const char* kOperator = "operator";
// The first wrong elements. Each is three doubles, written as the decimal number of their bits: the
// input, the expected value and the actual one.
inline constexpr const char* kWrongValues = "wrong-values";
// These three are present or absent.
inline constexpr const char* kAllNearNan = "all-near-nan";
inline constexpr const char* kAllSmall = "all-small";
inline constexpr const char* kDeviceUnusable = "device-unusable";

}  // namespace vt::evidence_keys
