#include "harness/model/plan.h"
#include "harness/model/older_cpu.h"
#include "harness/model/wording.h"

namespace vt {
namespace {

const Strings kNeeds{"avx2",   "avx512", "neon",      "sve",         "mps",  "cuda", "lapack", "mkl",
                     "onednn", "openmp", "quantized", "distributed", "gloo", "mpi",  "cudnn"};

// Each takes a quarter of a second to load libtorch, so more would gain nothing.
constexpr int kMostWorkersAtALevel = 8;
constexpr std::size_t kLeastChecksForAWorker = 50;
constexpr std::size_t kLeastOfCaseFileForAWorker = 3;
constexpr double kGigabytesOfAWorker = 0.5;

// An arm64 report says that it has no AVX levels, since users who cross-build look for them.
std::vector<Level> reported_levels(const Host& host, const Selection& selection) {
  std::vector<Level> levels = levels_of(host.arch);
  if (host.arch == Arch::Arm64) levels.insert(levels.end(), {Level::Avx2, Level::Avx512});
  for (const auto& name : selection.required) {
    const Level level = level_named(name);
    if (level != Level::None && std::find(levels.begin(), levels.end(), level) == levels.end())
      levels.push_back(level);
  }
  return levels;
}

// vec/exp becomes vec/avx2/exp.
std::string at_level(std::string id, Level level) {
  return level == Level::None ? id : id.insert(id.find('/'), '/' + name_of(level));
}

bool runs_at_each_level(const OrOther<Suite>& suite) {
  return runs_in_worker(suite) && traits_of(suite.value()).runs == SuiteTraits::Runs::AtEachLevel;
}

// Of a check of the user's cases; "" for the CPU.
std::string device_of(const CheckSpec& check) {
  return is_one_of("cuda", check.needs) ? "cuda" : is_one_of("mps", check.needs) ? "mps" : "";
}

class Planner {
 public:
  Planner(const PlanFacts& facts, const Selection& selection) : facts_(facts), selection_(selection) {}

  Plan plan() && {
    job_for(Level::None, Author::BuiltIn, "");
    std::vector<SuiteTraits> suites = all_suites();
    std::sort(suites.begin(), suites.end(),
              [](const SuiteTraits& a, const SuiteTraits& b) { return a.turn < b.turn; });
    for (const auto& traits : suites) {
      switch (traits.runs) {
        case SuiteTraits::Runs::InSupervisor: break;
        case SuiteTraits::Runs::InWorker: add_checks(traits.suite, Level::None); break;
        case SuiteTraits::Runs::OnDevice: add_device(traits.suite); break;
        case SuiteTraits::Runs::AtEachLevel:
          for (const Level level : reported_levels(facts_.host, selection_)) add_level(traits.suite, level);
      }
    }
    // Last, since they may load the user's libraries into the worker.
    for (const Level level :
         selection_.has_case_files ? reported_levels(facts_.host, selection_) : std::vector<Level>())
      add_level(Suite::Custom, level);
    return std::move(plan_);
  }

 private:
  // `part` tells apart the workers of one level.
  Job& job_for(Level level, Author author, const std::string& part) {
    const Level forced = level == facts_.shared_level ? Level::None : level;
    const auto [place, is_new] = places_.try_emplace({forced, author, part}, plan_.jobs.size());
    if (is_new) plan_.jobs.push_back({forced, author});
    return plan_.jobs[place->second];
  }

  [[nodiscard]] std::size_t workers_for(std::size_t check_count, Suite suite) const {
    const Host& host = facts_.host;
    const int fitting =
        host.free_gigabytes > 0 ? static_cast<int>(host.free_gigabytes / kGigabytesOfAWorker) : facts_.jobs;
    const auto levels = std::max<int>(static_cast<int>(facts_.dispatch_when_forced.size()), 1);
    const auto workers = static_cast<std::size_t>(
        std::clamp(std::min(facts_.jobs, fitting) / levels, 1, kMostWorkersAtALevel));
    return std::clamp<std::size_t>(
        check_count / (suite == Suite::Custom ? kLeastOfCaseFileForAWorker : kLeastChecksForAWorker), 1,
        workers);
  }

  // The user's cases run at each level and on each device that there is, and the rest of `custom` just once.
  [[nodiscard]] bool belongs_at(Level level, const CheckSpec& check) const {
    if (suite_of(check.filed_id()) != Suite::Custom) return true;
    if (!check.is_of_case_file()) return level == Level::None;
    const std::string device = device_of(check);
    return device.empty() ? level != Level::None : level == Level::None && facts_.features.contains(device);
  }

  [[nodiscard]] std::vector<const CheckSpec*> selected_in(Suite suite, Level level) const {
    std::vector<const CheckSpec*> checks;
    for (const auto& check : facts_.catalogue) {
      const std::string id = check.filed_id();
      if (suite_of(id) == suite && belongs_at(level, check) && selection_.selects(at_level(id, level)) &&
          (!is_one_of(needs::kBestLevel, check.needs) || level == top_level()) &&
          (!is_one_of(needs::kSuiteNamed, check.needs) || runs_sweep(suite, selection_)))
        checks.push_back(&check);
    }
    return checks;
  }

