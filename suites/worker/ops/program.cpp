#include "suites/worker/ops/program.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <map>
#include <set>
#include <sstream>
#include <utility>

namespace vt::ops {
namespace {

std::optional<InputSpec::Kind> input_kind_named(const std::string& name) {
  using enum InputSpec::Kind;
  static const std::map<std::string, InputSpec::Kind> kinds{
      {"rand", Rand},         {"positive", Positive}, {"unit", Unit},
      {"small", Small},       {"signs", Signs},       {"whole", Whole},
      {"distinct", Distinct}, {"matrix", Matrix},     {"hermitian", Hermitian},
      {"grid", Grid},         {"indices", Indices},   {"unique_indices", UniqueIndices},
      {"mask", Mask},         {"values", Values}};
  const auto found = kinds.find(name);
  return found == kinds.end() ? std::nullopt : std::optional(found->second);
}

// Why such an input cannot be drawn, or "".
std::string flaw_of(const InputSpec& spec) {
  using enum InputSpec::Kind;
  const Ints& shape = spec.shape;
  const Reals& range = spec.domain;
  if (spec.dtype >= DType::QInt8 && spec.dtype != DType::BFloat16)
    return "cannot be drawn in that dtype: convert it";
  if (spec.kind == Values) return "";
  const auto is_finite = [](double end) { return std::isfinite(end); };
  if (range.size() > 2 || !std::all_of(range.begin(), range.end(), is_finite) ||
      (range.size() == 2 && range[0] > range[1]) || (range.size() == 1 && range[0] < 1))
    return "takes a range such as (0,4), or a count such as (7)";
  if ((spec.kind == Matrix || spec.kind == Hermitian) &&
      (shape.size() < 2 || *std::min_element(shape.begin(), shape.end()) < 1))
    return "needs at least two sizes, all above 0";
  if (spec.kind == Hermitian && shape.back() != shape[shape.size() - 2]) return "must be square";
  if (spec.kind == UniqueIndices && (shape.empty() || shape.back() == kLanes || range.size() != 1 ||
                                     range[0] < static_cast<double>(shape.back())))
    return "needs a count that is at least its last size, as in unique_indices[5](7)";
  return "";
}

class Parser {
 public:
  explicit Parser(const std::string& text) : text_(text) {}

  Program parse() && {
    while (text_.find(';', at_) != std::string::npos) {
      Node value = argument();
      variables_.insert(value.keyword);
      program_.statements.push_back({std::exchange(value.keyword, ""), std::move(value)});
      expect(";");
    }
    program_.results = separated(&Parser::expression);
    if (text_.find('@') == std::string::npos) program_.results[0].is_subject = true;
    if (accept("==")) program_.same_as = separated(&Parser::expression);
    if (peek() != 0) refuse("it should end here");
    return std::move(program_);
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const {
    throw std::invalid_argument(cause + ", at column " + std::to_string(at_ + 1) + " of " + text_);
  }

  [[nodiscard]] int byte() const { return static_cast<unsigned char>(text_[at_]); }

  int peek() {
    while (byte() == ' ') ++at_;
    return byte();
  }

  bool accept(std::string_view token) {
    if (peek() != token[0] || text_.compare(at_, token.size(), token) != 0) return false;
    at_ += token.size();
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) refuse("a " + std::string(token) + " is missing");
  }

  template <typename Item>
  std::vector<Item> separated(Item (Parser::*item)()) {
    std::vector<Item> items;
    do {
      items.push_back((this->*item)());
    } while (accept(","));
    return items;
  }

  template <typename Item>
  std::vector<Item> up_to(std::string_view close, Item (Parser::*item)()) {
    if (accept(close)) return {};
    std::vector<Item> items = separated(item);
    expect(close);
    return items;
  }

  std::string word() {
    peek();
    const auto start = at_;
    while (std::isalnum(byte()) != 0 || byte() == '_' || byte() == '.' || byte() == ':') ++at_;
    if (at_ == start)
      refuse(std::string("a name or a value is missing") + (byte() == '('   ? " (a list has square brackets)"
                                                            : byte() == '"' ? " (a text has single quotes)"
                                                                            : ""));
    return text_.substr(start, at_ - start);
  }

  // Not strtod, which follows a locale that a library may have set.
  double real() {
    const double sign = accept("-") ? -1 : 1;
    if (accept("inf")) return sign * INFINITY;
    if (accept("nan")) return NAN;
    if (std::isdigit(peek()) == 0) refuse("a number is missing");
    const auto start = at_;
    while (std::isdigit(byte()) != 0 || byte() == '.' || byte() == 'e' ||
           (text_[at_ - 1] == 'e' && (byte() == '-' || byte() == '+')))
      ++at_;
    static std::istringstream digits;  // making one takes longer than reading a case
    digits.imbue(std::locale::classic());
    digits.clear();
    digits.str(text_.substr(start, at_ - start));
    double value = 0;
    if (!(digits >> value) || !digits.eof()) refuse(digits.str() + " is no number");
    return sign * value;
  }

