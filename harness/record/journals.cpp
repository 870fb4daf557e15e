#include "harness/record/journals.h"

#include <array>
#include <cstring>
#include <limits>
#include <nlohmann/json.hpp>
#include "harness/cases/case_file.h"
#include "harness/model/encoding.h"
#include "harness/model/wording.h"

namespace vt {
namespace {

struct CallTally {
  std::uint64_t calls = 0;
  double seconds = 0;
  void add(const CallTally& other) {
    calls += other.calls;
    seconds += other.seconds;
  }
};

class Journals {
 public:
  void add(const nlohmann::json& line, const CallTally& tally) {
    all_.add(tally);
    std::string reason = line.value("reason", "");
    if (reason.empty() && !add_case(line, tally)) reason = "the file is full";
    if (!reason.empty()) left_out_[printable(line.value("operator", "")) + ", as " + reason].add(tally);
  }

  [[nodiscard]] Strings summary() const {
    if (all_.calls == 0) return {};
    Strings lines{fmt::format("{} for {} of {}, which took {} of the time in operators",
                              count_of(rows_.size(), "case"), covered_.calls, count_of(all_.calls, "call"),
                              share_of(covered_))};
    std::multimap<double, std::string, std::greater<>> by_time;
    for (const auto& [what, tally] : left_out_)
      by_time.emplace(tally.seconds, fmt::format("left out {} ({}) of {}", count_of(tally.calls, "call"),
                                                 share_of(tally), what));
    for (const auto& [seconds, line] : by_time) lines.push_back(line);
    return lines;
  }

  [[nodiscard]] std::string text() const {
    if (rows_.empty()) return "";
    std::string text =
        "# Operator calls, recorded by verify-torch: their shapes, options and ranges, and no weights or "
        "data.\n"
        "# `verify-torch --cases FILE` checks each call on made-up inputs, and not the program from end to "
        "end.\n";
    for (const auto& line : summary()) text += "# " + line + '\n';
    text += fmt::format("format {}\n", cases::kFormat);
    std::string section;
    for (const auto& row : rows_) {
      if (row.section != section) text += "\nsection " + row.section + '\n';
      section = row.section;
      text += fmt::format("{}calls={}\n", row.text,
                          std::min<std::uint64_t>(row.tally.calls, std::numeric_limits<int>::max()));
    }
    return text;
  }

 private:
  struct Row {
    std::string section;
    std::string text;
    CallTally tally{};
  };

  // Half of what --cases reads, so that files can be used together.
  bool add_case(const nlohmann::json& line, const CallTally& tally) {
    const std::string form = line.value("form", "");
    if (!places_.contains(form)) {
      if (rows_.size() == cases::kMostCases / 2 || characters_ > cases::kMostCharacters / 2) return false;
      places_[form] = rows_.size();
      rows_.push_back({line.value("section", ""),
                       trim(line.value("row", "") + " -- " + line.value("options", "")) + ' '});
      characters_ += rows_.back().text.size() + rows_.back().section.size();
    }
    rows_[places_[form]].tally.add(tally);
    covered_.add(tally);
    return true;
  }

  [[nodiscard]] std::string share_of(const CallTally& part) const {
    return fixed(all_.seconds > 0 ? 100 * part.seconds / all_.seconds : 100, 1) + '%';
  }

  std::vector<Row> rows_;
  std::map<std::string, std::size_t> places_;
  std::size_t characters_ = 0;
  std::map<std::string, CallTally> left_out_;
  CallTally all_;
  CallTally covered_;
};

}  // namespace

RecordedCases cases_from_journals(const fs::path& folder) {
  Journals journals;
  for (const auto& file : entries_of(folder)) {
    if (file.extension() != ".journal") continue;
    std::map<std::size_t, nlohmann::json> slots;
    for (const auto& text : split(read_file(file), "\r\n")) {
      // A killed process may leave half a line.
      const auto line = nlohmann::json::parse(text, nullptr, false);
      if (line.is_object()) slots[line.value("slot", std::size_t{0})].update(line);
    }
    const std::string counts = read_if_present(fs::path(file).replace_extension(".counts"));
    for (const auto& [slot, line] : slots) {
      std::array<double, 2> pair{};
      if (slot < counts.size() / sizeof pair)
        std::memcpy(pair.data(), &counts[slot * sizeof pair], sizeof pair);
      if (pair[0] > 0) journals.add(line, {static_cast<std::uint64_t>(pair[0]), pair[1]});
    }
  }
  return {journals.text(), journals.summary()};
}

}  // namespace vt
