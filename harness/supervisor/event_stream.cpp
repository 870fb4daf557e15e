#include "harness/supervisor/event_stream.h"

#include <nlohmann/json.hpp>
#include <utility>

#include "harness/model/encoding.h"
#include "harness/supervisor/evidence.h"
#include "probes/install/settings.h"

namespace vt {
namespace {

constexpr std::size_t kLongestLine = std::size_t{1} << 20U;
constexpr std::size_t kMostFrames = 32;
constexpr std::size_t kMostFindings = 256;
constexpr std::size_t kLargestCatalogueBytes = std::size_t{64} << 20U;

}  // namespace

void EventStream::feed(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto end = bytes.find('\n');
    if (partial_.size() < kLongestLine) partial_ += bytes.substr(0, end);
    if (end == std::string_view::npos) return;
    // Whatever a library wrote before an event, the event still counts.
    if (const auto start = partial_.rfind("{\"event\":"); start != std::string::npos)
      take_line(partial_.substr(start));
    partial_.clear();
    bytes.remove_prefix(end + 1);
  }
}

void EventStream::begin_check(const std::string& id) {
  const auto next = expected_.begin() + static_cast<std::ptrdiff_t>(results.size());
  const auto found = std::find(next, expected_.end(), id);
  running = found != expected_.end();
  if (running) std::rotate(next, found, found + 1);
}

void EventStream::take_line(const std::string& line) try {
  // The worker escapes every backslash as \u005c, so any \x here is printable()'s.
  const auto event = nlohmann::json::parse(replace_all(printable(line), "\\x", "\\\\x"), nullptr, false);
  if (!event.is_object()) return;
  const auto text = [&](const char* key) { return event.value(key, std::string()); };
  const std::string name = text("event");
  const bool in_turn = results.size() < expected_.size() && text("id") == expected_[results.size()];
  const auto observation = [&] {
    return observation_from(expected_.at(results.size()), text("status"), text("message"),
                            event.value("evidence", StringMap()));
  };
  if (name == "started") {
    started = true;
  } else if (name == "opening") {
    last_opened = text("library");
  } else if (name == "load_error") {
    load_error = text("message");
  } else if (name == "self-test" || name == "self-tested") {
    is_testing_bridge = name == "self-test";
    self_test_failure = text("failure");
  } else if (name == "out-of-resources") {
    out_of_resources = true;
  } else if (name == "crash") {
    crash = {{text("library"), text("address"), text("symbol")}, text("activity")};
    if (event.contains("status"))
      crash->exit = exit_of_windows_status(std::strtoul(text("status").c_str(), nullptr, 10));
    if (crash->exit && !text("lacking").empty()) crash->exit->name = text("lacking");
  } else if (name == "frame" && crash && crash->backtrace.size() < kMostFrames) {
    crash->backtrace.push_back({text("library"), text("address"), text("symbol")});
  } else if (name == "check" && !ready && (catalogue_bytes_ += line.size()) < kLargestCatalogueBytes) {
    catalogue.push_back({.id = text("id"),
                         .needs = split(text("needs"), " "),
                         .relies_on = split(text("relies_on"), " "),
                         .fix = text("fix"),
                         .disabled = text("state") == "disabled"});
  } else if (name == "libraries") {
    runtime.loaded = event.at("loaded").get<Strings>();
    runtime.openmp_runtimes = event.at("openmp_runtimes").get<Strings>();
    runtime.providers = event.at("providers").get<StringMap>();
    runtime.openblas_threading = text("openblas_threading");
  } else if (name == "blas_kernels") {
    runtime.blas_kernels = text("name");
  } else if (name == "version" && !ready) {
    runtime.config = text("config");
    runtime.dispatch = dispatch_level(runtime.config);
    runtime.header_version = text("header_version");
  } else if (name == "ready" && !ready) {
    catalogue_is_whole = event.at("checks").get<double>() < static_cast<double>(catalogue.size()) + 0.5;
    needs_without_a_test = event.at("needs_without_a_test").get<Strings>();
    runtime.features = event.at("features").get<std::set<std::string>>();
    runtime.threads = static_cast<int>(std::clamp(event.at("threads").get<double>() + 0.5, 0.0, 1e6));
    runtime.operator_count = static_cast<int>(std::clamp(event.value("operators", 0.0) + 0.5, 0.0, 1e6));
    runtime.float_state = text("float_state");
    runtime.source_version = text("source_version");
    ready = true;
  } else if (name == "start" && !running) {
    begin_check(text("id"));
  } else if (name == "limit" && running) {
    constexpr double kAnHour = 3600;
    const double seconds = std::min(event.value("seconds", 0.0), kAnHour);
    call_limit = seconds > 0 ? std::optional(TimeLimit{seconds}) : std::nullopt;
  } else if (name == "finding" && running && findings_.size() < kMostFindings) {
    if (const auto finding = observation()) findings_.push_back(*finding);
  } else if (auto first = name == "result" && in_turn && running ? observation() : std::nullopt) {
    first->seconds = event.value("seconds", 0.0);
    Observations& all = results.emplace_back(Observations{*first});
    append(all, std::exchange(findings_, {}));
    if (std::exchange(out_of_resources, false)) {
      for (auto& one : all) one.obstacle = Obstacle::Resources;
    }
    running = false;
    call_limit.reset();
  } else if (name == "float_state" && float_states.size() < kMostFindings) {
    float_states[last_opened] = text("change");
  } else if (name == "profile" && running && (profile_bytes_ += line.size()) < kLargestCatalogueBytes) {
    profiles.push_back({expected_.at(results.size()), text("role"), text("library"), text("samples")});
  } else if (name == "timing") {
    timing = {event.value("fastest_us", 0.0) / 1e6, event.value("megaflops", 0.0) * 1e6,
              event.value("megabytes", 0.0) * 1e6, text("error"),
              event.value("millions_of_instructions", 0.0) * 1e6};
  } else if (name == "spent" && !results.empty()) {
    is_spent = true;
  } else if (name == "done" && ready) {
    done = true;
  }
} catch (const nlohmann::json::exception&) {
  return;  // a field of the wrong type: not an event of ours
}

}  // namespace vt
