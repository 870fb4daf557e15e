#include "harness/report/saved.h"

#include "harness/report/saved_json.h"
#include "harness/system/log.h"

namespace vt {
namespace {

const std::string kLineStart = R"({"format":"verify-torch history")";

// What a kill in the middle of a write leaves.
bool is_torn(const std::string& line) {
  const std::string start = trim(line.substr(0, line.find('\0')));
  return (start.starts_with(kLineStart) || kLineStart.starts_with(start)) && !Json::accept(line);
}

struct History {
  std::vector<Report> runs;
  bool ends_torn = false;
};

History parse_history(const std::string& text, const fs::path& file) {
  History history;
  int number = 0;
  for (std::size_t at = 0, end = 0; at < text.size(); at = end + 1) {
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
    history.runs.push_back(read_saved(line, file, number, "history", [](const Json& json) {
      if (json.value("format", "") != "verify-torch history")
        throw Unverified("this line was not written by --history");
      return report_from_json(json);
    }));
  }
  return history;
}

History appendable_history(const std::string& bytes, const fs::path& file) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff") ||
      bytes.starts_with(std::string("{\0", 2))) {
    throw Unverified(file.string() +
                     ":1: it is saved as UTF-16, to which lines cannot be added; save it as UTF-8");
  }
  return parse_history(normalised_text(bytes), file);
}

}  // namespace

Document read_document(const Strings& files) {
  Document document;
  for (const auto& file : files) {
    const std::string text = normalised_text(read_file(file));
    if (contains(first_line(trim(text)), "\"verify-torch history\"")) {
      for (auto& run : parse_history(text, file).runs) document.history.push_back(std::move(run));
      continue;
    }
    document.reports.push_back(read_saved(text, file, 1, "report", report_from_json));
    const auto has_this_name = [&](const std::string& other) { return file_name(other) == file_name(file); };
    document.labels.push_back(
        std::count_if(files.begin(), files.end(), has_this_name) > 1 ? file : fs::path(file).stem().string());
  }
  if (document.reports.empty() && document.history.empty())
    throw Unverified(join(files, ", ") + " holds no whole run");
  return document;
}

void check_history(const fs::path& file) { appendable_history(read_file(file), file); }

void append_to_history(const fs::path& file, const Report& report) {
  Report run = report;
  run.verdict = count(report.checks, Status::Fail) > 0 ? Verdict::Failed : Verdict::Verified;
  Json line{{"format", "verify-torch history"}};
  line.update(report_to_json(run));
  for (const char* key : {"checks", "binaries", "problem", "seconds", "seed"}) line.erase(key);
  line["torch"].erase("loaded");
  line["torch"]["settings"] = {
      {"COMMIT_SHA", printable(value_or_empty(report.torch.settings, "COMMIT_SHA"))}};

  const Descriptor lock = lock_for_append(file);
  std::string kept = read_file(file);
  if (appendable_history(kept, file).ends_torn)
    kept.erase(kept.find_last_of("\r\n", kept.find_last_not_of(" \t\r\n")) + 1);
  replace_tail(lock, kept.size(), (kept.empty() || kept.ends_with('\n') ? "" : "\n") + line.dump() + '\n',
               file);
}

}  // namespace vt
