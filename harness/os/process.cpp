#include "harness/os/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <mutex>
#include <thread>

#include "harness/os/interrupt.h"
#include "harness/os/machine.h"
#include "harness/protocol/channel.h"

namespace vt {
namespace {

constexpr std::size_t kTailSize = 65536;
constexpr int kLockInChild = 9;
// A descriptor is briefly inheritable between its creation and fcntl.
std::mutex spawn_mutex;

// Above the numbers that the child's descriptors get, so that no dup2 overwrites another's source.
Descriptor moved_high(int number) {
  const Descriptor low(number);
  Descriptor high(fcntl(number, F_DUPFD_CLOEXEC, kLockInChild + 1));
  if (!high) throw_system_error("create", "a pipe");
  return high;
}

struct Pipe {
  // A socket, unlike a pipe, can be written to a dead child without SIGPIPE.
  explicit Pipe(bool socket = false) {
    std::array<int, 2> ends{};
    if ((socket ? socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) : pipe(ends.data())) != 0)
      throw_system_error("create", "a pipe");
    ours = moved_high(ends[0]);
    theirs = moved_high(ends[1]);
  }
  Descriptor ours;
  Descriptor theirs;
};

Strings merged_environment(const Environment& changes) {
  Strings entries;
  for (const auto& name : environment_names()) {
    if (!changes.contains(name)) entries.push_back(name + '=' + environment_variable(name));
  }
  for (const auto& [name, value] : changes) {
    if (value) entries.push_back(name + '=' + *value);
  }
  return entries;
}

std::vector<char*> pointers_to(Strings& strings) {
  std::vector<char*> pointers;
  for (auto& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// False when nothing was waiting. Closes the descriptor at the end of its stream.
bool deliver(Descriptor& source, const Sink& sink) {
  if (!source) return false;
  std::array<char, 65536> buffer;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  const auto count = read(source.get(), buffer.data(), buffer.size());
  if (count == 0) source = Descriptor();
  if (count > 0 && sink) sink({buffer.data(), static_cast<std::size_t>(count)});
  return count > 0;
}

}  // namespace

Clock::time_point after(double seconds) {
  return Clock::now() +
         std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(std::min(seconds, 1e8)));
}

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

bool Exit::ended_from_outside() const {
  return !timed_out && (signal == SIGKILL || signal == SIGTERM || signal == SIGINT || signal == SIGHUP ||
                        signal == SIGXCPU);
}

std::string Exit::describe() const {
  static const std::map<int, std::string> names{{SIGILL, "an illegal instruction (SIGILL)"},
                                                {SIGSEGV, "a segmentation fault (SIGSEGV)"},
                                                {SIGBUS, "a bus error (SIGBUS)"},
                                                {SIGFPE, "an arithmetic exception (SIGFPE)"},
                                                {SIGABRT, "an abort (SIGABRT)"},
                                                {SIGTRAP, "a trap (SIGTRAP)"},
                                                {SIGKILL, "SIGKILL"},
                                                {SIGTERM, "SIGTERM"}};
  if (timed_out) return "hung";
  if (signal == 0) return "exited with status " + std::to_string(code);
  return "died of " + (names.contains(signal) ? names.at(signal) : "signal " + std::to_string(signal));
}

Process::Process(const Command& command) {
  throw_if_interrupted();
  const fs::path program = find_program(command.argv.at(0));
  if (program.empty())
    throw Unverified("cannot run " + command.argv[0] + ": no such program, or not executable");
  Strings arguments = command.argv;
  if (contains(arguments[0], "/")) arguments[0] = program;
  Strings variables = merged_environment(command.environment);
  const auto argv = pointers_to(arguments);
  const auto envp = pointers_to(variables);

  const std::lock_guard lock(spawn_mutex);
  Pipe output;
  Pipe events;
  Pipe commands(true);
  Pipe failure;
  const Descriptor held = command.held_lock >= 0 ? moved_high(dup(command.held_lock)) : Descriptor();
  const Descriptor nothing = moved_high(open("/dev/null", O_RDONLY | O_CLOEXEC));
  id_ = fork();
  if (id_ < 0) throw_system_error("start", program);
  if (id_ == 0) {
    setpgid(0, 0);
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, command.ends_its_children ? SIGTERM : SIGKILL);
#endif
    for (const int signal : {SIGPIPE, SIGXFSZ, SIGQUIT}) std::signal(signal, SIG_DFL);
    dup2(nothing.get(), STDIN_FILENO);
    dup2(output.theirs.get(), STDOUT_FILENO);
    dup2(output.theirs.get(), STDERR_FILENO);
    if (command.channels) {
      dup2(events.theirs.get(), channel::kEvents);
      dup2(commands.theirs.get(), channel::kCommands);
    }
    if (held) dup2(held.get(), kLockInChild);
    if (command.folder.empty() || chdir(command.folder.c_str()) == 0)
      execve(program.c_str(), argv.data(), envp.data());
    const int cause = errno;
    _exit(write(failure.theirs.get(), &cause, sizeof cause) < 0 ? 126 : 127);
  }
  failure.theirs = Descriptor();
  if (int cause = 0; read(failure.ours.get(), &cause, sizeof cause) > 0) {
    finish();
    errno = cause;
    throw_system_error("run", program);
  }
  output_ = std::move(output.ours);
  events_ = std::move(events.ours);
  commands_ = std::move(commands.ours);
  for (const auto* end : {&output_, &events_, &commands_}) fcntl(end->get(), F_SETFL, O_NONBLOCK);
}

