#include "harness/report/summary.h"

#include "harness/model/causes.h"
#include "harness/model/encoding.h"
#include "harness/model/wording.h"

namespace vt {
namespace {

const std::vector<std::pair<Status, const char*>> kWorstFirst{
    {Status::Fail, "failed"},   {Status::Blocked, "blocked"}, {Status::Warn, "warned"},
    {Status::Waived, "waived"}, {Status::Pass, "passed"},     {Status::Planned, "planned"},
    {Status::Skip, "skipped"}};

Strings counts_of(const Results& results) {
  Strings parts;
  for (const auto& [status, word] : kWorstFirst) {
    if (const auto number = count(results, status); number > 0) {
      const auto defects =
          std::count_if(results.begin(), results.end(), [status = status](const Result& result) {
            return result.status == status && !result.known_defect.empty();
          });
      parts.push_back(std::to_string(number) + ' ' + word +
                      (defects > 0 ? fmt::format(" ({} of known defects)", defects) : ""));
    }
  }
  return parts;
}

std::string part_of_suite(const Result& result) {
  for (std::string device : {"mps", "cuda"}) {
    if (result.id.starts_with("custom/" + device + '/')) return device;
  }
  return result.level.is_set() ? result.level.name() : "";
}

}  // namespace

Status Group::status() const {
  for (const auto& [status, word] : kWorstFirst) {
    if (count(results, status) > 0) return status;
  }
  return Status::Skip;
}

std::string Group::detail() const {
  const bool nothing_ran =
      count(results, Status::Skip) == results.size() || count(results, Status::Blocked) == results.size();
  return nothing_ran ? first_line(results.at(0).message) : join(counts_of(results), ", ");
}

std::vector<Group> groups_of(const Report& report) {
  std::vector<Group> groups;
  for (const auto& result : report.checks) {
    const OrOther<Suite> suite = suite_of(result.id);
    const std::string part = part_of_suite(result);
    if (groups.empty() || groups.back().suite != suite || groups.back().part != part)
      groups.push_back({suite, part, {}});
    groups.back().results.push_back(result);
  }
  return groups;
}

std::vector<Finding> findings_of(const Report& report, Detail detail) {
  const bool fold = detail == Detail::Folded;
  std::map<std::string, const Result*> by_id;
  for (const auto& result : report.checks) by_id[result.id] = &result;
  const auto root_of = [&](const Result* result) {
    // Bounded, since a report read from a file could hold a cycle.
    for (int step = 0; fold && step < 8 && by_id.contains(result->same_as); ++step) {
      const Result* next = by_id[result->same_as];
      if (next->status == Status::Waived && result->status != Status::Waived) break;
      result = next;
    }
    return result;
  };
  std::map<const Result*, Strings> followers;
  for (const auto& result : report.checks) {
    if (root_of(&result) != &result) followers[root_of(&result)].push_back(result.id);
  }
  std::vector<Finding> findings;
  for (const Status status : {Status::Fail, Status::Blocked, Status::Warn, Status::Waived, Status::Skip}) {
    const auto first = std::ssize(findings);
    for (const auto& result : report.checks) {
      // Most skips are routine, but an expectation that cannot be checked must be shown.
      if (status == Status::Skip && fold && !result.id.starts_with("build/expect/")) continue;
      if (result.status == status && root_of(&result) == &result)
        findings.push_back({&result, followers[&result]});
    }
    std::stable_sort(findings.begin() + first, findings.end(), [](const Finding& a, const Finding& b) {
      return depth_of(a.first->id) < depth_of(b.first->id);
    });
  }
  return findings;
}

std::string describe_build(const Build& build) {
  Strings parts{build.version.empty() ? "package" : "libtorch " + build.version, build.arch.name(),
                build.path};
  if (!build.origin.empty() && build.origin != "--torch") parts.push_back("(from " + build.origin + ')');
  std::erase(parts, "");
  return join(parts, "  ");
}

std::string describe_host(const Host& host) {
  return (host.cpu.empty() ? host.arch.name() + " CPU" : host.cpu) +
         (host.translated ? (host.os == Os::Windows ? " translated on Arm" : " under Rosetta")
          : host.emulated ? " emulated by qemu"
                          : "") +
         ", " + count_of(host.cores, "core") + ", " + trim(os_title(host.os) + ' ' + host.os_version) +
         (host.wine.empty() ? "" : " under Wine " + host.wine);
}

std::string describe_bridge(const BridgeUsed& bridge) {
  return bridge.kind.name() + " bridge" + (bridge.reason.empty() ? "" : ", as " + bridge.reason) +
         (bridge.not_checked.empty() ? "" : ". Not checked: " + join(bridge.not_checked, "; "));
}

std::string describe_counts(const Report& report) {
  const bool is_partial = report.verdict == Verdict::Verified && !report.not_covered.empty();
  return (report.checks.empty() ? "no checks" : join(counts_of(report.checks), ", ")) + " in " +
         fixed(report.seconds, 1) + " s" +
         (is_partial ? "; not run: " + printable(join(report.not_covered, ", ")) : "");
}

// At the level that libtorch chooses.
static std::string describe_drift(const Report& report) {
  std::multimap<double, std::string, std::greater<>> drifts;
  std::map<std::string, const Result*> by_operator;
  for (const auto& result : report.checks) {
    const Strings parts = split(result.id, "/");
    if (!result.drift || parts.size() < 3) continue;
    const Result*& shown = by_operator[join({parts.begin() + 2, parts.end()}, "/")];
    if (shown == nullptr || (report.torch.runtime && result.level == report.torch.runtime->dispatch))
      shown = &result;
  }
  for (const auto& [name, result] : by_operator) drifts.emplace(result->drift.value_or(0), name);
  Strings parts;
  for (const auto& [drift, name] : drifts) {
    if (drift > 0) parts.push_back(fmt::format("{} {:.1e}", printable(name), drift));
  }
  if (const std::size_t equal = drifts.size() - parts.size(); equal > 0)
    parts.push_back("none in " + count_of(equal, "operator"));
  return parts.empty() ? "" : "relative drift of your cases from the reference: " + join(parts, ", ");
}

std::string describe_operators(const Report& report) {
  Strings lines;
  if (const auto& operators = report.operators) {
    lines.push_back(
        fmt::format("ops called {} of the build's {} operators by name; these call many of the others",
                    operators->run, operators->total));
  }
  for (const auto& result : report.checks) {
    if (result.status != Status::Pass) continue;
    if (result.id == "build/reference") lines.push_back(printable(result.message));
    if (glob_matches("ops/*/backends", result.id))
      lines.push_back("at " + printable(result.level.name() + ": " + result.message));
  }
  if (const std::string drift = describe_drift(report); !drift.empty()) lines.push_back(drift);
  return join(lines, "\n");
}

std::string describe_reproducers(const Result& result) {
  if (!result.no_reproducer.empty()) return "none: " + result.no_reproducer;
  return join(result.reproducers, ", ") +
         (result.bug_report.empty() ? "" : "; a bug report to paste: " + result.bug_report);
}

std::string full_text(const Result& result) {
  const std::string reproducers = describe_reproducers(result);
  return result.message + (result.waiver_reason.empty() ? "" : "\nwaived: " + result.waiver_reason) +
         (result.fix.empty() ? "" : "\nfix: " + result.fix) +
         (result.rerun.empty() ? "" : "\nrerun: " + result.rerun) +
         (result.compile_command.empty() ? "" : "\ncompile: " + result.compile_command) +
         (reproducers.empty() ? "" : "\nreproducer: " + reproducers);
}

Table settings_table(const Build& build) {
  Table table{{"setting", "value"}};
  for (const auto& [key, value] : build.settings) table.push_back({key, value});
  return table;
}

Table binaries_table(const std::vector<Binary>& binaries, Detail detail) {
  const bool fold = detail == Detail::Folded;
  const auto or_dash = [](const std::string& text) { return text.empty() ? "-" : text; };
  Table table{{"format", "arch", "min OS", "SDK", "path"}};
  std::map<Strings, Strings> alike;
  for (const auto& binary : binaries) {
    Strings row{binary.format.name(), binary.arch.name(), or_dash(binary.min_os), or_dash(binary.sdk)};
    if (fold) {
      alike[row].push_back(binary.path);
    } else {
      row.push_back(binary.path);
      table.push_back(row);
    }
  }
  for (const auto& [columns, paths] : alike) {
    table.push_back(columns);
    table.back().push_back(first_few(paths, 1));
  }
  return table;
}

}  // namespace vt
