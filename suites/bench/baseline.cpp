#include "suites/bench/baseline.h"

#include <climits>
#include <set>

#include "harness/model/encoding.h"
#include "harness/report/saved_json.h"

namespace vt {
namespace {

const std::string kFormat = "verify-torch baseline";

Json benchmarks_json(const Baseline& baseline) {
  Json list = Json::array();
  const auto& counted = baseline.counts.instructions;
  for (const auto& [id, samples] : baseline.times) {
    if (!id.starts_with("calibration/"))
      list.push_back({{"id", id}, {"instructions", counted.contains(id) ? Json(counted.at(id)) : Json()}});
  }
  return list;
}

Counts read_counts(const Field& root) {
  Counts counts{counting_from_json(root["counting"]).value_or(Counting{})};
  std::set<std::string> listed;
  for (const auto& kernel : root["benchmarks"].items()) {
    const std::string id = kernel["id"].required().text();
    if (!listed.insert(id).second) kernel["id"].refuse("repeats " + id);
    if (const std::uint64_t instructions = read_instructions(kernel["instructions"]); instructions > 0)
      counts.instructions[id] = instructions;
  }
  if (!counts.instructions.empty() && !counts.how.counter.is_set())
    root["counting"].refuse("is missing, though there are counts");
  return counts;
}

}  // namespace

Baseline read_baseline(const fs::path& file) {
  Baseline baseline;
  read_saved(decoded_text(read_file(file), file), file, 1, "baseline", [&](const Field& root) {
    if (root["format"].text() != kFormat)
      root["format"].refuse("is not \"" + kFormat + "\", which --save-baseline writes");
    baseline.saved = root["saved"].text();
    baseline.cpu = root["host"]["cpu"].required().text();
    baseline.arch = OrOther<Arch>::named(root["host"]["arch"].required().text());
    baseline.threads = static_cast<int>(root["threads"].required().whole(INT_MAX));
    for (const auto& trait : root["build"].required().members()) baseline.build[trait.key()] = trait.text();
    for (const auto& kernel : root["seconds"].members()) {
      Samples& samples = baseline.times[kernel.key()];
      for (const auto& time : kernel.items()) samples.push_back(time.positive());
      if (samples.size() < 2) kernel.refuse("needs two or more times");
    }
    for (const char* name : {"calibration/arithmetic", "calibration/memory", "calibration/threads"}) {
      if (!baseline.times.contains(name)) root["seconds"].refuse(std::string("lacks ") + name);
    }
    baseline.counts = read_counts(root);
  });
  return baseline;
}

void write_baseline(const fs::path& file, const Baseline& baseline) {
  const Json json{
      {"format", kFormat},
      {"schema", 1},
      {"saved", baseline.saved},
      {"host", {{"cpu", printable(baseline.cpu)}, {"arch", baseline.arch.name()}}},
      {"threads", baseline.threads},
      {"build", baseline.build},
      {"counting", baseline.counts.instructions.empty() ? Json() : counting_to_json(baseline.counts.how)},
      {"benchmarks", benchmarks_json(baseline)},
      {"seconds", baseline.times}};
  write_atomically(file, json.dump(1, ' ', false, Json::error_handler_t::replace) + '\n');
}

}  // namespace vt
