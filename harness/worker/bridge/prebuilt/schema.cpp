#include "harness/worker/bridge/prebuilt/schema.h"

#include <algorithm>
#include <locale>
#include <sstream>

namespace vt::bridge::prebuilt {
namespace {

constexpr auto kNowhere = std::string_view::npos;

// The first `mark` that lies outside brackets and quotes.
std::size_t find_outside(std::string_view text, std::string_view mark) {
  int depth = 0;
  bool is_quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (depth == 0 && !is_quoted && text.substr(at).starts_with(mark)) return at;
    if (text[at] == '\\') {
      ++at;
    } else if (text[at] == '"') {
      is_quoted = !is_quoted;
    } else if (!is_quoted) {
      depth += static_cast<int>(text[at] == '(' || text[at] == '[') -
               static_cast<int>(text[at] == ')' || text[at] == ']');
    }
  }
  return kNowhere;
}

std::vector<std::string_view> items_in(std::string_view list) {
  std::vector<std::string_view> items;
  while (!list.empty()) {
    const auto end = find_outside(list, ", ");
    items.push_back(list.substr(0, end));
    list.remove_prefix(end == kNowhere ? list.size() : end + 2);
  }
  return items;
}

bool is_enclosed(std::string_view text, char open, char close) {
  return text.size() >= 2 && text.front() == open && text.back() == close;
}

std::string_view inside(std::string_view text) { return text.substr(1, text.size() - 2); }

// Takes what lies in the first such brackets out of the type.
std::string cut_from(std::string& type, char open, char close) {
  const auto start = type.find(open);
  const auto end = type.find(close, start);
  if (end == kNowhere) return "";
  std::string content = type.substr(start + 1, end - start - 1);
  type.erase(start + 1, content.size());
  return content;
}

template <typename Number>
std::optional<Number> number_in(std::string_view text) {
  std::istringstream stream{std::string(text)};
  stream.imbue(std::locale::classic());
  Number number{};
  return stream >> number && stream.eof() ? std::optional(number) : std::nullopt;
}

Declaration declaration_in(std::string_view text) {
  Declaration declared;
  if (const auto equals = find_outside(text, "="); equals != kNowhere) {
    declared.default_text = text.substr(equals + 1);
    text = text.substr(0, equals);
  }
  const auto space = find_outside(text, " ");
  if (space != kNowhere) declared.name = text.substr(space + 1);
  std::string& type = declared.type = text.substr(0, space);
  // Such as the (a!) of a tensor that is written to. With a comma, the brackets are a tuple's or a Dict's.
  while (type.find(',') == kNowhere && type.find(')', type.find('(')) != kNowhere) {
    declared.is_written = cut_from(type, '(', ')').find('!') != kNowhere || declared.is_written;
    type.erase(type.find('('), 2);
  }
  declared.length = number_in<std::size_t>(cut_from(type, '[', ']')).value_or(0);
  const std::string stem = type.substr(0, type.find_first_of("?["));
  for (const char* number : {"SymInt", "ScalarType", "Layout", "MemoryFormat", "DeviceIndex"}) {
    if (stem == number) type.replace(0, stem.size(), "int");
  }
  return declared;
}

std::vector<Declaration> declarations_in(std::string_view list) {
  std::vector<Declaration> all;
  bool is_keyword_only = false;
  for (const auto item : items_in(list)) {
    is_keyword_only = is_keyword_only || item == "*";
    if (item != "*" && item != "...")
      all.emplace_back(declaration_in(item)).is_keyword_only = is_keyword_only;
  }
  return all;
}

bool add_number(Literal& literal, std::string_view text, bool is_real) {
  const bool is_flag = text == "True" || text == "False";
  const auto whole = is_flag ? std::optional<std::int64_t>(text == "True") : number_in<std::int64_t>(text);
  const auto real = number_in<double>(text);
  if (whole && !is_real) {
    literal.kind = is_flag ? ArgumentKind::Bool : ArgumentKind::Int;
    literal.ints.push_back(*whole);
  } else if (real) {
    literal.kind = ArgumentKind::Real;
    literal.reals.push_back(*real);
  }
  return (whole && !is_real) || real;
}

std::optional<Literal> text_in(std::string_view escaped) {
  Literal literal{ArgumentKind::Text};
  for (std::size_t at = 0; at < escaped.size(); ++at) {
    const bool is_escaped = escaped[at] == '\\';
    if (is_escaped) ++at;
    if (is_escaped && escaped.find_first_of("\"'\\", at) != at) return std::nullopt;
    literal.text += escaped[at];
  }
  return literal;
}

}  // namespace

std::optional<Schema> parse_schema(std::string_view text) {
  const auto open = text.find('(');
  const auto arrow = find_outside(text, " -> ");
  if (arrow == kNowhere || open > arrow || text[arrow - 1] != ')') return std::nullopt;
  const std::string_view returns = text.substr(arrow + 4);
  return Schema{declarations_in(inside(text.substr(open, arrow - open))),
                declarations_in(is_enclosed(returns, '(', ')') ? inside(returns) : returns)};
}

std::optional<Literal> parse_default(const Declaration& parameter) {
  const std::string text = parameter.default_text.value_or("");
  const std::string& type = parameter.type;
  if (text == "None") return Literal{};
  if (is_enclosed(text, '"', '"')) return text_in(inside(text));
  Literal literal;
  const bool is_real = type.starts_with("float");
  if (type.find("[]") == kNowhere)
    return add_number(literal, text, is_real) ? std::optional(literal) : std::nullopt;
  // One number stands for all the items of a list of fixed length.
  constexpr std::size_t kLongestList = 64;
  const bool is_spelt_out = is_enclosed(text, '[', ']');
  if (!is_spelt_out && (parameter.length == 0 || parameter.length > kLongestList)) return std::nullopt;
  for (const auto item :
       is_spelt_out ? items_in(inside(text)) : std::vector<std::string_view>(parameter.length, text)) {
    if (!add_number(literal, item, is_real)) return std::nullopt;
  }
  literal.kind = is_real                      ? ArgumentKind::Reals
                 : type.starts_with("bool")   ? ArgumentKind::Bools
                 : type.starts_with("Tensor") ? ArgumentKind::Tensors
                                              : ArgumentKind::Ints;
  return literal;
}

}  // namespace vt::bridge::prebuilt
