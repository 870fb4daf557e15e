#include "harness/supervisor/event_stream.h"

#include <bit>
#include <nlohmann/json.hpp>
#include <utility>

#include "harness/model/encoding.h"
#include "harness/protocol/evidence_keys.h"
#include "probes/install/settings.h"

namespace vt {
namespace {

constexpr std::size_t kLongestLine = std::size_t{1} << 20U;
constexpr std::size_t kMostFrames = 32;
constexpr std::size_t kLargestCatalogueBytes = std::size_t{64} << 20U;

std::optional<Status> status_named(const std::string& name) {
  for (const Status status : {Status::Pass, Status::Warn, Status::Fail, Status::Skip, Status::Blocked}) {
    if (name_of(status) == name) return status;
  }
  return std::nullopt;
}

Evidence evidence_in(const StringMap& fields) {
  Evidence evidence{.operator_name = value_or_empty(fields, evidence_keys::kOperator),
                    .all_near_nan = fields.contains(evidence_keys::kAllNearNan),
                    .all_small = fields.contains(evidence_keys::kAllSmall),
                    .device_unusable = fields.contains(evidence_keys::kDeviceUnusable),
                    .beyond_bridge = fields.contains(evidence_keys::kBeyondBridge)};
  const auto words_of = [&](const char* key) { return split(value_or_empty(fields, key), " "); };
  const auto numbers_of = [&](const char* key) {
    std::vector<double> numbers;
    for (const auto& word : words_of(key))
      numbers.push_back(std::bit_cast<double>(std::strtoull(word.c_str(), nullptr, 10)));
    return numbers;
  };
  const auto wrong = numbers_of(evidence_keys::kWrongValues);
  for (std::size_t i = 0; i + 2 < wrong.size(); i += 3)
    evidence.wrong_values.push_back({wrong[i], wrong[i + 1], wrong[i + 2]});
  if (const auto sum = numbers_of(evidence_keys::kChecksum); sum.size() == 2)
    evidence.checksum = {sum[0], sum[1]};
  evidence.failed_dtypes = words_of(evidence_keys::kFailedDTypes);
  evidence.suspects = words_of(evidence_keys::kSuspects);
  return evidence;
}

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

void EventStream::take_line(const std::string& line) try {
  // The worker escapes every backslash as \u005c, so any \x here is printable()'s.
  const auto event = nlohmann::json::parse(replace_all(printable(line), "\\x", "\\\\x"), nullptr, false);
  if (!event.is_object()) return;
  const auto text = [&](const char* key) { return event.value(key, std::string()); };
  const std::string name = text("event");
  const bool in_turn = results.size() < expected_.size() && text("id") == expected_[results.size()];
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
    ready = true;
  } else if (name == "start" && in_turn) {
    running = true;
  } else if (const auto status = status_named(text("status"));
             name == "result" && in_turn && running && status) {
    const Result result{.id = text("id"),
                        .status = *status,
                        .message = text("message"),
                        .seconds = event.value("seconds", 0.0),
                        .evidence = evidence_in(event.value("evidence", StringMap()))};
    results.push_back(std::exchange(out_of_resources, false) && status == Status::Fail
                          ? blocked_by_machine(result)
                          : result);
    running = false;
  } else if (name == "timing") {
    timing = {event.value("fastest_us", 0.0) / 1e6, event.value("megaflops", 0.0) * 1e6,
              event.value("megabytes", 0.0) * 1e6, text("error"),
              event.value("millions_of_instructions", 0.0) * 1e6};
  } else if (name == "done" && ready) {
    done = true;
  }
} catch (const nlohmann::json::exception&) {
  return;  // a field of the wrong type: not an event of ours
}

}  // namespace vt
