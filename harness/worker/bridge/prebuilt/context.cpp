#include <cstdlib>

#include "harness/protocol/channel.h"
#include "harness/worker/bridge/prebuilt/parts.h"
#include "harness/worker/bridge/texts.h"

namespace vt::bridge::prebuilt {
namespace {

bool is_cuda(const char* device) { return std::string_view(device) == "cuda"; }

std::string engine_name(std::uint8_t engine) {
  return engine < kEngineNames.size() ? kEngineNames.at(engine) : "number-" + std::to_string(engine);
}

class ExportedContext final : public Context {
  const char* config() override { return texts_.keep(text_of(torch.show_config())); }

  const char* version() override {
    if (!version_.empty()) return version_.c_str();
    const char* of_files = std::getenv(channel::kVersionVariable);
    const bool files_say =
        of_files != nullptr && std::string_view(of_files).find('.') != std::string_view::npos;
    const std::string stated = files_say ? of_files : line_after(config(), "TORCH_VERSION=");
    version_ = stated.substr(0, stated.find_first_not_of("0123456789."));
    if (version_.find('.') == std::string::npos)
      beyond_bridge("neither the library nor its files say its version");
    return version_.c_str();
  }

  bool has(Part part) override {
    switch (part) {
      case Part::Lapack: return torch.has_lapack();
      case Part::Mkl: return torch.has_mkl();
      case Part::OneDnn: return torch.has_mkldnn();
      case Part::OpenMp: return torch.has_openmp();
      case Part::OpenMpBackend: break;
    }
    if (backend_.empty())
      backend_ = line_after(text_of(torch.get_parallel_info()), "ATen parallel backend: ");
    if (backend_.empty()) beyond_bridge("at::get_parallel_info() names no backend");
    return backend_ == "OpenMP";
  }

  bool device_is_built(const char* device) override {
    const std::string kernels = state_of("aten::empty", "memory_format");
    return kernels.find(is_cuda(device) ? "\nCUDA: " : "\nMPS: ") != std::string::npos;
  }

  bool device_is_present(const char* device) override {
    return is_cuda(device) ? torch.cuda_device_count() > 0 : torch.mps_is_available();
  }

  void seed(std::uint64_t value) override {
    torch.set_current_seed(object_of(torch.default_cpu_generator()), value);
  }

  int thread_count() override { return torch.get_num_threads(); }
  void set_thread_count(int count) override { torch.set_num_threads(count); }
  int thread_id() override { return torch.get_thread_num(); }
  bool in_parallel_region() override { return torch.in_parallel_region(); }

  void for_each_slice(const Value* bytes, SliceBody body, void* context) override {
    loop_over(*unbox(bytes), 1, body, context);
  }

  Span<const char*> quantised_engines() override {
    std::vector<std::string> names;
    for (const auto engine : *torch.supported_engines()) {
      if (engine != 0) names.push_back(engine_name(engine));
    }
    return engines_.keep_only(std::move(names));
  }

  void use_quantised_engine(const char* name) override {
    for (const auto engine : *torch.supported_engines()) {
      if (engine_name(engine) == name) torch.set_engine(torch.global_context(), engine);
    }
  }

  Texts texts_;
  Texts engines_;
  std::string version_;
  std::string backend_;
};

}  // namespace

Context* context() {
  static Context* const only = new ExportedContext;
  return only;
}

// The iterator's destructor is not exported, so it keeps the tensor for good.
void loop_over(const IValue& bytes, std::int64_t grain_size, SliceBody body, void* context) {
  struct Loop {
    const char* start;
    SliceBody body;
    void* context;
  } loop{memory_of(bytes), body, context};
  const auto on_slice = [](void* raw, char** data, const std::int64_t* /*strides*/, std::int64_t length,
                           std::int64_t /*rows*/) {
    const Loop& own = *static_cast<Loop*>(raw);
    own.body(own.context, data[0] - own.start, data[0] - own.start + length);
  };
  // It points into itself, so it is made where it stays.
  InMemory<TensorIterator> iterator = torch.unary_iterator(&bytes, &bytes);
  torch.for_each(&iterator, {on_slice, &loop}, grain_size);
}

}  // namespace vt::bridge::prebuilt