  [[nodiscard]] Strings ids_selected_in(Suite suite, Level level) const {
    Strings ids;
    for (const CheckSpec* check : selected_in(suite, level))
      ids.push_back(at_level(check->filed_id(), level));
    return ids;
  }

  [[nodiscard]] Level top_level() const {
    const Level best = best_level(facts_.host);
    return why_build_lacks(best, Suite::Deep).empty() ? best : lowest_level(facts_.host);
  }

  void settle_skip(Observation observation, const std::string& lacking) {
    observation.outcome = is_support_unknown(level_named(lacking), facts_.host)
                              ? kPrevented
                              : NotRun{NotRun::Why::Absent, lacking};
    plan_.settled.push_back(std::move(observation));
  }

  void add_check(const CheckSpec& check, const std::string& id, Level level, const std::string& part) {
    if (check.disabled)
      return settle_skip({.id = id, .message = "its name says DISABLED_", .level = level}, "");
    for (const auto& need : check.needs) {
      const std::string reason = why_missing(need, facts_);
      if (reason.empty()) continue;
      if (is_one_of(need, kNeeds) || need.starts_with("engine-") || need.starts_with(needs::kGigabytes))
        return settle_skip({.id = id, .message = reason, .level = level}, need);
      return plan_.settled.push_back(
          {id, kPrevented, "it needs " + need + ", which is not one of " + join(kNeeds, ", ")});
    }
    Observation observation{.id = id,
                            .outcome = kListed,
                            .fix = check.fix,
                            .level = level,
                            .is_on_older_cpu = is_older_cpu(level, facts_.host) && facts_.host.can_trap_cpuid,
                            .uses_mkl = facts_.features.contains("mkl"),
                            .worker_id = check.id,
                            .is_users_own = check.author == Author::User,
                            .is_of_case_file = check.is_of_case_file()};
    for (const auto& other : check.relies_on)
      observation.relies_on.push_back(runs_at_each_level(suite_of(other)) ? at_level(other, level) : other);
    job_for(level, check.author, is_one_of(needs::kFreshProcess, check.needs) ? id : part)
        .checks.push_back(std::move(observation));
  }

  // The operators are dealt out in turn, where there are cores for several workers at each level. A device
  // has workers of its own, so that its slow start and its crashes hold up nothing else.
  void add_checks(Suite suite, Level level) {
    const auto selected = selected_in(suite, level);
    const bool is_device = traits_of(suite).runs == SuiteTraits::Runs::OnDevice;
    const bool has_cases =
        suite == Suite::Ops || is_device || (suite == Suite::Custom && level != Level::None);
    const std::size_t workers = has_cases ? workers_for(selected.size(), suite) : 1;
    for (std::size_t i = 0; i < selected.size(); ++i) {
      const bool is_for_device = selected[i]->author == Author::BuiltIn &&
                                 (is_device || (suite == Suite::Custom && level == Level::None));
      const std::string part =
          (is_for_device ? name_of(suite) : "") + (i % workers == 0 ? "" : std::to_string(i % workers));
      add_check(*selected[i], at_level(selected[i]->filed_id(), level), level, part);
    }
  }

  void add_device(Suite suite) {
    const std::string device = name_of(suite);
    const std::string reason = why_missing(device, facts_);
    if (reason.empty()) return add_checks(suite, Level::None);
    const Strings selected = ids_selected_in(suite, Level::None);
    if (selected.empty() && !selection_.selects(device + "/device") && !selection_.insists_on(device)) return;
    if (suite != Suite::Cuda || facts_.why_gpu_is_out_of_reach.empty() || selection_.insists_on(device))
      return settle_skip({.id = device + "/device", .message = reason, .stands_for = selected}, device);
    plan_.settled.push_back({.id = device + "/device",
                             .outcome = kPrevented,
                             .message = "this machine has a GPU, but the build's GPU part does not load: " +
                                        facts_.why_gpu_is_out_of_reach,
                             .fix = "Install that library where libtorch finds it. To check the CPU side "
                                    "alone, set CUDA_VISIBLE_DEVICES=-1.",
                             .stands_for = selected});
  }

  // On x86 the other backends differ between levels even where ATen's kernels do not.
  [[nodiscard]] std::string why_build_lacks(Level level, Suite suite) const {
    if (suite != Suite::Vec && facts_.host.arch == Arch::X86_64) return "";
    const auto forced = facts_.dispatch_when_forced.find(level);
    if (forced == facts_.dispatch_when_forced.end() || level == lowest_level(facts_.host) ||
        forced->second == level)
      return "";
    return level == Level::Sve ? "this build has no SVE kernels for this CPU"
                               : "this build has no such kernels";
  }

