#include "harness/os/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <array>
#include <csignal>
#include <mutex>

#include "harness/os/interrupt.h"
#include "harness/os/log.h"
#include "harness/os/machine.h"
#include "harness/os/posix/descriptor.h"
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
  enum class Flow { FromChild, ToChild };
  explicit Pipe(Flow flow = Flow::FromChild) {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) throw_system_error("create", "a pipe");
    ours = moved_high(ends[flow == Flow::ToChild ? 1 : 0]);
    theirs = moved_high(ends[flow == Flow::ToChild ? 0 : 1]);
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

Exit exit_of(int status) {
  static const std::map<int, Ending> faults{{SIGILL, Ending::IllegalInstruction},
                                            {SIGSEGV, Ending::SegmentationFault},
                                            {SIGBUS, Ending::BusError},
                                            {SIGFPE, Ending::ArithmeticError},
                                            {SIGABRT, Ending::Abort},
                                            {SIGTRAP, Ending::Trap}};
  static const std::map<int, std::string> kills{{SIGKILL, "SIGKILL"},
                                                {SIGTERM, "SIGTERM"},
                                                {SIGINT, "SIGINT"},
                                                {SIGHUP, "SIGHUP"},
                                                {SIGXCPU, "SIGXCPU"}};
  if (!WIFSIGNALED(status)) return {.code = WEXITSTATUS(status)};
  const int signal = WTERMSIG(status);
  if (faults.contains(signal)) return {faults.at(signal)};
  if (kills.contains(signal)) return {.ending = Ending::Killed, .name = kills.at(signal)};
  return {.ending = Ending::Other, .name = "signal " + std::to_string(signal)};
}

}  // namespace

struct Process::State {
  [[nodiscard]] bool has_ended() const;
  void flush_commands();
  void signal_group(int number) const;

  pid_t id = -1;
  Descriptor output;
  Descriptor events;
  Descriptor commands;
  std::string unsent;
  bool commands_ended = false;
  bool is_for_windows = false;
  std::string tail;
  std::optional<Exit> exit;
};

Process::Process(const Command& command) : state_(std::make_unique<State>()) {
  throw_if_interrupted();
  const fs::path program = find_program(command.argv.at(0));
  if (program.empty())
    throw Unverified("cannot run " + command.argv[0] + ": no such program, or not executable");
  Strings arguments = command.argv;
  if (contains(arguments[0], "/")) arguments[0] = program;
  log_debug("running " + command.as_text());
  Environment changes = command.environment;
  changes[channel::kSupervisedVariable] = command.channels ? std::optional("1") : std::nullopt;
  Strings variables = merged_environment(changes);
  const auto argv = pointers_to(arguments);
  const auto envp = pointers_to(variables);

  const std::lock_guard lock(spawn_mutex);
  Pipe output;
  Pipe events;
  Pipe commands(Pipe::Flow::ToChild);
  Pipe failure;
  const Descriptor held = command.held_lock != nullptr
                              ? moved_high(dup(static_cast<int>(command.held_lock->native_handle())))
                              : Descriptor();
  const Descriptor nothing = moved_high(open("/dev/null", O_RDONLY | O_CLOEXEC));
  state_->id = fork();
  if (state_->id < 0) throw_system_error("start", program);
  if (state_->id == 0) {
    setpgid(0, 0);
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, command.ends_its_children ? SIGTERM : SIGKILL);
#endif
    for (const int signal : {SIGPIPE, SIGXFSZ, SIGQUIT}) std::signal(signal, SIG_DFL);
    dup2(nothing.get(), STDIN_FILENO);
    dup2(output.theirs.get(), STDOUT_FILENO);
    dup2(output.theirs.get(), STDERR_FILENO);
    if (command.channels) {
      dup2(events.theirs.get(), command.is_for_windows ? STDOUT_FILENO : channel::kEvents);
      dup2(commands.theirs.get(), command.is_for_windows ? STDIN_FILENO : channel::kCommands);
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
  state_->is_for_windows = command.is_for_windows;
  state_->output = std::move(output.ours);
  state_->events = std::move(events.ours);
  state_->commands = std::move(commands.ours);
  for (const auto* end : {&state_->output, &state_->events, &state_->commands})
    fcntl(end->get(), F_SETFL, O_NONBLOCK);
}

void replace_this_process(const Command& command) {
  Strings arguments = command.argv;
  Strings variables = merged_environment(command.environment);
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_DFL);
  execve(find_program(arguments.at(0)).c_str(), pointers_to(arguments).data(), pointers_to(variables).data());
  throw_system_error("run", arguments[0]);
}

