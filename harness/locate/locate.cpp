#include "harness/locate/locate.h"

#include "harness/locate/compile_database.h"
#include "harness/locate/trails.h"
#include "harness/model/wording.h"
#include "harness/os/log.h"

namespace vt {
namespace {

void add_what_the_report_says(Trail& trail, const Result& failure, const Results& results) {
  // As kernels are named: native_layer_norm is in layer_norm_kernel.
  trail.operator_name = join(split(split(failure.basis.worker_id, "/").at(1), "_"), "_");
  for (const char* prefix : {"native_", "linalg_", "special_"})
    trail.operator_name = replace_all(trail.operator_name, prefix, "");
  std::size_t failed = 0;
  for (const auto& other : results) {
    if (other.basis.worker_id != failure.basis.worker_id) continue;
    failed += other.status == Status::Fail ? 1 : 0;
    trail.passes_at_another_level = trail.passes_at_another_level || other.status == Status::Pass;
  }
  trail.is_of_blas = suite_of(failure.id) == Suite::Blas;
  trail.fails_at_every_level = failed > 1 && !trail.passes_at_another_level;
}

std::string describe_trail(const Trail& trail, const Strings& sources, const Subject& subject) {
  if (sources.empty()) return "not located, as it did not fail again when it ran alone";
  Strings shown = sources;
  std::transform(shown.begin(), shown.end(), shown.begin(), shown_source);
  std::string text = "likeliest at fault: " + shown[0];
  if (shown.size() > 1) text += "; then " + join({shown.begin() + 1, shown.end()}, ", ");
  if (trail.passes_without_onednn) text += "\nit passes with oneDNN turned off";
  if (trail.passes_on_one_thread) text += "\nit passes on one thread";
  const auto lacks_symbols = [](const SampledCode& code) {
    return code.library.starts_with("libtorch") && code.source.empty();
  };
  const auto has_symbols = [](const SampledCode& code) { return !code.source.empty(); };
  if (std::any_of(trail.code.begin(), trail.code.end(), lacks_symbols) &&
      std::none_of(trail.code.begin(), trail.code.end(), has_symbols)) {
    text += subject.build.os == Os::Linux ? "\nto name a source file, this needs the symbol table of "
                                            "libtorch: an unstripped build, or its debug file"
                                          : "\nsource files are named only on Linux";
  }
  return text;
}

}  // namespace

void locate_faults(const Subject& subject, const WorkerFiles& files, Report& report) {
  std::vector<Result*> results;
  std::vector<const Observation*> failures;
  for (auto& result : report.checks) {
    if (result.status != Status::Fail || !result.basis.can_be_located()) continue;
    results.push_back(&result);
    failures.push_back(&result.basis);
  }
  if (failures.empty()) return;
  if (subject.build.os == Os::Windows) return log_warning("--locate has no effect on a build for Windows");
  const Progress progress("locating");
  std::vector<Trail> trails = follow_trails(subject, files, failures);
  for (std::size_t i = 0; i < trails.size(); ++i)
    add_what_the_report_says(trails[i], *results[i], report.checks);
  const std::vector<Strings> sources = likeliest_sources(trails);
  Strings likeliest;
  for (const auto& names : sources) likeliest.push_back(names.empty() ? "" : names[0]);
  const fs::path& checkout = subject.layout.checkout;
  const auto compilations =
      read_compilations(checkout.empty() ? "" : checkout / "build/compile_commands.json", likeliest);
  for (std::size_t i = 0; i < trails.size(); ++i) {
    Result& result = *results[i];
    for (const auto& name : sources[i]) {
      if (!is_one_of(plain_source(name), result.sources)) result.sources.push_back(plain_source(name));
    }
    result.message += '\n' + describe_trail(trails[i], sources[i], subject);
    if (const auto found = compilations.find(likeliest[i]); found != compilations.end()) {
      result.message += "\nits object file is " + found->second.object;
      result.compile_command = found->second.command;
    }
  }
}

}  // namespace vt
