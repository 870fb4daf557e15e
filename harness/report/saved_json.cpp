#include "harness/report/saved_json.h"

#include <cmath>
#include <sstream>

namespace vt {
namespace {

constexpr int kDeepestJson = 16;

struct Misfit : std::runtime_error {
  Misfit(Strings place, const std::string& cause) : std::runtime_error(cause), path(std::move(place)) {}
  Strings path;
};

// Of the last byte that the parser has taken.
std::size_t offset_in(std::istringstream& stream) {
  return static_cast<std::size_t>(stream.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in)) - 1;
}

// The offset of the value at `path` or, if there is none, of the nearest one that should hold it.
std::size_t offset_of(const std::string& text, const Strings& path) {
  using Event = Json::parse_event_t;
  struct Level {
    int items;  // so far, or -1 in an object
    std::string key{};
  };
  std::vector<Level> levels;
  std::istringstream stream(text);
  std::size_t offset = 0;
  const auto follow = [&](int depth, Event event, const Json& parsed) {
    if (event == Event::object_end || event == Event::array_end) return true;
    levels.resize(depth);
    if (event == Event::key) {
      levels.back().key = parsed;
      return true;
    }
    if (!levels.empty() && levels.back().items >= 0)
      levels.back().key = std::to_string(levels.back().items++);
    const auto is_step = [](const Level& level, const std::string& key) { return level.key == key; };
    if (levels.size() <= path.size() && std::equal(levels.begin(), levels.end(), path.begin(), is_step))
      offset = offset_in(stream);
    if (event != Event::value) levels.push_back({event == Event::array_start ? 0 : -1});
    return true;
  };
  [[maybe_unused]] const Json whole = Json::parse(stream, follow);
  return offset;
}

}  // namespace

Field Field::child(const Json& json, const std::string& key) const {
  Field field(json, path_);
  field.path_.push_back(key);
  return field;
}

Field Field::operator[](const std::string& key) const {
  static const Json unknown;
  must_be(!known() || json_->is_object(), "an object");
  return child(json_->contains(key) ? json_->at(key) : unknown, key);
}

const Field& Field::required() const {
  if (!known()) refuse("is missing");
  return *this;
}

std::vector<Field> Field::items() const {
  must_be(!known() || json_->is_array(), "a list");
  std::vector<Field> fields;
  for (const auto& item : *json_) fields.push_back(child(item, std::to_string(fields.size())));
  return fields;
}

std::vector<Field> Field::members() const {
  must_be(!known() || json_->is_object(), "an object");
  std::vector<Field> fields;
  for (const auto& member : json_->items()) fields.push_back(child(member.value(), member.key()));
  return fields;
}

std::string Field::text() const {
  must_be(!known() || json_->is_string(), "text");
  return known() ? json_->get<std::string>() : "";
}

Strings Field::texts() const {
  Strings all;
  for (const auto& item : items()) all.push_back(item.required().text());
  return all;
}

bool Field::flag() const {
  must_be(!known() || json_->is_boolean(), "true or false");
  return known() && json_->get<bool>();
}

double Field::number() const {
  must_be(!known() || json_->is_number(), "a number");
  return known() ? json_->get<double>() : 0;
}

double Field::positive() const {
  must_be(required().number() > 0, "above zero");
  return number();
}

std::uint64_t Field::whole(std::uint64_t largest) const {
  const double value = number();
  must_be(value >= 0 && value == std::floor(value) && value < static_cast<double>(largest), "a count");
  return known() ? json_->get<std::uint64_t>() : 0;
}

void Field::refuse(const std::string& complaint) const {
  throw Misfit(path_, (path_.empty() ? "it" : join(path_, ".")) + ' ' + complaint);
}

void Field::must_be(bool fit, const std::string& wanted) const {
  if (fit) return;
  refuse("is " +
         (json_->is_array()    ? "a list"
          : json_->is_object() ? "an object"
                               : json_->dump().substr(0, 80)) +
         ", not " + wanted);
}

void read_saved(const std::string& text, const fs::path& file, int line, const std::string& kind,
                const std::function<void(const Field&)>& read) {
  const auto refusal = [&](std::size_t offset, const std::string& cause) {
    const std::string_view before = std::string_view(text).substr(0, offset);
    return Unverified(file.string() + ':' +
                      std::to_string(line + std::count(before.begin(), before.end(), '\n')) +
                      ": not a readable " + kind + ": " + cause);
  };
  std::istringstream stream(text);
  if (trim(text).empty()) throw refusal(0, "it is empty");
  try {
    const Json json = Json::parse(stream, [&](int depth, Json::parse_event_t, const Json&) {
      return depth < kDeepestJson ? true : throw refusal(offset_in(stream), "it is nested too deeply");
    });
    const Field root(json);
    if (root["schema"].positive() > 1)
      root["schema"].refuse("is from a newer verify-torch; upgrade to read it");
    read(root);
  } catch (const Json::exception& error) {
    const std::string cause = between(error.what(), contains(error.what(), " - ") ? " - " : "] ", "\n");
    throw refusal(offset_in(stream), cause.substr(0, 200));
  } catch (const Misfit& misfit) {
    throw refusal(offset_of(text, misfit.path), misfit.what());
  }
}

}  // namespace vt
