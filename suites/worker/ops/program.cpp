#include "suites/worker/ops/program.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <utility>

namespace vt::ops {
namespace {

class Parser {
 public:
  explicit Parser(const std::string& text) : text_(text) {}

  Program parse() && {
    while (text_.find(';', at_) != std::string::npos) {
      Node value = argument();
      program_.statements.push_back({std::exchange(value.keyword, ""), std::move(value)});
      expect(";");
    }
    program_.results = separated(&Parser::expression);
    if (text_.find('@') == std::string::npos) program_.results[0].is_subject = true;
    if (accept("==")) program_.same_as = separated(&Parser::expression);
    if (peek() != 0) refuse();
    return std::move(program_);
  }

 private:
  [[noreturn]] void refuse() const {
    throw std::invalid_argument("cannot read the case " + text_ + " from column " + std::to_string(at_ + 1));
  }

  char peek() {
    while (text_[at_] == ' ') ++at_;
    return text_[at_];
  }

  bool accept(std::string_view token) {
    if (peek() != token[0] || text_.compare(at_, token.size(), token) != 0) return false;
    at_ += token.size();
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) refuse();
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
    while (std::isalnum(text_[at_]) != 0 || text_[at_] == '_' || text_[at_] == '.' || text_[at_] == ':')
      ++at_;
    if (at_ == start) refuse();
    return text_.substr(start, at_ - start);
  }

  // Not strtod, which follows a locale that a library may have set.
  double real() {
    const double sign = accept("-") ? -1 : 1;
    if (accept("inf")) return sign * INFINITY;
    if (accept("nan")) return NAN;
    if (std::isdigit(peek()) == 0) refuse();
    double digits = 0;
    double divisor = 1;
    for (bool is_fraction = false; std::isdigit(text_[at_]) != 0 || text_[at_] == '.'; ++at_) {
      if (is_fraction) divisor *= 10;
      if (text_[at_] != '.') digits = digits * 10 + (text_[at_] - '0');
      is_fraction = is_fraction || text_[at_] == '.';
    }
    return sign * digits / divisor;
  }

  Arg number() {
    const auto start = at_;
    const double value = real();
    if (accept("+")) {
      const double imaginary = real();
      expect("i");
      return {value, imaginary};
    }
    return text_.find_first_of(".n", start) < at_ ? Arg(value) : Arg(static_cast<std::int64_t>(value));
  }

  std::int64_t size() { return accept("E") ? kLanes : static_cast<std::int64_t>(real()); }

  Node input(char letter) {
    InputSpec spec{.kind = static_cast<char>(std::tolower(letter))};
    if (letter == 't') {
      spec.domain = up_to("]", &Parser::real);
      spec.shape = {static_cast<std::int64_t>(spec.domain.size())};
    } else {
      spec.shape = up_to("]", &Parser::size);
      if (accept("(")) spec.domain = up_to(")", &Parser::real);
    }
    if (letter == 't' || letter == 'i' || letter == 'j') spec.dtype = DType::Int64;
    if (letter == 'b') spec.dtype = DType::Bool;
    if (accept(":")) {
      spec.is_real_part = accept("real");
      spec.dtype =
          spec.is_real_part || accept("T") ? std::nullopt : std::optional(dtype_named(word()).value());
    }
    spec.has_gradient =
        letter == spec.kind && !spec.dtype && std::string_view("tijb").find(letter) == std::string::npos;
    program_.inputs.push_back(std::move(spec));
    return {.kind = Node::Kind::Input, .input = program_.inputs.size() - 1};
  }

  Node call(const std::string& name) {
    Node node{.kind = Node::Kind::Call, .name = name, .children = up_to(")", &Parser::argument)};
    if (!accept("[")) return node;
    const bool is_prefix = accept(":");
    (is_prefix ? node.result_count : node.first_result) = static_cast<std::size_t>(real());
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
      const auto start = std::exchange(at_, text_.find('\'', at_) + 1);
      return {.constant = text_.substr(start, at_ - 1 - start).c_str()};
    }
    if (std::isdigit(peek()) != 0 || peek() == '-') return {.constant = number()};
    const std::string name = word();
    if (accept("(")) return call(name);
    if (name.size() == 1 && accept("[")) return input(name[0]);
    if (name == "T") return {.kind = Node::Kind::CaseDType};
    if (name == "None") return {};
    if (name == "True" || name == "False") return {.constant = name == "True"};
    if (name == "inf") return {.constant = static_cast<double>(INFINITY)};
    if (name == "nan") return {.constant = static_cast<double>(NAN)};
    if (const auto dtype = dtype_named(name)) return {.constant = *dtype};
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
};

}  // namespace

Program parse_program(const std::string& text) { return Parser(text).parse(); }

}  // namespace vt::ops
