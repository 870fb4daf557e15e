#include "probes/package/includes.h"

namespace vt {
namespace {

std::string without_block_comments(std::string_view text) {
  std::string kept;
  for (std::size_t at = 0; at < text.size();) {
    const auto slash = std::min(text.find('/', at), text.size());
    kept += text.substr(at, slash - at);
    const std::string_view mark = text.substr(slash, 2);
    at = mark == "//"   ? text.find('\n', slash)
         : mark == "/*" ? std::min(text.find("*/", slash + 2), text.size()) + 2
                        : slash + 1;
    if (mark != "//" && mark != "/*") kept += mark.substr(0, 1);
  }
  return kept;
}

// An include guard, the wrapper around each header since 2.10, or a part that a header exists for.
bool is_always_taken(const Strings& words, bool is_outermost) {
  if (words.size() < 2) return false;
  return (words[0] == "ifndef" && is_outermost) ||
         (words[0] == "if" && words[1] == "!defined(TORCH_STABLE_ONLY)") ||
         (words[0] == "ifdef" && (words[1].starts_with("USE_C10D_") || words[1] == "USE_DISTRIBUTED"));
}

}  // namespace

const Strings& torch_header_folders() {
  static const Strings folders{"ATen", "c10", "torch", "caffe2"};
  return folders;
}

std::string include_folder_of(const std::string& path) {
  const auto at = ('/' + path).find("/include/");
  if (at == std::string::npos) return "";
  const std::string folder = path.substr(0, at) + "include/";
  const auto slash = path.find('/', folder.size());
  const bool is_torch = slash != std::string::npos &&
                        is_one_of(path.substr(folder.size(), slash - folder.size()), torch_header_folders());
  // A checkout has the C++ frontend's sources there.
  return is_torch && !folder.ends_with("csrc/api/include/") ? folder : "";
}

Strings certain_includes(std::string_view header) {
  Strings includes;
  std::size_t depth = 0;
  std::size_t doubtful_from = 0;  // the depth of the outermost condition that may be false, or 0
  for (const auto& line : split(without_block_comments(header), "\r\n")) {
    const auto start = line.find_first_not_of(" \t");
    if (start == std::string::npos || line[start] != '#') continue;
    const Strings words = split(line.substr(start + 1), " \t<>\"");
    if (words.empty()) continue;
    if (words[0].starts_with("if")) {
      ++depth;
      if (doubtful_from == 0 && !is_always_taken(words, depth == 1)) doubtful_from = depth;
    } else if (words[0].starts_with("el") && doubtful_from == 0) {
      doubtful_from = depth;
    } else if (words[0] == "endif" && depth > 0) {
      if (doubtful_from == depth--) doubtful_from = 0;
    } else if (words[0] == "include" && words.size() > 1 && doubtful_from == 0) {
      includes.push_back(words[1]);
    }
  }
  return includes;
}

}  // namespace vt
