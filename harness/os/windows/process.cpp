#include "harness/os/process.h"

#include <array>

#include "harness/os/interrupt.h"
#include "harness/os/log.h"
#include "harness/os/machine.h"
#include "harness/os/windows/handle.h"
#include "harness/protocol/channel.h"

namespace vt {
namespace {

constexpr std::size_t kTailSize = 65536;

struct Pipe {
  enum class Flow { ToChild, FromChild };
  explicit Pipe(Flow flow) {
    constexpr DWORD kRoom = 1U << 20U;
    HANDLE reader = nullptr;
    HANDLE writer = nullptr;
    if (CreatePipe(&reader, &writer, nullptr, kRoom) == 0) throw_system_error("create", "a pipe");
    ours.reset(flow == Flow::ToChild ? writer : reader);
    theirs.reset(flow == Flow::ToChild ? reader : writer);
    SetHandleInformation(theirs.get(), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  }
  Handle ours;
  Handle theirs;
};

// As a C program splits its command line: backslashes count double before a quote.
std::wstring command_line_of(const Strings& words) {
  std::string line;
  for (const auto& word : words) {
    line += line.empty() ? "\"" : " \"";
    std::size_t backslashes = 0;
    for (const char letter : word) {
      if (letter == '"') line.append(backslashes + 1, '\\');
      backslashes = letter == '\\' ? backslashes + 1 : 0;
      line += letter;
    }
    line.append(backslashes, '\\') += '"';
  }
  return widened(line);
}

std::wstring environment_block(const Environment& changes) {
  StringMap variables;
  for (const auto& name : environment_names()) variables[name] = environment_variable(name);
  for (const auto& [name, value] : changes) {
    variables.erase(upper(name));
    if (value) variables[upper(name)] = *value;
  }
  std::wstring block;
  for (const auto& [name, value] : variables) block += widened(name + '=' + value) + L'\0';
  return block + L'\0';
}

// Every process in it ends when its last handle is closed, even if this program is killed.
Handle new_job() {
  Handle job(CreateJobObjectW(nullptr, nullptr));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
  if (!job ||
      SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits) == 0)
    throw_system_error("create", "a job object");
  return job;
}

// The child inherits these three and no others, which another thread may have made for its own child.
PROCESS_INFORMATION start_in_job(const fs::path& program, const Command& command, HANDLE job,
                                 std::array<HANDLE, 3> streams) {
  STARTUPINFOEXW start{};
  start.StartupInfo = {.cb = sizeof start,
                       .dwFlags = STARTF_USESTDHANDLES,
                       .hStdInput = streams[0],
                       .hStdOutput = streams[1],
                       .hStdError = streams[2]};
  SIZE_T size = 0;
  InitializeProcThreadAttributeList(nullptr, 2, 0, &size);
  std::vector<char> attributes(size);
  start.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data());
  InitializeProcThreadAttributeList(start.lpAttributeList, 2, 0, &size);
  const std::size_t distinct = streams[1] == streams[2] ? 2 : 3;
  UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, streams.data(),
                            distinct * sizeof(HANDLE), nullptr, nullptr);
  UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_JOB_LIST, &job, sizeof job,
                            nullptr, nullptr);
  Strings words = command.argv;
  words[0] = narrowed(program.native());
  Environment changes = command.environment;
  changes[channel::kSupervisedVariable] = command.channels ? std::optional("1") : std::nullopt;
  // In a group of its own, it does not get the console's Ctrl-C.
  constexpr DWORD kFlags =
      CREATE_NEW_PROCESS_GROUP | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT;
  PROCESS_INFORMATION child{};
  if (CreateProcessW(program.c_str(), command_line_of(words).data(), nullptr, nullptr, TRUE, kFlags,
                     environment_block(changes).data(),
                     command.folder.empty() ? nullptr : command.folder.c_str(), &start.StartupInfo,
                     &child) == 0)
    throw_system_error("run", program);
  DeleteProcThreadAttributeList(start.lpAttributeList);
  return child;
}

// False when nothing was waiting.
bool deliver(const Handle& source, const Sink& sink) {
  std::array<char, 65536> buffer;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  DWORD count = 0;
  if (PeekNamedPipe(source.get(), nullptr, 0, nullptr, &count, nullptr) == 0 || count == 0 ||
      ReadFile(source.get(), buffer.data(), std::min<DWORD>(count, buffer.size()), &count, nullptr) == 0)
    return false;
  if (sink) sink({buffer.data(), count});
  return true;
}

void call_on_process(const char* function, HANDLE process) {
  void* address = reinterpret_cast<void*>(GetProcAddress(GetModuleHandleW(L"ntdll.dll"), function));
  reinterpret_cast<LONG (*)(HANDLE)>(address)(process);
}

}  // namespace

