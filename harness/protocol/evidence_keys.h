#pragma once

// The keys of the `evidence` in a result event.

namespace vt::evidence_keys {

inline constexpr const char* kOperator = "operator";
// The first wrong elements. Each is three doubles, written as the decimal number of their bits: the
// input, the expected value and the actual one.
inline constexpr const char* kWrongValues = "wrong-values";
// Of an `ops` check. A checksum of its results in the widest dtypes, and how far rounding may move it:
// two doubles, written likewise.
inline constexpr const char* kChecksum = "checksum";
inline constexpr const char* kFailedDTypes = "failed-dtypes";  // separated by spaces
// Where nothing in the worker could say which of two dtypes is wrong: the narrow one, then the wide.
inline constexpr const char* kSuspects = "suspects";
// These four are present or absent.
inline constexpr const char* kAllNearNan = "all-near-nan";
inline constexpr const char* kAllSmall = "all-small";
inline constexpr const char* kDeviceUnusable = "device-unusable";
inline constexpr const char* kBeyondBridge = "beyond-bridge";

}  // namespace vt::evidence_keys
