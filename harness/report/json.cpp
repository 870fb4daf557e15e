#include "harness/model/encoding.h"
#include "harness/report/benchmarks.h"
#include "harness/report/saved_json.h"

namespace vt {
namespace {

// Unknown is null.
Json text(const std::string& value) { return value.empty() ? Json() : Json(printable(value)); }

template <typename Enum>
Json text(const OrOther<Enum>& value) {
  return text(value.name());
}

template <typename Number>
Json above_zero(Number number) {
  return number > 0 ? Json(number) : Json();
}

template <typename Container>
Json texts(const Container& values) {
  Json list = Json::array();
  for (const auto& value : values) list.push_back(printable(value));
  return list;
}

Json host_json(const Host& host) {
  return {{"os", text(host.os)},
          {"os_version", text(host.os_version)},
          {"arch", text(host.arch)},
          {"cpu", text(host.cpu)},
          {"isa", host.probe_error.empty() && host.os.is_set() ? texts(host.isa) : Json()},
          {"cores", host.cores},
          {"translated", host.translated},
          {"emulated", host.emulated},
          {"wine", text(host.wine)}};
}

Json build_json(const Build& build) {
  Json settings = Json::object();
  for (const auto& [key, value] : build.settings) settings[printable(key)] = printable(value);
  return {{"path", text(build.path)},
          {"origin", text(build.origin)},
          {"version", text(build.version)},
          {"os", text(build.os)},
          {"arch", text(build.arch)},
          {"abi", text(build.abi)},
          {"blas", text(blas_vendor(build))},
          {"dispatch", build.runtime ? text(build.runtime->dispatch) : Json()},
          {"settings", settings},
          {"loaded", build.runtime ? texts(build.runtime->loaded) : Json::array()}};
}

Json bridge_json(const BridgeUsed& bridge) {
  return {{"kind", text(bridge.kind)},
          {"reason", text(bridge.reason)},
          {"not_checked", texts(bridge.not_checked)}};
}

Json check_json(const Result& result) {
  return {{"id", text(result.id)},
          {"suite", text(suite_of(result.id))},
          {"isa", text(result.level)},
          {"status", name_of(result.status)},
          {"message", printable(result.message)},
          {"fix", text(result.fix)},
          {"rerun", text(result.rerun)},
          {"same_as", text(result.same_as)},
          {"known_defect", text(result.known_defect)},
          {"waiver_reason", text(result.waiver_reason)},
          {"reproducers", texts(result.reproducers)},
          {"no_reproducer", text(result.no_reproducer)},
          {"bug_report", text(result.bug_report)},
          {"sources", texts(result.sources)},
          {"compile_command", text(result.compile_command)},
          {"drift", result.drift ? Json(*result.drift) : Json()},
          {"seconds", result.seconds}};
}

Json binary_json(const Binary& binary) {
  return {{"path", text(binary.path)},      {"format", text(binary.format)},
          {"arch", text(binary.arch)},      {"min_os", text(binary.min_os)},
          {"sdk", text(binary.sdk)},        {"size", binary.size},
          {"needed", texts(binary.needed)}, {"search_paths", texts(binary.search_paths)}};
}

Json benchmark_json(const Benchmark& benchmark) {
  const auto rate = [&](double amount) {
    return amount > 0 ? Json(amount / benchmark.seconds / 1e9) : Json();
  };
  const bool compared = benchmark.ratio > 0;
  return {{"id", text(benchmark.id)},
          {"threads", benchmark.threads},
          {"seconds", benchmark.seconds},
          {"seconds_interval", {benchmark.seconds_interval.low, benchmark.seconds_interval.high}},
          {"gflops", rate(benchmark.flops)},
          {"gbps", rate(benchmark.bytes)},
          {"ratio", compared ? Json(benchmark.ratio) : Json()},
          {"interval", compared ? Json{benchmark.interval.low, benchmark.interval.high} : Json()},
          {"change", text(benchmark.change)},
          {"ratio_of", text(benchmark.ratio_of)},
          {"instructions", above_zero(benchmark.instructions)},
          {"baseline_seconds", above_zero(benchmark.baseline_seconds)},
          {"baseline_instructions", above_zero(benchmark.baseline_instructions)},
          {"adds_to_workload", benchmark.adds_to_workload ? Json(*benchmark.adds_to_workload) : Json()}};
}

Json baseline_json(const Report& report) {
  if (!report.baseline) return {};
  const BaselineUsed& baseline = *report.baseline;
  const std::optional<double> ruled_out = slowdown_ruled_out(report);
  return {{"kind", text(baseline.kind)},
          {"path", text(baseline.path)},
          {"version", text(baseline.version)},
          {"saved", text(baseline.saved)},
          {"threshold", baseline.threshold},
          {"times_are_advice", baseline.times_are_advice},
          {"rules_out", ruled_out ? Json(*ruled_out) : Json()}};
}

// As one run of Google Benchmark, which is what dashboards read. Only wall time is measured.
Json google_benchmark_json(const Benchmark& benchmark) {
  Json json{{"name", text(benchmark.id)},
            {"run_name", text(benchmark.id)},
            {"run_type", "iteration"},
            {"repetitions", 1},
            {"repetition_index", 0},
            {"threads", benchmark.threads},
            {"iterations", 1},
            {"real_time", benchmark.seconds * 1e9},
            {"cpu_time", benchmark.seconds * 1e9},
            {"time_unit", "ns"}};
  if (benchmark.flops > 0) json["items_per_second"] = benchmark.flops / benchmark.seconds;
  if (benchmark.bytes > 0) json["bytes_per_second"] = benchmark.bytes / benchmark.seconds;
  if (benchmark.instructions > 0) json["instructions"] = benchmark.instructions;
  return json;
}

const Report& only_report(const Document& document) {
  if (document.reports.size() != 1)
    throw Unverified("JSON holds one report; use --html, --markdown or --junit for several or a history");
  return document.reports[0];
}

template <typename Item>
Json each(const std::vector<Item>& items, Json (*convert)(const Item&)) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

}  // namespace

Json counting_to_json(const Counting& counting) {
  return {{"counter", text(counting.counter)},
          {"cpu", text(counting.cpu)},
          {"isa", texts(counting.isa)},
          {"dispatch", text(counting.dispatch)},
          {"blas_kernels", text(counting.blas_kernels)}};
}

Json report_to_json(const Report& report) {
  return {
      {"schema", 1},
      {"tool", VT_VERSION},
      {"verdict", name_of(report.verdict)},
      {"problem", text(report.problem)},
      {"not_covered", texts(report.not_covered)},
      {"started", text(report.started)},
      {"seconds", report.seconds},
      {"seed", report.seed},
      {"host", host_json(report.host)},
      {"torch", build_json(report.torch)},
      {"bridge", report.bridge ? bridge_json(*report.bridge) : Json()},
      {"checks", each(report.checks, check_json)},
      {"operators",
       report.operators ? Json{{"run", report.operators->run}, {"total", report.operators->total}} : Json()},
      {"binaries", each(report.binaries, binary_json)},
      {"baseline", baseline_json(report)},
      {"counting", report.counting ? counting_to_json(*report.counting) : Json()},
      {"benchmarks", each(report.benchmarks, benchmark_json)}};
}

std::string render_json(const Document& document) {
  return report_to_json(only_report(document)).dump(1) + '\n';
}

std::string render_benchmark_json(const Document& document) {
  const Report& report = only_report(document);
  const Json context{{"date", report.started},
                     {"host_name", printable(report.host.cpu)},
                     {"executable", "verify-torch"},
                     {"num_cpus", report.host.cores},
                     {"mhz_per_cpu", 0},
                     {"cpu_scaling_enabled", false},
                     {"caches", Json::array()},
                     {"library_build_type", "release"}};
  return Json{{"context", context}, {"benchmarks", each(report.benchmarks, google_benchmark_json)}}.dump(1) +
         '\n';
}

}  // namespace vt
