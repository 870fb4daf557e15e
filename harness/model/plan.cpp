#include "harness/model/plan.h"

#include "harness/model/version.h"

namespace vt {
namespace {

// What ATen's kernels of each level are compiled for.
const std::map<std::string, Strings> kLevelFlags{
    {"default", {}},
    {"neon", {}},
    {"avx2", {"avx2", "fma3", "f16c"}},
    {"avx512", {"avx512f", "avx512vl", "avx512bw", "avx512dq", "fma3"}},
    {"sve", {"sve"}},
};

const Strings kNeeds{"avx2", "avx512", "neon",   "sve",       "mps",         "cuda", "lapack",
                     "mkl",  "onednn", "openmp", "quantized", "distributed", "gloo", "mpi"};

bool is_arm_level(const std::string& level) { return level == "neon" || level == "sve"; }

Strings reported_levels(const Host& host, const Request& request) {
  Strings levels = host.arch == Arch::Arm64 ? Strings{"neon", "sve", "avx2", "avx512"}
                                            : Strings{"default", "avx2", "avx512"};
  for (const auto& name : request.require) {
    if (kLevelFlags.contains(name) && !is_one_of(name, levels)) levels.push_back(name);
  }
  return levels;
}

bool is_unknown(const std::string& level, const Host& host) {
  return !host.probe_error.empty() && level != lowest_level(host) &&
         is_arm_level(level) == (host.arch == Arch::Arm64);
}

class Planner {
 public:
  Planner(const PlanFacts& facts, const Request& request) : facts_(facts), request_(request) {}

  Plan plan() && {
    plan_.jobs.emplace_back();
    // GoogleTest runs a user's plain tests before any other. The vector checks go while the other
    // levels' do, which leaves the cores free for the BLAS's threads afterwards.
    add_suite("", "custom");
    for (const auto& level : reported_levels(facts_.host, request_)) add_level(level);
    // Foundations go first, so that what relies on a broken one need not be waited for.
    for (const char* suite : {"openmp", "blas", "tensor"}) add_suite("", suite);
    for (const std::string device : {"mps", "cuda"}) {
      const std::string reason = why_missing(device, facts_);
      if (reason.empty()) {
        add_suite("", device);
      } else if (const Strings selected = selected_in(device, ""); !selected.empty() ||
                                                                   request_.selects(device + "/device") ||
                                                                   is_one_of(device, request_.require)) {
        settle({.id = device + "/device", .status = Status::Skip, .message = reason, .stands_for = selected},
               device);
      }
    }
    return std::move(plan_);
  }

 private:
  Job& job_for(const std::string& forced_level, Author author) {
    for (auto& job : plan_.jobs) {
      if (job.level == forced_level && job.author == author) return job;
    }
    return plan_.jobs.emplace_back(Job{forced_level, {}, author});
  }

  static std::string at_level(const std::string& id, const std::string& level) {
    return level.empty() || suite_of(id) != "vec" ? id : "vec/" + level + id.substr(id.find('/'));
  }

  [[nodiscard]] Strings selected_in(const std::string& suite, const std::string& level) const {
    Strings ids;
    for (const auto& check : facts_.catalogue) {
      if (suite_of(check.id) == suite && request_.selects(at_level(check.id, level)))
        ids.push_back(at_level(check.id, level));
    }
    return ids;
  }

  void settle(Result result, const std::string& lacking) {
    if (is_unknown(lacking, facts_.host) && kLevelFlags.contains(lacking)) {
      result.status = Status::Blocked;
    } else if (is_one_of(lacking, request_.require)) {
      result.status = Status::Fail;
      result.message = lacking + " is required: " + result.message;
      result.fix =
          "Run on a host that has it and with a build that has it, or drop --require " + lacking + '.';
    }
    plan_.settled.push_back(std::move(result));
  }

  void add_suite(const std::string& forced_level, const std::string& suite, const std::string& level = "") {
    for (const auto& check : facts_.catalogue) {
      Result result{
          .id = at_level(check.id, level), .status = Status::Planned, .fix = check.fix, .isa = level};
      if (suite_of(check.id) != suite || !request_.selects(result.id)) continue;
      if (check.disabled) {
        settle({.id = result.id, .status = Status::Skip, .message = "its name says DISABLED_", .isa = level},
               "");
        continue;
      }
      const auto lacking = std::find_if(check.needs.begin(), check.needs.end(),
                                        [&](const auto& need) { return !why_missing(need, facts_).empty(); });
      if (lacking != check.needs.end() && !is_one_of(*lacking, kNeeds) && !lacking->starts_with("engine-")) {
        settle({result.id, Status::Blocked,
                "it needs " + *lacking + ", which is not one of " + join(kNeeds, ", ")},
               "");
        continue;
      }
      if (lacking != check.needs.end()) {
        settle(
            {.id = result.id, .status = Status::Skip, .message = why_missing(*lacking, facts_), .isa = level},
            *lacking);
        continue;
      }
      for (const auto& other : check.relies_on) result.relies_on.push_back(at_level(other, level));
      job_for(forced_level, check.author).checks.push_back({check.id, std::move(result)});
    }
  }

