#pragma once

#include "harness/model/text.h"

namespace vt {

// A value of an enum whose names are also read from files, which may hold names that it lacks. Such a
// name is kept, and counts as Other. The enum starts with None and ends with Other, and
// names_of(Enum) lists the names of the values between them.
template <typename Enum>
class OrOther {
 public:
  OrOther(Enum value = Enum::None) : value_(value) {
    if (value != Enum::None && value != Enum::Other)
      name_ = names_of(value).at(static_cast<std::size_t>(value) - 1);
  }

  static OrOther named(const std::string& name) {
    const Strings& names = names_of(Enum::None);
    OrOther result;
    result.name_ = name;
    if (!name.empty())
      result.value_ = static_cast<Enum>(std::find(names.begin(), names.end(), name) - names.begin() + 1);
    return result;
  }

  [[nodiscard]] Enum value() const { return value_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_set() const { return value_ != Enum::None; }
  [[nodiscard]] bool is_one_of(std::initializer_list<Enum> values) const {
    return std::find(values.begin(), values.end(), value_) != values.end();
  }
  bool operator==(const OrOther& other) const { return name_ == other.name_; }
  bool operator<(const OrOther& other) const { return name_ < other.name_; }

 private:
  Enum value_;
  std::string name_;
};

template <typename Enum>
requires requires(Enum value) { names_of(value); }
std::string name_of(Enum value) { return OrOther(value).name(); }

}  // namespace vt
