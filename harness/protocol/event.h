#pragma once

#include <map>
#include <string>
#include <vector>

namespace vt {

// One line of the worker's event stream.
class Event {
 public:
  explicit Event(const std::string& name);
  Event& add(const std::string& key, const std::string& value);
  Event& add(const std::string& key, double value);
  Event& add(const std::string& key, const std::vector<std::string>& values);
  Event& add(const std::string& key, const std::map<std::string, std::string>& values);
  void send() const;  // to the supervisor
  void write_to(int descriptor) const;

 private:
  std::string line_;
};

// Waits for the supervisor's next line. False at the end of its commands.
bool read_command(std::string& line);

}  // namespace vt
