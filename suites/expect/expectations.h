#pragma once

// What the builder asked for, against what was built.

#include "harness/model/report.h"
#include "harness/model/request.h"

namespace vt {

using Expectations = std::vector<Expectation>;

// Reads --expect-env, --expect-from and then --expect. The later of two values wins. Keys and values come
// back in one spelling, with booleans as 0 and 1. Adds to `notes` what it could not read. Throws Unverified
// on bad input.
Expectations gather_expectations(const ExpectOptions& options, Observations& notes);
Expectations expectations_in(std::string_view file_content, const std::string& file_name);

// Only one that is certain.
const Expectation* find_expectation(const Expectations& expectations, const std::string& key);
// Whether any of them can only be judged by reading every binary.
bool needs_inventory(const Expectations& expectations);

// One result each. `binaries` is the inventory, where one was taken.
Observations assess_expectations(const Expectations& expectations, const Build& build,
                                 const std::vector<Binary>& binaries);

}  // namespace vt
