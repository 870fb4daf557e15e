#pragma once

// Logs and progress, on standard error. Only log.cpp includes spdlog, whose headers are slow.

#include <string>

#include "harness/os/console.h"

namespace vt {

enum class Verbosity { Quiet, Normal, Verbose };
void set_verbosity(Verbosity verbosity);

void log_debug(const std::string& message);
void log_info(const std::string& message);
void log_warning(const std::string& message);

// A line that rewrites itself, on a terminal only, and is gone when this object is.
class Progress {
 public:
  explicit Progress(std::string label);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();
  void show(double fraction, const std::string& detail = "") const;

 private:
  std::string label_;
};

bool use_colour_on(Stream stream);

}  // namespace vt
