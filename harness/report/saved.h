#pragma once

// Reports and histories on disk. A history has one line a run: a report without its checks.

#include "harness/os/files.h"
#include "harness/report/render.h"

namespace vt {

// Each file may be a report or a history. Throws Unverified if one is corrupt or too new.
Document read_document(const Strings& files);

void check_history(const fs::path& file);
// Safe against a kill and against other writers. A corrupt history is left untouched.
void append_to_history(const fs::path& file, const Report& report, Verdict verdict);

}  // namespace vt
