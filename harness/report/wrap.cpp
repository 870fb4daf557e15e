#include "harness/report/wrap.h"

#include <utility>

namespace vt {

std::size_t shown_width(const std::string& text) {
  std::size_t width = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\033') {
      at = std::min(text.find('m', at), text.size());
    } else if ((text[at] & 0xc0) != 0x80) {
      ++width;
    }
  }
  return width;
}

std::string wrapped(const std::string& lead, const std::string& text, std::size_t width) {
  if (width == 0 || shown_width(lead + text) <= width) return lead + text + '\n';
  const std::string own_indent = text.substr(0, text.find_first_not_of(' '));
  std::string result;
  std::string line = lead + own_indent;
  const std::string indent(shown_width(line), ' ');
  bool is_empty = true;
  for (const auto& word : split(text, " ")) {
    if (!is_empty && shown_width(line) + 1 + shown_width(word) > width) {
      result += std::exchange(line, indent) + '\n';
      is_empty = true;
    }
    line += std::exchange(is_empty, false) ? word : ' ' + word;
  }
  return result + line + '\n';
}

}  // namespace vt
