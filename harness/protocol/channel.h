#pragma once

// What the supervisor, the loader and the checks module agree on. Libraries print to standard
// output, so the conversation has descriptors of its own.

#include <cstddef>
#include <cstring>

namespace vt::channel {

inline constexpr int kEvents = 3;    // worker to supervisor: one JSON object a line
inline constexpr int kCommands = 4;  // supervisor to worker: one check id a line, then end of file

inline constexpr std::size_t kLongestMessage = 2000;

// A Windows worker has them on its standard output and input instead. Its input stays open, and these two
// bytes stand for the end of the commands and for the signal that asks a hung worker where it is.
inline constexpr char kEndOfCommands = '\x04';
inline constexpr char kWhereAreYou = '\x05';
// Under a supervisor on Linux: the drive on which Wine shows that system's files.
inline constexpr const char* kHostDriveVariable = "VERIFY_TORCH_HOST_DRIVE";
// A load error that goes on with a DLL's name.
inline constexpr const char* kWinesOwnRuntime = "Wine uses its own ";

// The module keeps the operator call in progress in a buffer that the crash handler can read.
inline constexpr std::size_t kActivitySize = 256;
inline constexpr const char* kEntryPoint = "verify_torch_worker_main";
inline constexpr const char* kOnlyLoadFlag = "--only-load";
inline constexpr const char* kAllLoaded = "(all loaded)";  // announced in place of a file
// `arguments` are the process's, and end with a null pointer.
using EntryPoint = int (*)(char* activity, char** arguments);

// Without this variable, the worker runs by itself as a GoogleTest program.
inline constexpr const char* kSupervisedVariable = "VERIFY_TORCH_SUPERVISED";
inline constexpr const char* kSeedVariable = "VERIFY_TORCH_SEED";
// What the build's files say its version is. The library's own number may be one that its builder chose.
inline constexpr const char* kVersionVariable = "VERIFY_TORCH_STATED_VERSION";
// GoogleTest starts the worker again for a thread-safe death test. This variable holds the command
// for that, with any emulator.
inline constexpr const char* kCommandVariable = "VERIFY_TORCH_WORKER_COMMAND";
inline constexpr char kCommandSeparator = '\x1f';
inline bool is_death_test_child(char** arguments) {
  for (; *arguments != nullptr; ++arguments) {
    if (std::strstr(*arguments, "--gtest_internal_run_death_test") == *arguments) return true;
  }
  return false;
}
// Set in a worker that runs the user's checks, and none of ours.
inline constexpr const char* kOwnChecksVariable = "VERIFY_TORCH_OWN_CHECKS";

// A file with two lines for each case of the user's: its FILE:LINE, and the case as a row.
inline constexpr const char* kCasesVariable = "VERIFY_TORCH_CASES";
// With 1, 2 and so on after it: the libraries that have the user's own operators.
inline constexpr const char* kOperatorLibraryVariable = "VERIFY_TORCH_OPERATOR_LIBRARY_";

// Folders with a file of results for each operator. An `ops` check saves its own into the first, and
// compares its own with those in the second, whose origin the third variable describes.
inline constexpr const char* kSaveResultsVariable = "VERIFY_TORCH_SAVE_RESULTS";
inline constexpr const char* kTrustedResultsVariable = "VERIFY_TORCH_TRUSTED_RESULTS";
inline constexpr const char* kTrustedNameVariable = "VERIFY_TORCH_TRUSTED_NAME";
// Where they come from another build: a sentence about that one.
inline constexpr const char* kOtherBuildVariable = "VERIFY_TORCH_OTHER_BUILD";

// Set under an emulator, where the cases of real sizes would take too long.
inline constexpr const char* kOnlySmallCasesVariable = "VERIFY_TORCH_ONLY_SMALL_CASES";
// Set unless the user chose a timeout: the worker may then ask for a shorter one for a single call.
inline constexpr const char* kMayShortenTimeoutVariable = "VERIFY_TORCH_MAY_SHORTEN_TIMEOUT";
// On x86-64, the best dispatch level of the host.
inline constexpr const char* kBestLevelVariable = "VERIFY_TORCH_BEST_LEVEL";
// The dispatch level of a worker that stands for an older CPU than the host's.
inline constexpr const char* kOlderCpuVariable = "VERIFY_TORCH_OLDER_CPU";
// With this, the loader makes CPUID deny all instructions beyond that level. Without it, each library has
// been given a variable.
inline constexpr const char* kTrapCpuidVariable = "VERIFY_TORCH_TRAP_CPUID";

// For --locate. With the first, a check that fails samples its calls for so many milliseconds. The others
// each take away one suspect.
inline constexpr const char* kProfileVariable = "VERIFY_TORCH_PROFILE";
inline constexpr const char* kWithoutOneDnnVariable = "VERIFY_TORCH_WITHOUT_ONEDNN";
inline constexpr const char* kOneThreadVariable = "VERIFY_TORCH_ONE_THREAD";

// How the timer is to measure a kernel.
inline constexpr const char* kByTheClock = "clock";
inline constexpr const char* kInHardware = "hardware";
inline constexpr const char* kInCallgrind = "callgrind";

// The timer links Google Benchmark, whose C++ ABI may not be the build's. So it reaches the
// module's kernels through plain C types alone.
struct PreparedKernel {
  void (*step)() = nullptr;
  double flops = 0;
  double bytes = 0;
  double (*timed_step)() = nullptr;  // the same step, where it gives its own time in seconds
};
using PrepareKernel = PreparedKernel (*)(const char* id, int threads);
inline constexpr const char* kKernelsEntryPoint = "verify_torch_kernels";
using KernelsEntryPoint = PrepareKernel (*)(char* activity);

// Writes a byte as it must stand inside a JSON string, and returns the length (six at most).
// It allocates nothing, so that a signal handler can use it.
inline std::size_t escape(char byte, char* out) {
  const auto code = static_cast<unsigned char>(byte);
  if (code >= 0x20 && byte != '"' && byte != '\\') {
    out[0] = byte;
    return 1;
  }
  const char* digits = "0123456789abcdef";
  out[0] = '\\';
  out[1] = 'u';
  out[2] = '0';
  out[3] = '0';
  out[4] = digits[code >> 4U];
  out[5] = digits[code & 15U];
  return 6;
}

}  // namespace vt::channel
