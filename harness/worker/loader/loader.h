#pragma once

// What the loader needs of its system.

#include <array>

#include "harness/worker/loader/fixed_event.h"

namespace vt {

// The operator call in progress, which the module keeps up to date.
inline std::array<char, channel::kActivitySize> activity;

// `arguments` are in UTF-8. Returns the exit status.
int load_and_run(int count, char** arguments);

// Takes over the channels, and from now on reports each crash.
void start_supervision();
// `is_shared`: files that are opened later see its symbols. Returns null if it cannot be opened.
void* open_library(const char* path, bool is_shared);
void* symbol_of(void* library, const char* name);
// Why one of those two has just failed.
const char* load_error();

}  // namespace vt
