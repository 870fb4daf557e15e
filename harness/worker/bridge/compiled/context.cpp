#include <ATen/CPUGeneratorImpl.h>
#include <ATen/Config.h>
#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <ATen/TensorIterator.h>
#include <ATen/Version.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/csrc/api/include/torch/version.h>

#include <cctype>

#include "harness/worker/bridge/compiled/values.h"

namespace vt::bridge::compiled {
namespace {

std::string engine_name(at::QEngine engine) {
  std::string name = c10::toString(engine);
  for (char& letter : name) letter = static_cast<char>(std::tolower(letter));
  return name;
}

bool is_cuda(const char* device) { return std::string(device) == "cuda"; }

class AtenContext final : public Context {
  const char* config() override { return texts_.keep(at::show_config()); }

  const char* version() override {
    return C10_STRINGIZE(TORCH_VERSION_MAJOR) "." C10_STRINGIZE(TORCH_VERSION_MINOR) "." C10_STRINGIZE(
        TORCH_VERSION_PATCH);
  }

  bool has(Part part) override {
    switch (part) {
      case Part::Lapack: return at::hasLAPACK();
      case Part::Mkl: return at::hasMKL();
      case Part::OneDnn: return at::hasMKLDNN();
      case Part::OpenMp: return at::hasOpenMP();
      case Part::OpenMpBackend: return AT_PARALLEL_OPENMP;
    }
    return false;
  }

  bool device_is_built(const char* device) override {
    return c10::Dispatcher::singleton()
        .findSchemaOrThrow("aten::empty", "memory_format")
        .hasKernelForDispatchKey(is_cuda(device) ? c10::DispatchKey::CUDA : c10::DispatchKey::MPS);
  }

  bool device_is_present(const char* device) override {
    return is_cuda(device) ? at::hasCUDA() : at::hasMPS();
  }

  void seed(std::uint64_t value) override {
    at::Generator generator = at::detail::getDefaultCPUGenerator();
    generator.set_current_seed(value);
  }

  int thread_count() override { return at::get_num_threads(); }
  void set_thread_count(int count) override { at::set_num_threads(count); }
  int thread_id() override { return at::get_thread_num(); }
  bool in_parallel_region() override { return at::in_parallel_region(); }

  void for_each_slice(const Value* bytes, SliceBody body, void* context) override {
    const char* start = static_cast<const char*>(aten(bytes).data_ptr());
    const auto loop = [&](char** data, const std::int64_t* /*strides*/, std::int64_t length,
                          std::int64_t /*rows*/) {
      body(context, data[0] - start, data[0] - start + length);
    };
    auto iterator = at::TensorIteratorConfig().add_output(aten(bytes)).add_input(aten(bytes)).build();
    iterator.for_each(at::TensorIteratorBase::loop2d_t(loop), 1);
  }

  Span<const char*> quantised_engines() override {
    std::vector<std::string> names;
    for (const auto engine : at::globalContext().supportedQEngines()) {
      if (engine != at::QEngine::NoQEngine) names.push_back(engine_name(engine));
    }
    return engines_.keep_only(std::move(names));
  }

  void use_quantised_engine(const char* name) override {
    for (const auto engine : at::globalContext().supportedQEngines()) {
      if (engine_name(engine) == name) at::globalContext().setQEngine(engine);
    }
  }

  Texts texts_;
  Texts engines_;
};

}  // namespace

Context* context() { return new AtenContext; }

}  // namespace vt::bridge::compiled
