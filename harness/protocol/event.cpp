#include "harness/protocol/event.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>

#include "harness/protocol/channel.h"

namespace vt {
namespace {

std::string json_string(const std::string& text) {
  std::string result = "\"";
  std::array<char, 6> escaped{};
  for (const char byte : text) result.append(escaped.data(), channel::escape(byte, escaped.data()));
  return result + '"';
}

}  // namespace

Event::Event(const std::string& name) : line_("{\"event\":" + json_string(name)) {}

Event& Event::add(const std::string& key, const std::string& value) {
  line_ += ',' + json_string(key) + ':' + json_string(value);
  return *this;
}

Event& Event::add(const std::string& key, double value) {
  // Whole billionths, because a library may have set a locale with a decimal comma.
  line_ += ',' + json_string(key) + ':' + std::to_string(static_cast<long long>(value * 1e9)) + "e-9";
  return *this;
}

Event& Event::add(const std::string& key, const std::vector<std::string>& values) {
  std::string items;
  for (const auto& value : values) items += (items.empty() ? "" : ",") + json_string(value);
  line_ += ',' + json_string(key) + ":[" + items + ']';
  return *this;
}

Event& Event::add(const std::string& key, const std::map<std::string, std::string>& values) {
  std::string items;
  for (const auto& [name, value] : values) {
    items += (items.empty() ? "" : ",") + json_string(name) + ':' + json_string(value);
  }
  line_ += ',' + json_string(key) + ":{" + items + '}';
  return *this;
}

void Event::send() const { write_to(channel::kEvents); }

void Event::write_to(int descriptor) const {
  const std::string line = line_ + "}\n";
  for (std::size_t sent = 0; sent < line.size();) {
    const auto count = write(descriptor, line.data() + sent, line.size() - sent);
    if (count < 0 && errno != EINTR) _exit(1);  // nobody is listening any more
    if (count > 0) sent += static_cast<std::size_t>(count);
  }
}

bool read_command(std::string& line) {
  static std::FILE* const commands = fdopen(channel::kCommands, "r");
  line.clear();
  while (commands != nullptr) {
    const int byte = std::fgetc(commands);
    if (byte == '\n') return true;
    if (byte != EOF) {
      line += static_cast<char>(byte);
    } else if (std::feof(commands) != 0 || errno != EINTR) {
      break;
    }
  }
  return false;
}

}  // namespace vt