Process::~Process() { finish(); }

bool Process::has_ended() const {
  siginfo_t info{};
  // Not reaped yet, so that its id still names its group.
  return exit_ || waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

bool Process::pump(const Sink& on_output, const Sink& on_events) {
  throw_if_interrupted();
  flush_commands();
  const Sink keep_tail = [&](std::string_view bytes) {
    tail_ += bytes;
    if (tail_.size() > 2 * kTailSize) tail_.erase(0, tail_.size() - kTailSize);
    if (on_output) on_output(bytes);
  };
  if (has_ended()) {
    finish();
    // Bounded, in case a descendant that left the group writes on.
    for (int round = 0; round < 64; ++round) {
      const bool more_output = deliver(output_, keep_tail);
      if (!deliver(events_, on_events) && !more_output) break;
    }
    return false;
  }
  std::array<pollfd, 2> sources{{{output_.get(), POLLIN, 0}, {events_.get(), POLLIN, 0}}};
  poll(sources.data(), sources.size(), output_ && unsent_.empty() ? 25 : 1);
  deliver(output_, keep_tail);
  deliver(events_, on_events);
  return true;
}

void Process::send(std::string_view commands) {
  unsent_ += commands;
  flush_commands();
}

void Process::end_commands() {
  commands_ended_ = true;
  flush_commands();
}

void Process::flush_commands() {
  if (!unsent_.empty()) {
    const auto sent = ::send(commands_.get(), unsent_.data(), unsent_.size(), MSG_NOSIGNAL);
    if (sent > 0) unsent_.erase(0, sent);
  }
  if (unsent_.empty() && commands_ended_) commands_ = Descriptor();
}

void Process::signal_group(int number) const {
  if (!exit_) kill(-id_, number);
}

Exit Process::finish() {
  if (exit_) return *exit_;
  // Ninja gives each compiler a group of its own, and passes on only a signal that it can catch.
  if (!has_ended()) {
    kill(-id_, SIGTERM);
    kill(-id_, SIGCONT);
    for (const auto deadline = after(1); !has_ended() && Clock::now() < deadline;) poll(nullptr, 0, 1);
  }
  kill(-id_, SIGKILL);
  kill(id_, SIGKILL);
  int status = 0;
  while (waitpid(id_, &status, 0) < 0 && errno == EINTR) {
  }
  exit_ = WIFSIGNALED(status) ? Exit{.signal = WTERMSIG(status)} : Exit{.code = WEXITSTATUS(status)};
  return *exit_;
}

Outcome run_to_end(const Command& command, double timeout, const Sink& on_output) {
  Process process(command);
  const auto deadline = after(timeout);
  while (process.pump(on_output, {})) {
    if (Clock::now() > deadline) return {{.timed_out = true}, process.tail()};
  }
  return {process.finish(), process.tail()};
}

void require_spare_processes() {
  constexpr std::size_t kSpare = 16;
  std::mutex gate;
  std::vector<std::thread> trial;  // threads count against the same limits
  gate.lock();
  try {
    while (trial.size() < kSpare) trial.emplace_back([&] { const std::lock_guard passed(gate); });
  } catch (const std::system_error&) {
    // Counted below.
  }
  gate.unlock();
  for (auto& thread : trial) thread.join();
  if (trial.size() < kSpare)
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
