#include "harness/supervisor/death.h"

#include "harness/model/wording.h"
#include "harness/os/machine.h"
#include "harness/os/run.h"
#include "harness/supervisor/backtrace.h"
#include "probes/binary/symbol_names.h"

namespace vt {
namespace {

// A quarter of the usual limit. Threads get a stack of the same size, and kernels keep buffers there.
constexpr std::uint64_t kAmpleStack = std::uint64_t{2} << 20U;

std::string place_of(const CrashSite& site) {
  if (site.library.empty()) return " in generated code";
  return " in " + site.library + " at address " + site.address +
         (site.symbol.empty() ? "" : " (" + short_symbol(site.symbol) + ')');
}

std::string how_to_see_instruction(const Death& death, const Target& target) {
  if (!death.site || death.site->library.empty()) return "";
  const std::string cross = gnu_name(target.host.arch) + "-linux-gnu-";
  return " To see it: " + (target.foreign && target.host.os == Os::Linux ? cross : "") +
         "objdump -d --start-address=" + death.site->address + ' ' + shell_quote(death.site->library) +
         " | head";
}

std::string remedy_for(const Death& death, const Target& target) {
  const std::string library =
      death.site && !death.site->library.empty() ? file_name(death.site->library) : "the library";
  if (death.exit.ending == Ending::Hung) {
    return "Look for a deadlock, most often between two thread pools or OpenMP runtimes. On a very slow "
           "machine, raise --timeout.";
  }
  if (death.exit.ending == Ending::IllegalInstruction) {
    const std::string flags =
        target.host.arch == Arch::Arm64
            ? "for plain -march=armv8-a, without -mcpu=native or extensions such as +lse and +sve"
            : "without -march=native or -mavx*";
    if (target.host.os == Os::Windows) {
      return "Code in " + library +
             " uses an instruction that this CPU lacks, without asking first. Rebuild it without /arch "
             "flags of your own (USE_NATIVE_ARCH=0). Microsoft's linker keeps one copy of each inline "
             "function, so one that was compiled for AVX-512 can also get into the kernels of a lower "
             "level." +
             (target.host.emulated ? " Under --cpu, Wine reports a bad memory access in the same way, so "
                                     "look at the instruction first."
                                   : "") +
             how_to_see_instruction(death, target);
    }
    return "Code in " + library +
           " uses an instruction that this CPU lacks, without asking first. Rebuild it " + flags +
           " (USE_NATIVE_ARCH=0; DYNAMIC_ARCH=1 for OpenBLAS)." + how_to_see_instruction(death, target);
  }
  if (death.exit.ending == Ending::Exited)
    return "A library ends the process that uses it, as BLAS does on a bad argument and MKL on a missing "
           "part. Its output may say why.";
  return "Most often " + library +
         " is not the version or variant (LP64 or ILP64, C++ ABI) that the build was compiled against. "
         "Rebuild from clean against the libraries that it loads.";
}

// Also an instruction in a DLL that stands in for Windows, which the build did not bring.
bool is_wines_fault(const Death& death, const Target& target) {
  return death.exit.ending == Ending::MissingInWine ||
         (!target.host.wine.empty() && death.exit.ending == Ending::IllegalInstruction && death.site &&
          lower(death.site->library).starts_with("c:/windows/"));
}

// PyTorch's own warnings are seldom about the cause, and qemu's are about its CPU model.
std::string last_words_of(const Death& death, std::size_t line_count) {
  Strings lines = split(death.output.substr(death.earlier_bytes), "\n");
  std::erase_if(lines, [](const std::string& line) {
    return contains(line, "] Warning: ") || glob_matches("qemu-*: warning: *", line);
  });
  return last_lines(join(lines, "\n"), line_count);
}

// abort() and its like die in the system's libraries, so the spot is the first frame outside them.
std::string spot_of(const Death& death) {
  const std::string how = death.exit.describe();
  if (!death.site) {
    const std::string said = last_words_of(death, 1);
    return said.empty() ? "" : how + said;
  }
  // A hung process is caught at any point of its loop.
  if (death.exit.ending == Ending::Hung) return how + death.site->library;
  std::vector<Frame> frames{*death.site};
  frames.insert(frames.end(), death.site->backtrace.begin(), death.site->backtrace.end());
  const auto own = std::find_if(frames.begin(), frames.end(), [](const Frame& frame) {
    return !any_glob_matches({"libc.so*", "libc-*", "libpthread*", "libstdc++*", "libc++*", "libgcc_s*",
                              "libsystem_*", "ucrtbase.dll", "kernelbase.dll", "vcruntime*"},
                             lower(file_name(frame.library)));
  });
  return own == frames.end() || own->library.empty() ? "" : how + own->library + own->address;
}

Obstacle obstacle_to(const Death& death, const Target& target) {
  const Ending ending = death.exit.ending;
  const std::string last_words = last_lines(death.output, 6);
  if (ending == Ending::Killed || death.out_of_resources ||
      (death.has_looked_at_limits ? lacked_threads(last_words) : lacked_resources(last_words)))
    return Obstacle::Resources;
  if (ending == Ending::SegmentationFault && stack_limit() < kAmpleStack) return Obstacle::Stack;
  if (ending == Ending::IllegalInstruction && death.site &&
      contains(file_name(death.site->library), "blas") &&
      target.overrides.obeyed.contains("OPENBLAS_CORETYPE"))
    return Obstacle::ForcedKernel;
  return is_wines_fault(death, target) ? Obstacle::Wine : Obstacle::None;
}

}  // namespace

bool lacked_threads(const std::string& output) {
  // More than any library's pool, since the threads of the process that died are free again.
  constexpr std::size_t kAmpleThreads = 512;
  return contains(output, "Resource temporarily unavailable") &&
         (allocations_are_limited() || !can_start_threads(kAmpleThreads));
}

bool lacked_resources(const std::string& output) {
  const bool tells_of_memory =
      any_glob_matches({"*Cannot allocate memory*", "*std::bad_alloc*", "*Memory allocation still failed*",
                        "*MemoryError*", "*out of memory allocating*", "*failed to map segment*"},
                       output);
  return lacked_threads(output) || (tells_of_memory && allocations_are_limited());
}

std::string remedy_beyond_bridge(const Target& target) {
  if (target.host.os == Os::Windows)
    return "Try a newer verify-torch; --suite audit checks it without running it.";
  return "Use --bridge compiled, which needs a C++ compiler, CMake and libtorch's headers; or give a "
         "--worker that "
         "--save-worker made where they are; or try a newer verify-torch.";
}

Observation explain_death(const Death& death, Observation observation, const Occasion& when,
                          const Target& target) {
  const bool is_illegal = death.site && death.exit.ending == Ending::IllegalInstruction;
  observation.outcome = Died{death.exit.ending, is_illegal ? function_of(*death.site) : "", spot_of(death),
                             death.site ? death.site->activity : ""};
  observation.obstacle = obstacle_to(death, target);
  observation.message = death.exit.ending == Ending::Hung ? fmt::format("hung for {:.4g} s", death.waited)
                                                          : death.exit.describe();
  if (!death.account.empty()) observation.message = death.account;
  if (death.site) observation.message += place_of(*death.site);
  const bool in_an_operator = death.site && !death.site->activity.empty() && when.may_name_operator;
  observation.message += ", " + (in_an_operator ? "during " + death.site->activity : when.text);
  if (const std::string said = last_words_of(death, 3); !said.empty())
    observation.message += "\nits last output: " + said;
  if (death.site && !death.site->backtrace.empty())
    observation.message += '\n' + describe_backtrace(death.site->backtrace);
  observation.fix = remedy_for(death, target);
  return observation;
}

}  // namespace vt