  void add_level(Suite suite, Level level) {
    const Strings selected = ids_selected_in(suite, level);
    // A required level that is missing is reported once, under vec.
    const bool is_required = selection_.insists_on(name_of(level));
    if (selected.empty() && (!is_required || suite != Suite::Vec)) return;
    std::string reason = why_host_lacks(level, facts_.host);
    if (reason.empty()) reason = why_build_lacks(level, suite);
    if (reason.empty()) return add_checks(suite, level);
    settle_skip({.id = name_of(suite) + '/' + name_of(level),
                 .message = reason,
                 .level = level,
                 .stands_for = selected},
                is_required && suite != Suite::Vec ? "" : name_of(level));
  }

  const PlanFacts& facts_;
  const Selection& selection_;
  Plan plan_;
  std::map<std::tuple<Level, Author, std::string>, std::size_t> places_;  // of its jobs
};

}  // namespace

std::string why_missing(const std::string& need, const PlanFacts& facts) {
  if (const Level level = level_named(need); level != Level::None) return why_host_lacks(level, facts.host);
  if (facts.features.contains(need) || need == needs::kBestLevel || need == needs::kFreshProcess ||
      need == needs::kSuiteNamed || need == needs::kCaseFile)
    return "";
  if (need.starts_with(needs::kGigabytes)) {
    const double wanted = std::strtod(need.c_str() + needs::kGigabytes.size(), nullptr);
    const double free = facts.host.free_gigabytes;
    return free >= wanted + 2 * kGigabytesOfAWorker
               ? ""
               : fmt::format("it needs {} GB of memory and one to spare, and {:.1f} GB are free", wanted,
                             free);
  }
  if (need == "mps" || need == "cuda") {
    if (facts.features.contains(need + "-unloadable"))
      return "built for a GPU, but this host lacks its libraries";
    if (facts.features.contains(need + "-lost"))
      return "its " + upper(need) + " part is missing; see build/gpu";
    return facts.features.contains(need + "-built") ? "built with " + upper(need) + ", but there is no device"
                                                    : "not built with " + upper(need);
  }
  if (need == "compiled-bridge") return "it needs the compiled bridge";
  if (need.starts_with("engine-")) return "this build does not offer that engine on this CPU";
  return "not built with " + need;
}

bool runs_large_cases(const Host& host, const Selection& selection) {
  const auto names_an_operator = [](const std::string& filter) {
    return filter.starts_with("ops/") && split(filter, "/").size() > 2 && !contains(file_name(filter), "*");
  };
  return !host.emulated || selection.wants(Suite::Deep) ||
         std::any_of(selection.filters.begin(), selection.filters.end(), names_an_operator);
}

bool runs_sweep(Suite device, const Selection& selection) {
  const auto names_it = [&](const std::string& filter) {
    return contains(filter, "/ops") && may_match_below(filter, name_of(device) + "/ops");
  };
  return selection.named.contains(device) ||
         std::any_of(selection.filters.begin(), selection.filters.end(), names_it);
}

std::vector<Level> levels_to_force(const Host& host, const Selection& selection) {
  std::vector<Level> levels = reported_levels(host, selection);
  std::erase_if(levels, [&](Level level) {
    // build/dispatch must know whether the build has a better level than the one that it chose.
    const bool tells_dispatch = level == Level::Avx2 && selection.selects("build/dispatch");
    const bool is_wanted =
        tells_dispatch || selection.may_select_below("vec/" + name_of(level)) ||
        selection.may_select_below("ops/" + name_of(level)) ||
        selection.may_select_below("deep/" + name_of(level)) ||
        (selection.has_case_files && selection.may_select_below("custom/" + name_of(level))) ||
        selection.insists_on(name_of(level));
    return !is_wanted || !why_host_lacks(level, host).empty();
  });
  return levels;
}

Plan make_plan(const PlanFacts& facts, const Selection& selection) {
  return Planner(facts, selection).plan();
}

Observations remarks_on_forced_levels(const Observations& observations, const Host& host,
                                      const OrOther<Level>& chosen) {
  const OrOther<Level> usual = level_in_use(chosen, host);
  std::map<std::string, bool> fails_at_usual;  // by the worker's id
  for (const auto& one : observations) {
    if (one.level == usual && !one.is<NotRun>()) fails_at_usual[one.worker_id] |= one.is_fault();
  }
  std::map<std::string, std::string> by_id;
  for (const auto& one : observations) {
    const Level level = one.level.value();
    if (!one.is_fault() || level == Level::None || usual == level) continue;
    const auto there = fails_at_usual.find(one.worker_id);
    const bool was_tried = there != fails_at_usual.end();
    if (was_tried && there->second) continue;
    const std::string who = level < usual.value()
                                ? "CPUs that lack " + usual.name() + " get these kernels."
                                : "These kernels run under ATEN_CPU_CAPABILITY=" + name_of(level) + '.';
    by_id[one.id] =
        "libtorch would not choose this level by itself here: it chooses " + usual.name() +
        (was_tried || one.worker_id.empty() ? ". " : ", which was not tried and may share the code. ") + who;
  }
  Observations remarks;
  for (const auto& [id, text] : by_id) remarks.push_back({id, Remark{}, text});
  return remarks;
}

}  // namespace vt