int run_in_foreground(const Command& command) {
  const fs::path program = find_program(command.argv.at(0));
  if (program.empty())
    throw Unverified("cannot run " + command.argv[0] + ": no such program, or not executable");
  Strings arguments = command.argv;
  Strings variables = merged_environment(command.environment);
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_DFL);
  static pid_t child = 0;
  errno = posix_spawn(&child, program.c_str(), nullptr, nullptr, pointers_to(arguments).data(),
                      pointers_to(variables).data());
  if (errno != 0) throw_system_error("run", program);
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_IGN);
  // These go to the whole process group, so the child has them already.
  for (const int signal : {SIGINT, SIGQUIT}) std::signal(signal, SIG_IGN);
  const auto pass_on = [](int signal) {
    if (child > 0) kill(child, signal);
  };
  for (const int signal : {SIGTERM, SIGHUP, SIGUSR1, SIGUSR2}) std::signal(signal, pass_on);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  child = 0;
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

Process::~Process() { finish(); }

bool Process::State::has_ended() const {
  siginfo_t info{};
  // Not reaped yet, so that its id still names its group.
  return exit || waitid(P_PID, id, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

bool Process::pump(const Sink& on_output, const Sink& on_events) {
  throw_if_interrupted();
  state_->flush_commands();
  const Sink keep_tail = [&](std::string_view bytes) {
    state_->tail += bytes;
    if (state_->tail.size() > 2 * kTailSize) state_->tail.erase(0, state_->tail.size() - kTailSize);
    if (on_output) on_output(bytes);
  };
  if (state_->has_ended()) {
    finish();
    // Bounded, in case a descendant that left the group writes on.
    for (int round = 0; round < 64; ++round) {
      const bool more_output = deliver(state_->output, keep_tail);
      if (!deliver(state_->events, on_events) && !more_output) break;
    }
    return false;
  }
  std::array<pollfd, 2> sources{{{state_->output.get(), POLLIN, 0}, {state_->events.get(), POLLIN, 0}}};
  poll(sources.data(), sources.size(), state_->output && state_->unsent.empty() ? 25 : 1);
  deliver(state_->output, keep_tail);
  deliver(state_->events, on_events);
  return true;
}

void Process::send(std::string_view commands) {
  state_->unsent += commands;
  state_->flush_commands();
}

void Process::end_commands() {
  if (state_->is_for_windows) return send({&channel::kEndOfCommands, 1});
  state_->commands_ended = true;
  state_->flush_commands();
}

void Process::State::flush_commands() {
  if (!unsent.empty()) {
    const auto sent = write(commands.get(), unsent.data(), unsent.size());
    if (sent > 0) unsent.erase(0, sent);
  }
  if (unsent.empty() && commands_ended) commands = Descriptor();
}

void Process::State::signal_group(int number) const {
  if (!exit) kill(-id, number);
}

void Process::pause() const { state_->signal_group(SIGSTOP); }
void Process::resume() const { state_->signal_group(SIGCONT); }
const std::string& Process::tail() const { return state_->tail; }

void Process::ask_where_it_is() const {
  if (!state_->is_for_windows) return state_->signal_group(SIGQUIT);
  state_->unsent += channel::kWhereAreYou;
  state_->flush_commands();
}

Exit Process::finish() {
  if (state_->exit) return *state_->exit;
  // Ninja gives each compiler a group of its own, and passes on only a signal that it can catch.
  if (!state_->has_ended()) {
    kill(-state_->id, SIGTERM);
    kill(-state_->id, SIGCONT);
    for (int milliseconds = 0; milliseconds < 1000 && !state_->has_ended(); ++milliseconds)
      poll(nullptr, 0, 1);
  }
  kill(-state_->id, SIGKILL);
  kill(state_->id, SIGKILL);
  int status = 0;
  while (waitpid(state_->id, &status, 0) < 0 && errno == EINTR) {
  }
  state_->exit = exit_of(status);
  return *state_->exit;
}

}  // namespace vt
