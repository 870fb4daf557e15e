#pragma once

// The one way in which a file that verify-torch wrote is opened again.

#include <functional>
#include <nlohmann/json.hpp>

#include "harness/model/error.h"
#include "harness/model/report.h"
#include "harness/os/files.h"

namespace vt {

using Json = nlohmann::ordered_json;

// A value that knows its place in the file, so that a complaint about it can name its line.
// Null and absent both mean unknown.
class Field {
 public:
  explicit Field(const Json& json, Strings path = {}) : json_(&json), path_(std::move(path)) {}

  Field operator[](const std::string& key) const;
  [[nodiscard]] bool known() const { return !json_->is_null(); }
  [[nodiscard]] const Field& required() const;
  [[nodiscard]] const std::string& key() const { return path_.back(); }

  // Each gives nothing or zero for an unknown value, and refuses one of another type.
  [[nodiscard]] std::vector<Field> items() const;
  [[nodiscard]] std::vector<Field> members() const;
  [[nodiscard]] std::string text() const;
  [[nodiscard]] Strings texts() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] double positive() const;  // which must be known
  [[nodiscard]] std::uint64_t whole(std::uint64_t largest = UINT64_MAX) const;

  // "<its place> <complaint>"
  [[noreturn]] void refuse(const std::string& complaint) const;
  // "<its place> is <its value>, not <wanted>", unless it is `fit`.
  void must_be(bool fit, const std::string& wanted) const;

 private:
  [[nodiscard]] Field child(const Json& json, const std::string& key) const;

  const Json* json_;
  Strings path_;
};

// Parses `text`, which starts at this line of the file, and gives it to `read`. Throws Unverified
// with the file, the line and the cause.
void read_saved(const std::string& text, const fs::path& file, int line, const std::string& kind,
                const std::function<void(const Field&)>& read);

Json report_to_json(const Report& report);
Report report_from_json(const Field& root);
Json counting_to_json(const Counting& counting);
std::optional<Counting> counting_from_json(const Field& field);
// 0 if they are unknown.
std::uint64_t read_instructions(const Field& field);

}  // namespace vt
