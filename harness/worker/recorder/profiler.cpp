#include "harness/worker/recorder/profiler.h"

#include <cstdlib>
#include <thread>
#include <utility>
#include "harness/protocol/channel.h"
#include "harness/protocol/event.h"
#include "harness/worker/system/libraries.h"
#include "harness/worker/system/sampler.h"

namespace vt::profiler {
namespace {

struct Pass {
  std::thread::id thread = std::this_thread::get_id();
  int calls = 0;
  double seconds_each = 0;  // 0 while they are only counted
  SampleCounts counts{};
};

Pass* running_pass = nullptr;
bool has_sent_profile = false;

void run_pass(Pass& pass, const std::function<void()>& action) {
  running_pass = &pass;
  try {
    action();
  } catch (...) {  // NOLINT(bugprone-empty-catch): a failing check ends by throwing
  }
  running_pass = nullptr;
}

}  // namespace

bool is_on() { return std::getenv(channel::kProfileVariable) != nullptr; }

void profile(const char* role, const std::function<void()>& action) {
  const char* milliseconds = std::getenv(channel::kProfileVariable);
  Pass pass;
  run_pass(pass, action);
  if (milliseconds == nullptr || pass.calls == 0) return;
  pass.seconds_each = static_cast<double>(std::strtol(milliseconds, nullptr, 10)) / 1000 / pass.calls;
  run_pass(pass, action);
  for (const auto& [library, counts] : pass.counts) {
    std::string samples;
    for (const auto& [address, count] : counts)
      samples += std::to_string(address) + ' ' + std::to_string(count) + ' ';
    Event("profile").add("role", role).add("library", library).add("samples", samples).send();
  }
  has_sent_profile = true;
}

bool has_just_profiled() { return std::exchange(has_sent_profile, false); }

// Each call gets the same time, however short it is.
void run_call(const std::function<void()>& call) {
  if (running_pass == nullptr || running_pass->thread != std::this_thread::get_id()) return call();
  if (running_pass->seconds_each > 0) return sample(call, running_pass->seconds_each, running_pass->counts);
  ++running_pass->calls;
  call();
}

// As torch.backends.mkldnn.enabled = False does.
bool leave_out_onednn() {
  if (std::getenv(channel::kWithoutOneDnnVariable) == nullptr) return true;
  const auto context = reinterpret_cast<void* (*)()>(find_symbol("_ZN2at13globalContextEv"));
  const auto enable =
      reinterpret_cast<void (*)(void*, bool)>(find_symbol("_ZN2at7Context20setUserEnabledMkldnnEb"));
  if (context == nullptr || enable == nullptr) return false;
  enable(context(), false);
  return true;
}

}  // namespace vt::profiler
