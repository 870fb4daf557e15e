#pragma once

// Which operators and dtypes a version of PyTorch should have.

#include "harness/worker/reference/dtype.h"

namespace vt::ops {

// Whether the loaded libtorch's version comes before this one, such as "2.4".
bool is_before(const std::string& version);

enum class Pass { Forward, Backward };
enum class Expected { No, Probably, Yes };
// Whether this version has it. Probably: it is newer than the table, whose newest version has it.
Expected is_expected_to_work(const std::string& name, DType dtype, Pass pass);

// cases/lacking.cpp
extern const char* const kOldestKnownVersion;
extern const char* const kNewestKnownVersion;
extern const char* const kLacking;

// With this variable set, nothing is expected to work, and a check's message lists each error.
bool lists_errors();

}  // namespace vt::ops