  Arg number() {
    const auto start = at_;
    const double value = real();
    if (accept("+")) {
      const double imaginary = real();
      expect("i");
      return {value, imaginary};
    }
    if (text_.find_first_of(".en", start) < at_) return value;
    std::int64_t whole = 0;
    if (std::from_chars(&text_[start], &text_[at_], whole).ec != std::errc())
      refuse("int64 cannot hold that");
    return whole;
  }

  std::int64_t count() {
    const double value = real();
    if (!(value >= 0 && value < 0x1p53) || value != std::floor(value)) refuse("a whole number is missing");
    return static_cast<std::int64_t>(value);
  }

  std::int64_t size() { return accept("lanes") ? kLanes : count(); }

  void read_dtype(InputSpec& spec) {
    const std::string name = word();
    spec.is_real_part = name == "real";
    spec.dtype = dtype_named(name);
    if (!spec.dtype && !spec.is_real_part && name != "T") refuse(name + " is no dtype");
  }

  Node input(const std::string& name, bool is_constant) {
    using enum InputSpec::Kind;
    const auto kind = input_kind_named(name);
    if (!kind) refuse(name + " is no kind of input, such as rand");
    InputSpec spec{.kind = *kind};
    if (kind == Values) {
      spec.domain = up_to("]", &Parser::real);
      spec.shape = {static_cast<std::int64_t>(spec.domain.size())};
    } else {
      spec.shape = up_to("]", &Parser::size);
      if (accept("(")) spec.domain = up_to(")", &Parser::real);
    }
    if (kind == Values || kind == Indices || kind == UniqueIndices) spec.dtype = DType::Int64;
    if (kind == Mask) spec.dtype = DType::Bool;
    is_constant = is_constant || spec.dtype;
    if (accept(":")) read_dtype(spec);
    spec.has_gradient = !is_constant && !spec.dtype;
    if (const std::string flaw = flaw_of(spec); !flaw.empty()) refuse(name + ' ' + flaw);
    program_.inputs.push_back(std::move(spec));
    return {.kind = Node::Kind::Input, .input = program_.inputs.size() - 1};
  }

  Node call(const std::string& name) {
    Node node{.kind = Node::Kind::Call, .name = name, .children = up_to(")", &Parser::argument)};
    if (!accept("[")) return node;
    const bool is_prefix = accept(":");
    (is_prefix ? node.result_count : node.first_result) = static_cast<std::size_t>(count());
    if (!is_prefix) node.result_count = 1;
    expect("]");
    return node;
  }

  Node expression() {
    if (accept("[")) return {.kind = Node::Kind::List, .children = up_to("]", &Parser::expression)};
    if (accept("@")) {
      Node node = expression();
      node.is_subject = true;
      return node;
    }
    if (accept("'")) {
      if (text_.find('\'', at_) == std::string::npos) refuse("a ' is missing");
      const auto start = std::exchange(at_, text_.find('\'', at_) + 1);
      return {.constant = text_.substr(start, at_ - 1 - start).c_str()};
    }
    if (std::isdigit(peek()) != 0 || peek() == '-') return {.constant = number()};
    const bool is_constant = accept("const ");
    const std::string name = word();
    if (accept("[")) return input(name, is_constant);
    if (is_constant) refuse("only an input can be const");
    if (accept("(")) return call(name.starts_with("aten::") ? name.substr(name.rfind(':') + 1) : name);
    if (name == "T") return {.kind = Node::Kind::CaseDType};
    if (name == "None") return {};
    if (name == "True" || name == "False") return {.constant = name == "True"};
    if (name == "inf") return {.constant = static_cast<double>(INFINITY)};
    if (name == "nan") return {.constant = static_cast<double>(NAN)};
    if (const auto dtype = dtype_named(name)) return {.constant = *dtype};
    static const std::map<std::string, std::int64_t> memory_formats{
        {"contiguous_format", 0}, {"preserve_format", 1}, {"channels_last", 2}, {"channels_last_3d", 3}};
    if (memory_formats.contains(name)) return {.constant = memory_formats.at(name)};
    if (!variables_.contains(name))
      refuse(name + " has no value" + (name == "true" || name == "false" ? " (write True or False)" : ""));
    return {.kind = Node::Kind::Variable, .name = name};
  }

  // Also a statement: both may start with `name =`.
  Node argument() {
    const auto start = at_;
    std::string keyword = std::isalpha(peek()) != 0 ? word() : "";
    if (keyword.empty() || !accept("=")) {
      at_ = start;
      keyword.clear();
    }
    Node node = expression();
    node.keyword = keyword;
    return node;
  }

  const std::string& text_;
  std::size_t at_ = 0;
  Program program_;
  std::set<std::string> variables_;
};

}  // namespace

bool Program::is_elementwise() const {
  return std::any_of(inputs.begin(), inputs.end(),
                     [](const InputSpec& input) { return input.shape == Ints{kLanes}; });
}

Program parse_program(const std::string& text) { return Parser(text).parse(); }

}  // namespace vt::ops
