// The loader's module for benchmarks. Each line "HOW THREADS TURN MICROSECONDS ID" from the supervisor
// has it time one slice of a kernel with Google Benchmark, or count the instructions of one call. With no
// libtorch loaded, it offers the calibrations.

#include <benchmark/benchmark.h>
#include <sched.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <sstream>

#include "harness/protocol/event.h"
#include "harness/worker/system/exported.h"
#include "harness/worker/system/libraries.h"
#include "harness/worker/timer/calibration.h"
#include "harness/worker/timer/counters.h"

namespace vt {
namespace {

using Clock = std::chrono::steady_clock;
// A slice is many short runs, and the fastest one counts: interference only ever adds time, and
// a run this short often escapes it.
constexpr double kShortestRun = 100e-6;
// A slice's first run finds the caches cold, which matters to a kernel that is shorter than this.
constexpr double kOutlastsCaches = 3e-3;

class RunTime : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    seconds = runs[0].real_accumulated_time / static_cast<double>(runs[0].iterations);
  }
  double seconds = 0;
};

// Two virtual cores need not be equally fast, so both sides of a pair take the same one.
void choose_cores([[maybe_unused]] int threads, [[maybe_unused]] int turn) {
#ifdef __linux__
  static const cpu_set_t allowed = [] {
    cpu_set_t set;
    sched_getaffinity(0, sizeof set, &set);
    return set;
  }();
  cpu_set_t chosen = allowed;
  for (int core = 0, seen = 0; threads == 1 && core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &allowed) && seen++ != turn % CPU_COUNT(&allowed)) CPU_CLR(core, &chosen);
  }
  sched_setaffinity(0, sizeof chosen, &chosen);
#endif
}

class Timer {
 public:
  explicit Timer(channel::PrepareKernel prepare) : prepare_(prepare) {}

  void time_slice(const std::string& id, int threads, std::chrono::microseconds length) {
    kernel_ = prepare_(id.c_str(), threads);
    double& estimate = estimates_[id];
    if (estimate == 0) {
      kernel_.step();  // compiles, allocates and starts threads
      estimate = run(1);
    }
    const auto iterations = static_cast<int>(std::clamp(kShortestRun / estimate, 1.0, 1e6));
    std::vector<double> times;
    const std::size_t fewest = estimate < kOutlastsCaches ? 2 : 1;
    for (const auto end = Clock::now() + length; times.size() < fewest || Clock::now() < end;)
      times.push_back(run(iterations));
    estimate = std::max(*std::min_element(times.begin(), times.end()), 1e-9);
    Event("timing")
        .add("fastest_us", estimate * 1e6)
        .add("megaflops", kernel_.flops / 1e6)
        .add("megabytes", kernel_.bytes / 1e6)
        .send();
  }

  void count(const std::string& id, const std::string& counter) {
    kernel_ = prepare_(id.c_str(), 1);
    // Until the allocator and libtorch's caches have settled. Valgrind is slow at many multiply-adds,
    // beside which those matter no longer.
    for (int calls = kernel_.flops > 1e6 || kernel_.bytes > 4e6 ? 1 : 3; calls > 0; --calls) kernel_.step();
    std::uint64_t instructions = 0;
    if (counter == channel::kInHardware) {
      instructions = count_in_hardware(kernel_.step);
    } else {
      count_in_callgrind(kernel_.step);
    }
    Event("timing").add("millions_of_instructions", static_cast<double>(instructions) / 1e6).send();
  }

 private:
  double run(int iterations) {
    benchmark::ClearRegisteredBenchmarks();
    const auto loop = [step = kernel_.step](benchmark::State& state) {
      for ([[maybe_unused]] auto iteration : state) step();
    };
    const auto timed_loop = [step = kernel_.timed_step](benchmark::State& state) {
      for ([[maybe_unused]] auto iteration : state) state.SetIterationTime(step());
    };
    if (kernel_.timed_step != nullptr) {
      benchmark::RegisterBenchmark("slice", timed_loop)->Iterations(iterations)->UseManualTime();
    } else {
      benchmark::RegisterBenchmark("slice", loop)->Iterations(iterations)->UseRealTime();
    }
    RunTime reporter;
    benchmark::RunSpecifiedBenchmarks(&reporter);
    return reporter.seconds;
  }

  channel::PrepareKernel prepare_;
  channel::PreparedKernel kernel_;
  std::map<std::string, double> estimates_;
};

}  // namespace
}  // namespace vt

VT_EXPORTED int verify_torch_worker_main(char* activity, char** /*arguments*/) {
  void* kernels = vt::find_symbol(vt::channel::kKernelsEntryPoint);
  vt::Timer timer(kernels != nullptr ? reinterpret_cast<vt::channel::KernelsEntryPoint>(kernels)(activity)
                                     : vt::prepare_calibration);
  for (std::string line; vt::read_command(line);) {
    int threads = 1;
    int turn = 0;
    int microseconds = 0;
    std::string how;
    std::string id;
    std::istringstream words(line);
    std::getline(words >> how >> threads >> turn >> microseconds >> std::ws, id);
    vt::choose_cores(threads, turn);
    try {
      if (how == vt::channel::kByTheClock) {
        timer.time_slice(id, threads, std::chrono::microseconds(microseconds));
      } else {
        timer.count(id, how);
      }
    } catch (const std::exception& error) {
      vt::Event("timing").add("error", error.what()).send();
    }
  }
  return 0;
}