  void add_level(const std::string& level) {
    const Strings selected = selected_in("vec", level);
    if (selected.empty() && !is_one_of(level, request_.require)) return;
    std::string reason = why_host_lacks(level, facts_.host);
    const auto forced = facts_.dispatch_when_forced.find(level);
    if (reason.empty() && forced != facts_.dispatch_when_forced.end() && level != lowest_level(facts_.host) &&
        forced->second != level) {
      reason =
          level == "sve" ? "this build has no SVE kernels for this CPU" : "this build has no such kernels";
    }
    if (!reason.empty()) {
      settle({.id = "vec/" + level,
              .status = Status::Skip,
              .message = reason,
              .isa = level,
              .stands_for = selected},
             level);
      return;
    }
    add_suite(level == facts_.shared_level ? "" : level, "vec", level);
  }

  const PlanFacts& facts_;
  const Request& request_;
  Plan plan_;
};

}  // namespace

std::string lowest_level(const Host& host) { return host.arch == Arch::Arm64 ? "neon" : "default"; }

std::string best_level(const Host& host) {
  for (const char* level : {"sve", "avx512", "avx2"}) {
    if (why_host_lacks(level, host).empty()) return level;
  }
  return lowest_level(host);
}

std::string why_host_lacks(const std::string& level, const Host& host) {
  if (level == lowest_level(host) || level == "default") return "";
  if (is_arm_level(level) != (host.arch == Arch::Arm64))
    return "not an instruction set of " + host.arch.name();
  if (is_unknown(level, host)) return "the CPU's features are unknown: " + host.probe_error;
  const Strings& flags = kLevelFlags.at(level);
  const auto lacking =
      std::find_if(flags.begin(), flags.end(), [&](const auto& flag) { return !host.isa.contains(flag); });
  if (lacking == flags.end()) {
    const bool odd_width = level == "sve" && !host.isa.contains("sve128") && !host.isa.contains("sve256");
    return odd_width ? "PyTorch's kernels need SVE vectors of 128 or 256 bits" : "";
  }
  if (host.translated) {
    const bool on_request = level == "avx2" && std::is_gteq(compare_versions(host.os_version, "15"));
    return std::string("not advertised by this CPU (Rosetta") +
           (on_request ? "; ROSETTA_ADVERTISE_AVX=1 turns it on)" : ")");
  }
  return lacking == flags.begin() ? "not supported by this CPU" : "this CPU lacks " + *lacking;
}

std::string why_missing(const std::string& need, const PlanFacts& facts) {
  if (kLevelFlags.contains(need)) return why_host_lacks(need, facts.host);
  if (facts.features.contains(need)) return "";
  if (need == "mps" || need == "cuda") {
    if (facts.features.contains(need + "-unloadable"))
      return "built with CUDA, but this host lacks its libraries";
    return facts.features.contains(need + "-built") ? "built with " + upper(need) + ", but there is no device"
                                                    : "not built with " + upper(need);
  }
  if (need.starts_with("engine-")) return "this build does not offer that engine on this CPU";
  return "not built with " + need;
}

void mark_failures_at_forced_levels(Results& results, const Host& host, const std::string& chosen) {
  static const Strings lowest_first{"default", "neon", "sve", "avx2", "avx512"};
  const std::string usual = chosen == "default" ? lowest_level(host) : chosen;
  const auto rank = [](const std::string& level) {
    return std::find(lowest_first.begin(), lowest_first.end(), level);
  };
  for (auto& result : results) {
    if (result.status != Status::Fail || result.isa.empty() || result.isa == usual ||
        !why_host_lacks(result.isa, host).empty())
      continue;
    result.message += "\nlibtorch would not choose this level by itself here: it chooses " + usual + ". " +
                      (rank(result.isa) < rank(usual)
                           ? "CPUs that lack " + usual + " get these kernels."
                           : "These kernels run only under ATEN_CPU_CAPABILITY=" + result.isa + '.');
  }
}

Strings levels_to_force(const Host& host, const Request& request) {
  Strings levels = reported_levels(host, request);
  std::erase_if(levels, [&](const std::string& level) {
    // build/dispatch must know whether the build has a better level than the one that it chose.
    const bool tells_dispatch = level == "avx2" && request.selects("build/dispatch");
    const bool maybe_selected = request.may_select_below("vec/" + level);
    return !why_host_lacks(level, host).empty() ||
           !(maybe_selected || tells_dispatch || is_one_of(level, request.require));
  });
  return levels;
}

Plan make_plan(const PlanFacts& facts, const Request& request) { return Planner(facts, request).plan(); }

}  // namespace vt
