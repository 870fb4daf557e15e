#pragma once

#include "harness/os/files.h"

namespace vt {

struct RecordedCases {
  std::string text;  // "" if there is no case
  Strings summary;   // what they cover, and what was left out
};

// Joins the journals that the recorded processes left in this folder.
RecordedCases cases_from_journals(const fs::path& folder);

}  // namespace vt
