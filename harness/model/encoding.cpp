#include "harness/model/encoding.h"

#include <spdlog/fmt/fmt.h>
#include <utf8.h>
#include "harness/model/error.h"

namespace vt {
namespace {

bool is_harmless(char32_t code) {
  const bool is_control = (code < 0x20 && code != '\n' && code != '\t') || (code >= 0x7f && code < 0xa0);
  const bool reorders_text = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  const bool is_barred_from_xml = code == 0xfffe || code == 0xffff;
  return !is_control && !reorders_text && !is_barred_from_xml;
}

// The length of the harmless character at the start of the text, or 0.
std::size_t printable_length(std::string_view text) {
  const char* next = text.data();
  const char* end = utf8::find_invalid(next, next + std::min<std::size_t>(text.size(), 4));
  return next != end && is_harmless(utf8::next(next, end)) ? next - text.data() : 0;
}

std::u16string code_units(std::string_view bytes) {
  const std::size_t high = bytes.starts_with('\xfe') ? 0 : 1;
  std::u16string units;
  for (std::size_t i = 0; i + 1 < bytes.size(); i += 2)
    units += static_cast<char16_t>(static_cast<unsigned char>(bytes[i + high]) << 8U |
                                   static_cast<unsigned char>(bytes[i + 1 - high]));
  return units;
}

}  // namespace

std::string printable(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const std::size_t length = printable_length(bytes);
    text +=
        length > 0 ? bytes.substr(0, length) : fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes[0]));
    bytes.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return text;
}

std::string with_plain_newlines(std::string_view text) {
  // Joined files have a mark at the start of each part.
  return replace_all(replace_all(replace_all(std::string(text), "\xef\xbb\xbf", ""), "\r\n", "\n"), "\r",
                     "\n");
}

bool is_utf16(std::string_view bytes) {
  return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
}

std::string decoded_text(std::string_view bytes, const std::string& file) try {
  std::string text = with_plain_newlines(is_utf16(bytes) ? utf8::utf16to8(code_units(bytes)) : bytes);
  // Zeros at the very end are what a power cut leaves, which the reader may know how to handle.
  if (const auto zero = text.find('\0');
      text.find_first_not_of(std::string_view("\0\n", 2), zero) != std::string::npos) {
    throw Unverified(fmt::format(
        "{}:{}: it has zero bytes, so it is damaged, or is UTF-32, or UTF-16 without a byte order mark. Save "
        "it as UTF-8",
        file, 1 + std::count(text.begin(), text.begin() + static_cast<std::ptrdiff_t>(zero), '\n')));
  }
  return text;
} catch (const utf8::exception&) {
  throw Unverified(file + ": it is marked as UTF-16, but is not valid UTF-16. Save it as UTF-8");
}

}  // namespace vt
