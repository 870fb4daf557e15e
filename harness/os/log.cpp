#include "harness/os/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <cstdio>

#include "harness/model/encoding.h"
#include "harness/os/machine.h"

namespace vt {
namespace {

constexpr const char* kClearLine = "\r\033[K";

// Not spdlog's default logger, which belongs to a program that embeds this.
spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    spdlog::logger made("verify-torch", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern("%n: %v");
    made.set_level(spdlog::level::warn);
    return made;
  }();
  return instance;
}

bool shows_progress() { return logger().level() == spdlog::level::info && is_terminal(Stream::Error); }

void write_log(spdlog::level::level_enum level, const std::string& message) {
  if (!logger().should_log(level)) return;
  if (shows_progress()) std::fputs(kClearLine, stderr);
  const std::string text = printable(message);
  logger().log(level, spdlog::string_view_t(text));
}

}  // namespace

void set_verbosity(Verbosity verbosity) {
  logger().set_level(verbosity == Verbosity::Quiet    ? spdlog::level::err
                     : verbosity == Verbosity::Normal ? spdlog::level::info
                                                      : spdlog::level::debug);
  if (verbosity == Verbosity::Verbose) logger().set_pattern("%T.%e %v");
}

void log_debug(const std::string& message) { write_log(spdlog::level::debug, message); }
void log_info(const std::string& message) { write_log(spdlog::level::info, message); }
void log_warning(const std::string& message) { write_log(spdlog::level::warn, "warning: " + message); }

Progress::Progress(std::string label) : label_(std::move(label)) { show(0); }

Progress::~Progress() {
  if (shows_progress()) std::fputs(kClearLine, stderr);
}

void Progress::show(double fraction, const std::string& detail) const {
  if (!shows_progress()) return;
  constexpr std::size_t kWidth = 20;
  std::string bar(static_cast<std::size_t>(std::clamp(fraction, 0.0, 1.0) * kWidth), '#');
  bar.resize(kWidth, '.');
  const std::string line = label_ + " [" + bar + "] " + printable(first_line(detail));
  std::fputs((kClearLine + line.substr(0, 79)).c_str(), stderr);
}

bool use_colour_on(Stream stream) { return is_terminal(stream) && environment_variable("NO_COLOR").empty(); }

}  // namespace vt
