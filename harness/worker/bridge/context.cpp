#include <ATen/CPUGeneratorImpl.h>
#include <ATen/Config.h>
#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <ATen/TensorIterator.h>
#include <ATen/Version.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/csrc/api/include/torch/version.h>

#include <cctype>

#include "harness/worker/bridge/values.h"

namespace vt::libtorch {
namespace {

std::string engine_name(at::QEngine engine) {
  std::string name = c10::toString(engine);
  for (char& letter : name) letter = static_cast<char>(std::tolower(letter));
  return name;
}

}  // namespace

void seed(std::uint64_t value) {
  recorder::note_setting(recording::kSeed, std::to_string(value));
  at::Generator generator = at::detail::getDefaultCPUGenerator();
  generator.set_current_seed(value);
}

std::string config() { return at::show_config(); }

std::string header_version() {
  return std::to_string(TORCH_VERSION_MAJOR) + '.' + std::to_string(TORCH_VERSION_MINOR) + '.' +
         std::to_string(TORCH_VERSION_PATCH);
}

std::string parallel_backend() { return AT_PARALLEL_OPENMP ? "openmp" : "native"; }
bool has_lapack() { return at::hasLAPACK(); }
bool has_mkl() { return at::hasMKL(); }
bool has_onednn() { return at::hasMKLDNN(); }
bool has_openmp() { return at::hasOpenMP(); }

bool device_is_built(const std::string& device) {
  const auto key = device == "cuda" ? c10::DispatchKey::CUDA : c10::DispatchKey::MPS;
  return c10::Dispatcher::singleton()
      .findSchemaOrThrow("aten::empty", "memory_format")
      .hasKernelForDispatchKey(key);
}

bool device_is_present(const std::string& device) { return device == "cuda" ? at::hasCUDA() : at::hasMPS(); }

int thread_count() { return at::get_num_threads(); }
void set_thread_count(int count) {
  recorder::note_setting(recording::kThreads, std::to_string(count));
  at::set_num_threads(count);
}
int thread_id() { return at::get_thread_num(); }
bool in_parallel_region() { return at::in_parallel_region(); }

void for_each_slice(std::int64_t size, const std::function<void(std::int64_t, std::int64_t)>& body) {
  const Tensor bytes = allocate({size}, DType::UInt8);
  const char* start = static_cast<const char*>(bytes.data());
  note_activity("libtorch's parallel loop");
  recorder::note_opaque("libtorch's parallel loop");
  const auto loop = [&](char** data, const std::int64_t* /*strides*/, std::int64_t length,
                        std::int64_t /*rows*/) { body(data[0] - start, data[0] - start + length); };
  bridge::translating_errors([&] {
    auto iterator =
        at::TensorIteratorConfig().add_output(bridge::aten(bytes)).add_input(bridge::aten(bytes)).build();
    iterator.for_each(at::TensorIteratorBase::loop2d_t(loop), 1);
  });
  recorder::end();
}

std::vector<std::string> quantised_engines() {
  std::vector<std::string> names;
  for (const auto engine : at::globalContext().supportedQEngines()) {
    if (engine != at::QEngine::NoQEngine) names.push_back(engine_name(engine));
  }
  return names;
}

void use_quantised_engine(const std::string& name) {
  recorder::note_setting(recording::kEngine, name);
  for (const auto engine : at::globalContext().supportedQEngines()) {
    if (engine_name(engine) == name) at::globalContext().setQEngine(engine);
  }
}

}  // namespace vt::libtorch