struct Process::State {
  void write(std::string_view bytes) const {
    DWORD count = 0;
    if (commands) WriteFile(commands.get(), bytes.data(), bytes.size(), &count, nullptr);
  }

  Handle job = new_job();
  Handle process;
  Handle output;
  Handle events;
  Handle commands;
  bool is_paused = false;
  std::string tail;
  std::optional<Exit> exit;
};

Process::Process(const Command& command) : state_(std::make_unique<State>()) {
  throw_if_interrupted();
  const fs::path program = find_program(command.argv.at(0));
  if (program.empty())
    throw Unverified("cannot run " + command.argv[0] + ": no such program, or not an .exe");
  log_debug("running " + command.as_text());
  Pipe output(Pipe::Flow::FromChild);
  Pipe events(Pipe::Flow::FromChild);
  Pipe commands(Pipe::Flow::ToChild);
  const PROCESS_INFORMATION child = start_in_job(
      program, command, state_->job.get(),
      {commands.theirs.get(), (command.channels ? events : output).theirs.get(), output.theirs.get()});
  state_->process.reset(child.hProcess);
  CloseHandle(child.hThread);
  state_->output = std::move(output.ours);
  state_->events = std::move(events.ours);
  if (command.channels) state_->commands = std::move(commands.ours);
}

void replace_this_process(const Command& command) {
  throw Unverified("cannot become " + command.argv.at(0) + " on Windows");
}

int run_in_foreground(const Command& command) {
  const fs::path program = find_program(command.argv.at(0));
  if (program.empty())
    throw Unverified("cannot run " + command.argv[0] + ": no such program, or not an .exe");
  STARTUPINFOW start{.cb = sizeof start,
                     .dwFlags = STARTF_USESTDHANDLES,
                     .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
                     .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
                     .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
  PROCESS_INFORMATION child{};
  if (CreateProcessW(program.c_str(), command_line_of(command.argv).data(), nullptr, nullptr, TRUE,
                     CREATE_UNICODE_ENVIRONMENT, environment_block(command.environment).data(), nullptr,
                     &start, &child) == 0)
    throw_system_error("run", program);
  const Handle process(child.hProcess);
  CloseHandle(child.hThread);
  SetConsoleCtrlHandler(nullptr, TRUE);  // the child gets Ctrl-C from the console
  WaitForSingleObject(process.get(), INFINITE);
  DWORD status = 0;
  GetExitCodeProcess(process.get(), &status);
  return static_cast<int>(status);
}

Process::~Process() { finish(); }

bool Process::pump(const Sink& on_output, const Sink& on_events) {
  throw_if_interrupted();
  const Sink keep_tail = [&](std::string_view bytes) {
    state_->tail += bytes;
    if (state_->tail.size() > 2 * kTailSize) state_->tail.erase(0, state_->tail.size() - kTailSize);
    if (on_output) on_output(bytes);
  };
  const auto deliver_both = [&] {
    const bool had_output = deliver(state_->output, keep_tail);
    return deliver(state_->events, on_events) || had_output;
  };
  // Such pipes cannot be waited for, so they are asked after a short wait for the process.
  constexpr DWORD kMilliseconds = 5;
  if (WaitForSingleObject(state_->process.get(), deliver_both() ? 0 : kMilliseconds) == WAIT_TIMEOUT)
    return true;
  finish();
  for (int round = 0; round < 64 && deliver_both(); ++round) {
  }
  return false;
}

void Process::send(std::string_view commands) { state_->write(commands); }
void Process::end_commands() { state_->write({&channel::kEndOfCommands, 1}); }
void Process::ask_where_it_is() const { state_->write({&channel::kWhereAreYou, 1}); }
const std::string& Process::tail() const { return state_->tail; }

void Process::pause() const {
  if (!std::exchange(state_->is_paused, true)) call_on_process("NtSuspendProcess", state_->process.get());
}

void Process::resume() const {
  if (std::exchange(state_->is_paused, false)) call_on_process("NtResumeProcess", state_->process.get());
}

Exit Process::finish() {
  if (state_->exit) return *state_->exit;
  const bool was_running = WaitForSingleObject(state_->process.get(), 0) == WAIT_TIMEOUT;
  TerminateJobObject(state_->job.get(), 1);
  if (was_running) TerminateProcess(state_->process.get(), 1);
  WaitForSingleObject(state_->process.get(), INFINITE);
  DWORD status = 0;
  GetExitCodeProcess(state_->process.get(), &status);
  state_->exit = exit_of_windows_status(status);
  return *state_->exit;
}

}  // namespace vt
