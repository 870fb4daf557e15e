#include <exception>
#include <mutex>

#include "harness/worker/bridge/connection.h"
#include "harness/worker/recorder/recorder.h"

namespace vt::libtorch {
namespace {

using bridge::Context;
using bridge::Part;

template <typename Function, typename... Arguments>
auto ask_context(Function function, Arguments... arguments) {
  return bridge::ask(bridge::connected().context, function, arguments...);
}

// An exception of this side must not pass through libtorch.
struct Slices {
  const std::function<void(std::int64_t, std::int64_t)>& body;
  std::mutex mutex{};
  std::exception_ptr error{};

  static void run(void* context, std::int64_t begin, std::int64_t end) {
    Slices& slices = *static_cast<Slices*>(context);
    try {
      slices.body(begin, end);
    } catch (...) {
      const std::lock_guard lock(slices.mutex);
      slices.error = std::current_exception();
    }
  }
};

}  // namespace

void seed(std::uint64_t value) {
  recorder::note_setting(recording::kSeed, std::to_string(value));
  ask_context(&Context::seed, value);
}

std::string config() { return ask_context(&Context::config); }
std::string version() { return ask_context(&Context::version); }
std::string parallel_backend() {
  return ask_context(&Context::has, Part::OpenMpBackend) ? "openmp" : "native";
}
bool has_lapack() { return ask_context(&Context::has, Part::Lapack); }
bool has_mkl() { return ask_context(&Context::has, Part::Mkl); }
bool has_onednn() { return ask_context(&Context::has, Part::OneDnn); }
bool has_openmp() { return ask_context(&Context::has, Part::OpenMp); }

bool device_is_built(const std::string& device) {
  return ask_context(&Context::device_is_built, device.c_str());
}

bool device_is_present(const std::string& device) {
  return ask_context(&Context::device_is_present, device.c_str());
}

int thread_count() { return ask_context(&Context::thread_count); }
int thread_id() { return ask_context(&Context::thread_id); }
bool in_parallel_region() { return ask_context(&Context::in_parallel_region); }

void set_thread_count(int count) {
  recorder::note_setting(recording::kThreads, std::to_string(count));
  ask_context(&Context::set_thread_count, count);
}

void for_each_slice(std::int64_t size, const std::function<void(std::int64_t, std::int64_t)>& body) {
  const Tensor bytes = allocate({size}, DType::UInt8);
  note_activity("libtorch's parallel loop");
  recorder::note_opaque("libtorch's parallel loop");
  Slices slices{body};
  ask_context(&Context::for_each_slice, bridge::value_of(bytes), &Slices::run, &slices);
  if (slices.error) std::rethrow_exception(slices.error);
  recorder::end();
}

std::vector<std::string> quantised_engines() {
  const auto names = ask_context(&Context::quantised_engines);
  return {names.begin(), names.end()};
}

void use_quantised_engine(const std::string& name) {
  recorder::note_setting(recording::kEngine, name);
  ask_context(&Context::use_quantised_engine, name.c_str());
}

}  // namespace vt::libtorch
