#pragma once

// The keys of the `evidence` in a worker's result and finding events. A double is written as the decimal
// number of its bits, and several are separated by spaces.

namespace vt::evidence_keys {

// Of an exception: one of the three kinds below, and its first line.
inline constexpr const char* kThrew = "threw";
inline constexpr const char* kError = "error";
inline constexpr const char* kNotOffered = "not-offered";
inline constexpr const char* kChangedInterface = "changed-interface";
inline constexpr const char* kErrorText = "error-text";

inline constexpr const char* kOperator = "operator";
// Three doubles for each of the first wrong elements: the input, the expected value and the actual one.
inline constexpr const char* kWrongValues = "wrong-values";

// Of an `ops` check. Three doubles for each case: its key, a checksum of its widest results, and how far
// rounding may move that.
inline constexpr const char* kChecksums = "checksums";
inline constexpr const char* kDType = "dtype";
inline constexpr const char* kComparedWith = "compared-with";
inline constexpr const char* kVariant = "variant";
inline constexpr const char* kOutput = "output";
// Six doubles about the wrong numbers: the largest gap, their share of all, and the least and the greatest of
// the expected and then of the actual values.
inline constexpr const char* kExtent = "extent";

// One double: the largest gap to another build's results, in the dtypes that a user's cases name.
inline constexpr const char* kDrift = "drift";

// Of `ops/backends`: the libraries whose kernels for this level did not run, separated by spaces.
inline constexpr const char* kNotReached = "not-reached";

// These are present or absent.
inline constexpr const char* kAllNearNan = "all-near-nan";
inline constexpr const char* kAllSmall = "all-small";
inline constexpr const char* kUndecided = "undecided";
inline constexpr const char* kQuantised = "quantised";
inline constexpr const char* kChangedFloatState = "changed-float-state";
inline constexpr const char* kInexactReference = "inexact-reference";
inline constexpr const char* kDeviceUnusable = "device-unusable";
inline constexpr const char* kDeviceBusy = "device-busy";
// The worker ends after this result, and a new one runs the rest.
inline constexpr const char* kSpentProcess = "spent-process";
inline constexpr const char* kBeyondBridge = "beyond-bridge";

}  // namespace vt::evidence_keys
