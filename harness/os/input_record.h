#pragma once

// A record of the files that a tool read, so that its result is reused only while they are the same.

#include <functional>

#include "harness/os/files.h"

namespace vt {

// The files after the colon of the rule that a compiler writes for -M.
Strings prerequisites_of(std::string_view make_rule);

// One file's part of a record; a record is such parts, joined. `name` is how the file is found again.
// A file that was edited after `tool_started` never matches, since the tool may have read either text.
std::string record_input(const std::string& name, const fs::path& file, fs::file_time_type tool_started);

// Where the file of that name is now, or nothing to leave it out of the comparison.
using InputFinder = std::function<std::optional<fs::path>(const std::string& name)>;
// The name of the first file whose content differs from the record's, or that is gone.
std::optional<std::string> first_changed_input(std::string_view record, const InputFinder& find);

}  // namespace vt
