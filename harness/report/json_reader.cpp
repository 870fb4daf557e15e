#include "harness/report/saved_json.h"

namespace vt {
namespace {

// Null and absent both mean unknown.
template <typename T>
T field(const Json& json, const char* key, T unknown = {}) {
  return json.contains(key) && !json.at(key).is_null() ? json.at(key).get<T>() : unknown;
}

std::string text(const Json& json, const char* key) { return field<std::string>(json, key); }

template <typename Enum>
Enum named(const Json& name, Enum last) {
  for (int value = 0; value <= static_cast<int>(last); ++value) {
    if (name_of(static_cast<Enum>(value)) == name.get<std::string>()) return static_cast<Enum>(value);
  }
  throw Unverified(name.dump() + " is no status or verdict");
}

Interval interval(const Json& json, const char* key, double point) {
  const auto ends = field<std::vector<double>>(json, key, {point, point});
  if (ends.size() != 2 || ends[0] < 0 || ends[1] < ends[0])
    throw Unverified(key + std::string(" is no interval"));
  return {ends[0], ends[1]};
}

Benchmark read_benchmark(const Json& json) {
  Benchmark benchmark{json.at("id"), field(json, "threads", 1), json.at("seconds")};
  if (!(benchmark.seconds > 0)) throw Unverified(benchmark.id + " has a time of zero or less");
  benchmark.seconds_interval = interval(json, "seconds_interval", benchmark.seconds);
  benchmark.flops = field<double>(json, "gflops") * 1e9 * benchmark.seconds;
  benchmark.bytes = field<double>(json, "gbps") * 1e9 * benchmark.seconds;
  benchmark.ratio = field<double>(json, "ratio");
  benchmark.interval = interval(json, "interval", benchmark.ratio);
  benchmark.change = text(json, "change");
  return benchmark;
}

Build read_build(const Json& json) {
  Build build{text(json, "path"), text(json, "origin"), text(json, "version"),
              text(json, "os"),   text(json, "arch"),   text(json, "abi")};
  for (const auto& [key, value] : field<std::map<std::string, Json>>(json, "settings")) {
    if (!value.is_null()) build.settings[key] = value;
  }
  build.blas = text(json, "blas");
  if (!text(json, "dispatch").empty() || !field<Strings>(json, "loaded").empty()) {
    build.runtime = Runtime{.dispatch = text(json, "dispatch"), .loaded = field<Strings>(json, "loaded")};
  }
  return build;
}

}  // namespace

Report report_from_json(const Json& json) {
  Report report;
  report.verdict = named(json.at("verdict"), Verdict::Unverified);
  report.problem = text(json, "problem");
  report.started = text(json, "started");
  report.seconds = field<double>(json, "seconds");
  report.seed = field<std::uint64_t>(json, "seed");
  const Json& host = json.at("host");
  report.host = {text(host, "os"),
                 text(host, "os_version"),
                 text(host, "arch"),
                 text(host, "cpu"),
                 field<std::set<std::string>>(host, "isa"),
                 field(host, "cores", 1),
                 field<bool>(host, "translated"),
                 field<bool>(host, "emulated"),
                 field<Json>(host, "isa").is_null() ? "unknown" : ""};
  report.torch = read_build(json.at("torch"));
  for (const auto& check : field<std::vector<Json>>(json, "checks")) {
    report.checks.push_back({check.at("id"), named(check.at("status"), Status::Planned),
                             text(check, "message"), text(check, "fix"), text(check, "isa"),
                             field<double>(check, "seconds"), text(check, "rerun"), text(check, "same_as")});
  }
  for (const auto& binary : field<std::vector<Json>>(json, "binaries")) {
    report.binaries.push_back({.path = text(binary, "path"),
                               .format = text(binary, "format"),
                               .arch = text(binary, "arch"),
                               .size = field<std::uint64_t>(binary, "size"),
                               .min_os = text(binary, "min_os"),
                               .sdk = text(binary, "sdk"),
                               .needed = field<Strings>(binary, "needed"),
                               .search_paths = field<Strings>(binary, "search_paths")});
  }
  for (const auto& benchmark : field<std::vector<Json>>(json, "benchmarks"))
    report.benchmarks.push_back(read_benchmark(benchmark));
  if (report.verdict == Verdict::Verified && count(report.checks, Status::Fail) > 0)
    throw Unverified("it says verified, but holds a failure");
  return report;
}

}  // namespace vt
