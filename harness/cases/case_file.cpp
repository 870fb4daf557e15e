#include "harness/cases/case_file.h"

#include <algorithm>
#include <span>
#include <stdexcept>

namespace vt::cases {
namespace {

// A line, with the indented ones that follow it.
struct Entry {
  int line;
  std::string text;
};

std::string_view without_comment(std::string_view line) {
  bool is_quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    is_quoted = is_quoted != (line[at] == '\'');
    if (line[at] == '#' && !is_quoted) return line.substr(0, at);
  }
  return line;
}

void require_known_format(std::string_view number) {
  if (count_in(number, "format") > kFormat)
    throw std::invalid_argument("it has format " + std::string(number) +
                                ", and this verify-torch reads up to " + std::to_string(kFormat) +
                                ". Install a newer one");
}

std::vector<Entry> entries_in(std::string_view text) {
  std::vector<Entry> entries;
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    const std::string_view content = trimmed(without_comment(line));
    if (content.empty()) continue;
    if (content.data() == line.data() || entries.empty())
      entries.push_back({number, std::string(content)});
    else
      entries.back().text.append(" ").append(content);
  }
  return entries;
}

// `(a, b)` has two members, and anything else is its own one.
Texts members_of(const std::string& text) {
  if (!text.starts_with('(') || find_outside(text, ")") != text.size() - 1) return {text};
  return split_outside(std::string_view(text).substr(1, text.size() - 2), ",");
}

Texts names_in(const std::string& text) {
  Texts names = members_of(text);
  if (!std::all_of(names.begin(), names.end(), is_name))
    throw std::invalid_argument(text + " is not a name, or several in round brackets");
  return names;
}

bool is_range(const std::string& text) {
  return text.find("..") != std::string::npos && text.find_first_not_of("0123456789.") == std::string::npos;
}

// `1..9` has both its ends.
Texts numbers_in(const std::string& range) {
  const auto dots = range.find("..");
  const int first = count_in(range.substr(0, dots), range);
  const int last = count_in(range.substr(dots + 2), range);
  if (last < first) throw std::invalid_argument(range + " is empty");
  require_few(static_cast<std::size_t>(last - first) + 1);
  Texts numbers;
  for (int step = 0; step <= last - first; ++step) numbers.push_back(std::to_string(first + step));
  return numbers;
}

class Reader {
 public:
  void read(const Entry& entry) {
    const std::string_view text = entry.text;
    require_short(text);
    require_balanced(text);
    if (text.starts_with("format "))
      require_known_format(trimmed(text.substr(std::string_view("format").size())));
    else if (text == "section" || text.starts_with("section "))
      section_ = with_options({}, text.substr(std::string_view("section").size()));
    else if (text.starts_with("let "))
      define(text.substr(std::string_view("let").size()));
    else
      add_row(entry.line, text);
  }

  std::vector<Row> rows;

 private:
  void define(std::string_view text) {
    const auto equals = find_outside(text, "=");
    const std::string head(trimmed(text.substr(0, equals)));
    const std::string name = head.substr(0, head.find('('));
    if (equals == std::string_view::npos || !is_name(name) || trimmed(text.substr(equals + 1)).empty())
      throw std::invalid_argument("write let NAME = VALUE");
    if (names_.contains(name)) throw std::invalid_argument(name + " already has a value");
    Meaning meaning{with_names_replaced(trimmed(text.substr(equals + 1)), names_)};
    require_balanced(meaning.text);
    if (name != head) meaning.parameters = names_in(head.substr(name.size()));
    count_characters(meaning.text.size());
    names_[name] = std::move(meaning);
  }

  void add_row(int line, std::string_view text) {
    const auto colon = text.find(':');
    if (colon == std::string_view::npos || text.find_first_of("(['") < colon)
      throw std::invalid_argument("a row starts with its dtypes and a colon, as in floats: exp(rand[9])");
    const Texts halves = split_outside(text.substr(colon + 1), " --");
    if (halves.size() > 2) throw std::invalid_argument("it has more than one --");
    Row row{.line = line,
            .dtype_words = std::string(trimmed(text.substr(0, colon))),
            .dtypes = dtypes_in(text.substr(0, colon)),
            .options = with_options(section_, halves.size() > 1 ? halves[1] : "")};
    const Texts parts = split_outside(halves[0], " for ");
    if (parts[0].empty()) throw std::invalid_argument("it has no call after its colon");
    add_programs(parts[0], std::span(parts).subspan(1), row.programs);
    if ((case_count_ += row.programs.size()) > kMostCases)
      throw std::invalid_argument("the file has more than " + std::to_string(kMostCases) + " cases");
    rows.push_back(std::move(row));
  }

  void count_characters(std::size_t more) {
    if ((characters_ += more) > kMostCharacters)
      throw std::invalid_argument("the file expands to more than " + std::to_string(kMostCharacters >> 20U) +
                                  " MiB");
  }

  // Choices come first, so that a parameter is the same wherever it is used.
  [[nodiscard]] Texts expanded(const std::string& text) const {
    Texts all;
    for (const auto& chosen : each_choice(text)) {
      const std::string whole = names_.empty() ? chosen : with_names_replaced(chosen, names_);
      require_balanced(whole);
      for (auto& each : each_choice(whole)) all.push_back(std::move(each));
      require_few(all.size());
    }
    return all;
  }

  void add_programs(const std::string& program, std::span<const std::string> loops, Texts& programs) {
    if (loops.empty()) {
      for (auto& each : expanded(program)) {
        count_characters(each.size() + section_.text.size());
        programs.push_back(std::move(each));
      }
      return require_few(programs.size());
    }
    const Texts sides = split_outside(loops[0], " in ");
    if (sides.size() != 2) throw std::invalid_argument("write for NAME in VALUE, VALUE");
    const Texts names = names_in(sides[0]);
    for (const auto& written : split_outside(sides[1], ",")) {
      if (written.empty()) throw std::invalid_argument("a value of " + sides[0] + " is missing");
      for (const auto& value : is_range(written) ? numbers_in(written) : expanded(written))
        add_programs(with_names_replaced(program, bound(names, value)), loops.subspan(1), programs);
    }
  }

  static Names bound(const Texts& names, const std::string& value) {
    const Texts members = members_of(value);
    if (members.size() != names.size())
      throw std::invalid_argument(value + " is not one value for each of " + std::to_string(names.size()) +
                                  " names");
    Names all;
    for (std::size_t i = 0; i < names.size(); ++i) all[names[i]] = {members[i]};
    return all;
  }

  Options section_;
  Names names_;
  std::size_t case_count_ = 0;
  std::size_t characters_ = 0;
};

}  // namespace

std::vector<Row> read_rows(std::string_view text, const std::string& name) {
  Reader reader;
  for (const auto& entry : entries_in(text)) {
    try {
      reader.read(entry);
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(name + ':' + std::to_string(entry.line) + ": " + error.what());
    }
  }
  return std::move(reader.rows);
}

std::string subject_of(const std::string& program) {
  auto start = program.find('@');
  if (start == std::string::npos) start = program.rfind(';');
  const std::string_view rest = trimmed(std::string_view(program).substr(start + 1));
  std::string name(rest.substr(0, rest.find_first_of("(.")));
  if (name.starts_with("aten::")) name.erase(0, name.rfind(':') + 1);
  const auto colons = name.find("::");
  return colons == std::string::npos ? name : name.replace(colons, 2, ".");
}

std::string as_row(const Row& row, const std::string& program) {
  return row.dtype_words + ": " + program + (row.options.text.empty() ? "" : " -- " + row.options.text);
}

}  // namespace vt::cases
