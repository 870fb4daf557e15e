#include "harness/os/input_record.h"

#include "harness/model/fingerprint.h"

namespace vt {
namespace {

// The one byte that no path holds.
constexpr std::string_view kFieldEnd("\0", 1);

std::string content_digest(const fs::path& path) {
  if (is_folder(path)) return "folder";
  if (!is_file(path)) return "missing";
  // Of a library, only its presence matters to a tool that merely names it.
  constexpr std::uintmax_t kLargestSource = std::uintmax_t{16} << 20U;
  return fs::file_size(path) > kLargestSource ? "large" : fingerprint(read_if_present(path));
}

}  // namespace

Strings prerequisites_of(std::string_view make_rule) {
  const std::string rule = first_line(replace_all(std::string(make_rule), "\\\n", " "));
  Strings words = split(replace_all(between(rule, ": ", "\n"), "\\ ", kFieldEnd), " ");
  for (auto& word : words)
    word = replace_all(replace_all(replace_all(word, kFieldEnd, " "), "\\#", "#"), "$$", "$");
  return words;
}

std::string record_input(const std::string& name, const fs::path& file, fs::file_time_type tool_started) {
  const std::string stamp = file_stamp(file);
  const std::string digest = content_digest(file);
  std::error_code error;
  const auto edited = fs::last_write_time(file, error);
  const bool is_unsettled =
      is_file(file) && edited > tool_started && edited <= fs::file_time_type::clock::now();
  return join({name, is_unsettled ? "?" : stamp, is_unsettled ? "?" : digest, ""}, kFieldEnd);
}

std::optional<std::string> first_changed_input(std::string_view record, const InputFinder& find) {
  const Strings fields = split(record, kFieldEnd);
  if (fields.empty() || fields.size() % 3 != 0) return "the record itself";
  for (std::size_t i = 0; i < fields.size(); i += 3) {
    const auto file = find(fields[i]);
    // The stamp only saves reading the file: a copy has another stamp and the same content.
    if (file && file_stamp(*file) != fields[i + 1] && content_digest(*file) != fields[i + 2])
      return fields[i];
  }
  return std::nullopt;
}

}  // namespace vt
