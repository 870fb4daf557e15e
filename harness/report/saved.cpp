#include "harness/report/saved.h"

#include "harness/model/encoding.h"
#include "harness/os/interrupt.h"
#include "harness/os/log.h"
#include "harness/report/saved_json.h"

namespace vt {
namespace {

const std::string kHistoryFormat = "verify-torch history";
const std::string kLineStart = R"({"format":")" + kHistoryFormat + '"';

// What a kill or a power cut in the middle of a write leaves: a valid beginning, and perhaps zeros.
// A line with any other fault is somebody's edit, and is not to be thrown away.
bool is_torn(const std::string& line) {
  const std::string start = line.substr(0, line.find_last_not_of('\0') + 1);
  if (!start.starts_with(kLineStart)) return kLineStart.starts_with(start);
  try {
    [[maybe_unused]] const Json whole = Json::parse(start);
    return false;
  } catch (const Json::parse_error& error) {
    return error.byte > start.size();
  } catch (const Json::exception&) {
    return false;
  }
}

// Every line is looked at, since the first may be the damaged one.
bool is_history(const std::string& text) {
  const Strings lines = split(text, "\n");
  return contains(text, '"' + kHistoryFormat + '"') ||
         (lines.size() > 1 && lines[0].starts_with('{') && lines[1].starts_with('{'));
}

struct History {
  std::vector<Report> runs;
  bool ends_torn = false;
};

History parse_history(const std::string& text, const fs::path& file) {
  History history;
  int number = 0;
  for (std::size_t at = 0, end = 0; at < text.size(); at = end + 1) {
    throw_if_interrupted();
    ++number;
    end = std::min(text.find('\n', at), text.size());
    const std::string line = trim(text.substr(at, end - at));
    if (line.empty()) continue;
    if (text.find_first_not_of(" \t\n", end) == std::string::npos && is_torn(line)) {
      log_warning(file.string() + ':' + std::to_string(number) +
                  ": passing over a last line that was cut short");
      history.ends_torn = true;
      break;
    }
    read_saved(line, file, number, "history", [&](const Field& root) {
      if (root["format"].text() != kHistoryFormat)
        root["format"].refuse("is not \"" + kHistoryFormat + "\", which --history writes");
      history.runs.push_back(report_from_json(root));
    });
  }
  return history;
}

History appendable_history(const std::string& bytes, const fs::path& file) {
  if (is_utf16(bytes)) {
    throw Unverified(file.string() +
                     ":1: it is saved as UTF-16, to which lines cannot be added; save it as UTF-8");
  }
  return parse_history(decoded_text(bytes, file), file);
}

}  // namespace

Document read_document(const Strings& files) {
  Document document;
  for (const auto& file : files) {
    const std::string text = decoded_text(read_file(file), file);
    if (is_history(text)) {
      for (auto& run : parse_history(text, file).runs) document.history.push_back(std::move(run));
      continue;
    }
    read_saved(text, file, 1, "report", [&](const Field& root) {
      root["format"].must_be(!root["format"].known(), "a report or a history");
      document.reports.push_back(report_from_json(root));
    });
    const auto has_this_name = [&](const std::string& other) { return file_name(other) == file_name(file); };
    document.labels.push_back(
        std::count_if(files.begin(), files.end(), has_this_name) > 1 ? file : fs::path(file).stem().string());
  }
  if (document.reports.empty() && document.history.empty())
    throw Unverified(join(files, ", ") + " holds no whole run");
  return document;
}

void check_history(const fs::path& file) { appendable_history(read_file(file), file); }

void append_to_history(const fs::path& file, const Report& report, Verdict verdict) {
  Report run = report;
  run.verdict = verdict;
  Json line{{"format", kHistoryFormat}};
  line.update(report_to_json(run));
  for (const char* key : {"checks", "binaries", "problem", "not_covered", "seconds", "seed"}) line.erase(key);
  line["torch"].erase("loaded");

  const File lock = lock_for_append(file);
  std::string kept = read_file(file);
  if (appendable_history(kept, file).ends_torn)
    kept.erase(kept.find_last_of("\r\n", kept.find_last_not_of(" \t\r\n")) + 1);
  replace_tail(lock, kept.size(), (kept.empty() || kept.ends_with('\n') ? "" : "\n") + line.dump() + '\n');
}

}  // namespace vt
