#pragma once

#include <sys/ucontext.h>

namespace vt {

// Of the code that a signal interrupted.
inline void* program_counter(void* raw_context) {
  const auto* context = static_cast<ucontext_t*>(raw_context);
#if defined(__APPLE__) && defined(__aarch64__)
  const auto address = context->uc_mcontext->__ss.__pc;
#elif defined(__APPLE__)
  const auto address = context->uc_mcontext->__ss.__rip;
#elif defined(__aarch64__)
  const auto address = context->uc_mcontext.pc;
#else
  const auto address = context->uc_mcontext.gregs[REG_RIP];
#endif
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace vt
