#include <climits>

#include "harness/report/saved_json.h"

namespace vt {
namespace {

template <typename Enum>
Enum named(const Field& field, Enum last) {
  Strings names;
  for (int value = 0; value <= static_cast<int>(last); ++value)
    names.push_back(name_of(static_cast<Enum>(value)));
  const auto found = std::find(names.begin(), names.end(), field.required().text());
  field.must_be(found != names.end(), "one of " + join(names, ", "));
  return static_cast<Enum>(found - names.begin());
}

template <typename Enum>
OrOther<Enum> any_name(const Field& field) {
  return OrOther<Enum>::named(field.text());
}

int count_or_one(const Field& field) { return field.known() ? static_cast<int>(field.whole(INT_MAX)) : 1; }

std::optional<double> number_if_known(const Field& field) {
  return field.known() ? std::optional(field.number()) : std::nullopt;
}

Interval interval(const Field& field, double point) {
  if (!field.known()) return {point, point};
  const auto ends = field.items();
  if (ends.size() != 2 || ends[0].required().number() < 0 || ends[1].required().number() < ends[0].number())
    field.refuse("is no interval");
  return {ends[0].number(), ends[1].number()};
}

Benchmark read_benchmark(const Field& field) {
  const double seconds = field["seconds"].positive();
  const double ratio = field["ratio"].number();
  return {field["id"].required().text(),
          count_or_one(field["threads"]),
          seconds,
          interval(field["seconds_interval"], seconds),
          field["gflops"].number() * 1e9 * seconds,
          field["gbps"].number() * 1e9 * seconds,
          ratio,
          interval(field["interval"], ratio),
          any_name<Change>(field["change"]),
          any_name<Measure>(field["ratio_of"]),
          read_instructions(field["instructions"]),
          field["baseline_seconds"].known() ? field["baseline_seconds"].positive() : 0,
          read_instructions(field["baseline_instructions"]),
          number_if_known(field["adds_to_workload"])};
}

BaselineUsed read_baseline_used(const Field& field) {
  return {any_name<BaselineKind>(field["kind"]),
          field["path"].text(),
          field["version"].text(),
          field["saved"].text(),
          field["threshold"].number(),
          field["times_are_advice"].flag()};
}

Host read_host(const Field& field) {
  const Strings isa = field["isa"].texts();
  return {.os = any_name<Os>(field["os"]),
          .os_version = field["os_version"].text(),
          .arch = any_name<Arch>(field["arch"]),
          .cpu = field["cpu"].text(),
          .isa = {isa.begin(), isa.end()},
          .cores = count_or_one(field["cores"]),
          .translated = field["translated"].flag(),
          .emulated = field["emulated"].flag(),
          .probe_error = field["isa"].known() ? "" : "unknown",
          .wine = field["wine"].text()};
}

Build read_build(const Field& field) {
  Build build{field["path"].text(),      field["origin"].text(),        field["version"].text(),
              any_name<Os>(field["os"]), any_name<Arch>(field["arch"]), field["abi"].text()};
  for (const auto& setting : field["settings"].members()) {
    if (setting.known()) build.settings[setting.key()] = setting.text();
  }
  build.blas = field["blas"].text();
  const Runtime runtime{.dispatch = any_name<Level>(field["dispatch"]), .loaded = field["loaded"].texts()};
  if (runtime.dispatch.is_set() || !runtime.loaded.empty()) build.runtime = runtime;
  return build;
}

Result read_check(const Field& field) {
  return {field["id"].required().text(),   named(field["status"], Status::Planned),
          field["message"].text(),         field["fix"].text(),
          any_name<Level>(field["isa"]),   field["seconds"].number(),
          field["rerun"].text(),           field["same_as"].text(),
          field["reproducers"].texts(),    field["no_reproducer"].text(),
          field["known_defect"].text(),    field["waiver_reason"].text(),
          number_if_known(field["drift"]), field["sources"].texts(),
          field["compile_command"].text(), field["bug_report"].text()};
}

Binary read_binary_row(const Field& field) {
  return {.path = field["path"].text(),
          .format = any_name<Format>(field["format"]),
          .arch = any_name<Arch>(field["arch"]),
          .size = field["size"].whole(),
          .min_os = field["min_os"].text(),
          .sdk = field["sdk"].text(),
          .needed = field["needed"].texts(),
          .search_paths = field["search_paths"].texts()};
}

}  // namespace

std::uint64_t read_instructions(const Field& field) {
  field.must_be(!field.known() || field.whole() > 0, "above zero");
  return field.whole();
}

std::optional<Counting> counting_from_json(const Field& field) {
  if (!field.known()) return std::nullopt;
  const Strings isa = field["isa"].texts();
  return Counting{any_name<Counter>(field["counter"].required()),
                  field["cpu"].text(),
                  {isa.begin(), isa.end()},
                  any_name<Level>(field["dispatch"]),
                  field["blas_kernels"].text()};
}

Report report_from_json(const Field& root) {
  Report report;
  report.verdict = named(root["verdict"], Verdict::Unverified);
  report.problem = root["problem"].text();
  report.not_covered = root["not_covered"].texts();
  report.started = root["started"].text();
  report.seconds = root["seconds"].number();
  report.seed = root["seed"].whole();
  report.host = read_host(root["host"].required());
  report.torch = read_build(root["torch"].required());
  if (const Field bridge = root["bridge"]; bridge.known())
    report.bridge = {any_name<BridgeKind>(bridge["kind"].required()), bridge["reason"].text(),
                     bridge["not_checked"].texts()};
  for (const auto& check : root["checks"].items()) {
    const Status status = report.checks.emplace_back(read_check(check)).status;
    if (report.verdict == Verdict::Verified && (status == Status::Fail || status == Status::Blocked))
      check["status"].refuse("is " + name_of(status) + ", though the verdict is verified");
  }
  if (const Field operators = root["operators"]; operators.known())
    report.operators = {operators["run"].whole(), operators["total"].whole()};
  for (const auto& binary : root["binaries"].items()) report.binaries.push_back(read_binary_row(binary));
  if (root["baseline"].known()) report.baseline = read_baseline_used(root["baseline"]);
  report.counting = counting_from_json(root["counting"]);
  for (const auto& benchmark : root["benchmarks"].items())
    report.benchmarks.push_back(read_benchmark(benchmark));
  return report;
}

}  // namespace vt
