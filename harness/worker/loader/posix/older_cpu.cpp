#include "harness/worker/loader/posix/older_cpu.h"

#if defined(__linux__) && defined(__x86_64__)

#include <cpuid.h>
#include <dlfcn.h>
#include <sys/ucontext.h>

#include <csignal>
#include <cstdlib>
#include <cstring>

#include "harness/protocol/channel.h"
#include "harness/protocol/cpuid_trap.h"

namespace vt {
namespace {

struct CpuidAnswer {
  unsigned eax, ebx, ecx, edx;
};

bool is_trapping = false;
bool hides_avx = false;
// What the rest of the process believes to be installed for SIGSEGV.
struct sigaction usual_action {};

// Later than Haswell: AVX-512 and AVX10, AMX, GFNI, VAES, and the VNNI and bfloat16 of AVX.
void hide_all_after_avx2(unsigned leaf, unsigned subleaf, CpuidAnswer& answer) {
  if (leaf != 7 || subleaf > 1) return;
  answer = subleaf == 1 ? CpuidAnswer{}
                        : CpuidAnswer{answer.eax, answer.ebx & ~0xdc230000U, answer.ecx & ~0x5f42U,
                                      answer.edx & ~0x3c0010cU};
}

void hide_all_after_sse4(unsigned leaf, unsigned subleaf, CpuidAnswer& answer) {
  if (leaf == 1) answer.ecx &= ~unsigned{bit_AVX | bit_F16C | bit_FMA};
  if (leaf == 7 && subleaf == 0) answer.ebx &= ~unsigned{bit_AVX2 | bit_BMI | bit_BMI2};
  if (leaf == 0x80000001U) answer.ecx &= ~unsigned{bit_FMA4 | bit_XOP};
}

int real_sigaction(int signal, const struct sigaction* action, struct sigaction* before) {
  static void* function = nullptr;
  if (function == nullptr) function = dlsym(RTLD_NEXT, "sigaction");
  return reinterpret_cast<decltype(&real_sigaction)>(function)(signal, action, before);
}

void answer_cpuid(int /*signal*/, siginfo_t* info, void* context) {
  greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  const auto* code =
      reinterpret_cast<const unsigned char*>(registers[REG_RIP]);  // NOLINT(performance-no-int-to-ptr)
  // The kernel also sends that for a jump to an address that cannot exist, which cannot be read.
  const bool is_readable = info->si_code == SI_KERNEL && registers[REG_RIP] >> 47 == 0;
  if (!is_readable || code[0] != 0x0f || code[1] != 0xa2) {
    // A real fault, which happens again when this returns.
    real_sigaction(SIGSEGV, &usual_action, nullptr);
    is_trapping = false;
    set_cpuid_trap(false);
    if (info->si_code <= 0) raise(SIGSEGV);
    return;
  }
  const auto leaf = static_cast<unsigned>(registers[REG_RAX]);
  const auto subleaf = static_cast<unsigned>(registers[REG_RCX]);
  CpuidAnswer answer{};
  set_cpuid_trap(false);
  __cpuid_count(leaf, subleaf, answer.eax, answer.ebx, answer.ecx, answer.edx);
  set_cpuid_trap(true);
  hide_all_after_avx2(leaf, subleaf, answer);
  if (hides_avx) hide_all_after_sse4(leaf, subleaf, answer);
  registers[REG_RAX] = answer.eax;
  registers[REG_RBX] = answer.ebx;
  registers[REG_RCX] = answer.ecx;
  registers[REG_RDX] = answer.edx;
  registers[REG_RIP] += 2;
}

}  // namespace

void pass_for_older_cpu() {
  const char* level = std::getenv(channel::kOlderCpuVariable);
  if (level == nullptr || std::getenv(channel::kTrapCpuidVariable) == nullptr) return;
  hides_avx = std::strcmp(level, "default") == 0;
  struct sigaction action {};
  action.sa_sigaction = answer_cpuid;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  real_sigaction(SIGSEGV, &action, &usual_action);
  is_trapping = true;
  set_cpuid_trap(true);
}

}  // namespace vt

// Some libraries install a handler for crashes as they load, and it would take the next CPUID for one. These
// two come before the C library's, and keep it for a real crash.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] int sigaction(int signal, const struct sigaction* action,
                                                        struct sigaction* before) noexcept {
  if (!vt::is_trapping || signal != SIGSEGV) return vt::real_sigaction(signal, action, before);
  const struct sigaction usual = vt::usual_action;
  if (action != nullptr) vt::usual_action = *action;
  if (before != nullptr) *before = usual;
  return 0;
}

extern "C" [[gnu::visibility("default")]] sighandler_t signal(int signal, sighandler_t handler) noexcept {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  struct sigaction before {};
  return sigaction(signal, &action, &before) == 0 ? before.sa_handler : SIG_ERR;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

#else

void vt::pass_for_older_cpu() {}

#endif
