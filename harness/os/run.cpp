#include "harness/os/run.h"

#include <atomic>
#include <mutex>
#include <thread>
#include "harness/model/error.h"
#include "harness/os/machine.h"

namespace vt {

Clock::time_point after(double seconds) {
  return Clock::now() +
         std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(std::min(seconds, 1e8)));
}

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

std::string Command::as_text() const {
  Strings removed;
  Strings words;
  for (const auto& [name, value] : environment) {
    if (value) words.push_back(shell_quote(name + '=' + *value));
    if (!value && !environment_variable(name).empty()) removed.push_back("-u " + shell_quote(name));
  }
  words.insert(words.begin(), removed.begin(), removed.end());
  if (!words.empty()) words.insert(words.begin(), "env");
  for (const auto& word : argv) words.push_back(shell_quote(word));
  return folder.empty() ? join(words, " ") : "(cd " + shell_quote(folder) + " && " + join(words, " ") + ')';
}

Completed run_to_end(const Command& command, double timeout, const Sink& on_output) {
  Process process(command);
  const auto deadline = after(timeout);
  while (process.pump(on_output, {})) {
    if (Clock::now() > deadline) return {{Ending::Hung}, process.tail()};
  }
  return {process.finish(), process.tail()};
}

bool can_start_threads(std::size_t count) {
  std::mutex gate;
  std::vector<std::thread> trial;  // threads count against the same limits
  gate.lock();
  try {
    while (trial.size() < count) trial.emplace_back([&] { const std::lock_guard passed(gate); });
  } catch (const std::system_error&) {
    // Counted below.
  }
  gate.unlock();
  for (auto& thread : trial) thread.join();
  return trial.size() == count;
}

void require_spare_processes() {
  constexpr std::size_t kSpare = 16;
  if (!can_start_threads(kSpare))
    throw Unverified(
        "too few processes can be started here to run CMake: look at ulimit -u and -v, or the container's "
        "limits");
}

void run_in_parallel(const std::vector<std::function<void()>>& tasks, int threads,
                     const std::function<void()>& collect) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::exception_ptr> errors(tasks.size());
  const auto work = [&] {
    for (std::size_t i = next++; i < tasks.size(); i = next++) {
      try {
        tasks[i]();
      } catch (...) {
        errors[i] = std::current_exception();
      }
    }
  };
  std::vector<std::thread> pool;
  try {
    while (pool.size() + 1 < std::min<std::size_t>(threads, tasks.size())) pool.emplace_back(work);
  } catch (const std::system_error&) {
    // The threads that could be started do all the work.
  }
  work();
  for (auto& thread : pool) thread.join();
  collect();
  for (const auto& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace vt
