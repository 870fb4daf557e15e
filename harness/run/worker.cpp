#include "harness/run/worker.h"

#include <cxxabi.h>

#include <csignal>
#include <memory>

namespace vt {
namespace {

std::string demangled(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> name(
      symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr) : nullptr,
      std::free);
  const std::string text = name ? name.get() : symbol;
  return text.substr(0, std::min<std::size_t>(text.find('('), 120));
}

std::string place_of(const CrashSite& site) {
  if (site.library.empty()) return " in generated code";
  return " in " + site.library + " at offset " + site.offset +
         (site.symbol.empty() ? "" : " (" + demangled(site.symbol) + ')');
}

std::string remedy_for(const Death& death) {
  const std::string library =
      death.site && !death.site->library.empty() ? file_name(death.site->library) : "the library";
  if (death.exit.timed_out) {
    return "Look for a deadlock, most often between two thread pools or OpenMP runtimes. On a very slow "
           "machine, raise --timeout.";
  }
  if (death.exit.signal == SIGILL) {
    return "Code in " + library +
           " uses an instruction that this CPU lacks, without asking first. Rebuild it without -march=native "
           "or -mavx* (USE_NATIVE_ARCH=0; DYNAMIC_ARCH=1 for OpenBLAS).";
  }
  if (death.exit.signal == 0)
    return "A library ends the process that uses it, as BLAS does on a bad argument and MKL on a missing "
           "part. Its output may say why.";
  return "Most often " + library +
         " is not the version or variant (LP64 or ILP64, C++ ABI) that the build was compiled against. "
         "Rebuild from clean against the libraries that it loads.";
}

}  // namespace

bool Worker::pump() {
  return process_.pump({}, [&](std::string_view bytes) { events_.feed(bytes); });
}

std::optional<Death> Worker::wait_for(const std::function<bool()>& condition, double timeout) {
  for (const auto deadline = after(timeout); !condition();) {
    if (!pump()) {
      if (condition()) break;
      return Death{process_.finish(), 0, events_.crash, process_.tail(), events_.starved};
    }
    if (condition() || Clock::now() < deadline) continue;
    process_.signal_group(SIGQUIT);  // the loader answers with where it is stuck
    for (const auto grace = after(0.5); !events_.crash && Clock::now() < grace && pump();) {
    }
    process_.finish();
    return Death{{.timed_out = true}, timeout, events_.crash, process_.tail(), events_.starved};
  }
  return std::nullopt;
}

std::optional<Death> Worker::wait_until_ready(double timeout) {
  return wait_for([&] { return events_.ready; }, timeout);
}

std::optional<Death> Worker::run(const Strings& ids, double timeout) {
  events_.expect(ids);
  for (const auto& id : ids) process_.send(id + '\n');
  process_.end_commands();
  while (events_.results.size() < ids.size()) {
    const auto before = events_.results.size();
    if (auto death = wait_for([&] { return events_.results.size() > before; }, timeout)) return death;
  }
  return wait_for([&] { return events_.done; }, timeout);
}

void Worker::pause() const { process_.signal_group(SIGSTOP); }

std::optional<Death> Worker::time(const std::string& request, double timeout) {
  events_.timing.reset();
  process_.send(request + '\n');
  process_.signal_group(SIGCONT);
  auto death = wait_for([&] { return events_.timing.has_value(); }, timeout);
  pause();
  return death;
}

std::optional<Death> Worker::wait_for_exit(double timeout) {
  auto death = wait_for([] { return false; }, timeout);
  return death && death->exit.ok() ? std::nullopt : death;
}

bool tells_of_starvation(const std::string& text) {
  return any_glob_matches({"*Resource temporarily unavailable*", "*Cannot allocate memory*",
                           "*std::bad_alloc*", "*Memory allocation still failed*", "*MemoryError*",
                           "*out of memory allocating*", "*failed to map segment*"},
                          text);
}

Result explain_death(const Death& death, Result result, const std::string& when, const Strings& overrides) {
  result.status = Status::Fail;
  result.message = (death.exit.timed_out ? "hung for " + fixed(death.waited, death.waited < 10 ? 1 : 0) + " s"
                                         : death.exit.describe());
  if (!death.account.empty()) result.message = death.account;
  if (death.site) result.message += place_of(*death.site);
  result.message += ", " + (death.site && !death.site->activity.empty() && when == "during this check"
                                ? "during " + death.site->activity
                                : when);
  if (const std::string said = last_lines(death.output, 3); !said.empty())
    result.message += "\nits last output: " + said;
  result.fix = remedy_for(death);
  result.cause = death.exit.describe() + (death.site ? death.site->library : "");

  const bool forced_kernel = death.exit.signal == SIGILL && death.site &&
                             contains(file_name(death.site->library), "blas") &&
                             contains(join(overrides, " "), "OPENBLAS_CORETYPE");
  if (forced_kernel) {
    result.status = Status::Blocked;
    result.fix = "OPENBLAS_CORETYPE forces kernels that this CPU may lack. Unset it, and run again.";
  }
  const bool starved = death.starved || tells_of_starvation(last_lines(death.output, 6));
  return starved || death.exit.ended_from_outside() ? blocked_by_machine(result) : result;
}

}  // namespace vt
