#pragma once

#include "harness/model/text.h"

namespace vt {

// Valid UTF-8 that cannot steer a terminal: other bytes become \xNN. Newlines and tabs stay.
std::string printable(std::string_view bytes);

// With \n for CRLF and CR, and without a UTF-8 byte order mark.
std::string with_plain_newlines(std::string_view text);
// The content of a file that a user may have saved, as UTF-8 with \n. It is UTF-16 if a byte order
// mark says so. Throws Unverified, naming the file, if it is no text.
std::string decoded_text(std::string_view bytes, const std::string& file);
bool is_utf16(std::string_view bytes);

}  // namespace vt
