// Stands in for a GPU in a libtorch that has none. Its tensors are in host memory and the CPU's kernels
// compute them, so it tests what verify-torch makes of a device, and nothing about any real one.
//
// STAND_IN is cuda or mps. STAND_IN_OPERATORS is an extended glob of operators, of attention/flash and its
// like, and of nccl. STAND_IN_FAULT says what they do:
//   scaled    multiply their results by STAND_IN_TEXT, in the dtype STAND_IN_DTYPE if that is set
//   emptied   leave the result at the place STAND_IN_TEXT empty
//   throws    throw STAND_IN_TEXT
//   sticky    the same, and so does every later call in that process
//   full      the same, and from then on no megabyte can be allocated
//   slow      take that many seconds at first
//   abort

#include <ATen/Context.h>
#include <ATen/core/Tensor.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/native/transformers/attention.h>
#include <c10/core/impl/FakeGuardImpl.h>
#include <fnmatch.h>
#include <torch/library.h>
#include <unistd.h>

namespace {

std::string setting(const char* name, const char* otherwise = "") {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

const bool kIsMps = setting("STAND_IN") == "mps";
const c10::Device kDevice(kIsMps ? c10::kMPS : c10::kCUDA, 0);
const std::string kText = setting("STAND_IN_TEXT");
std::string lasting_fault;

std::string fault_of(const std::string& name) {
  const bool is_chosen = fnmatch(setting("STAND_IN_OPERATORS").c_str(), name.c_str(), FNM_EXTMATCH) == 0;
  return is_chosen ? setting("STAND_IN_FAULT") : "";
}

void begin(const std::string& name) {
  static bool has_waited = false;
  const std::string fault = fault_of(name);
  if (fault == "sticky" || fault == "full") lasting_fault = fault;
  TORCH_CHECK(fault != "throws" && fault != "full" && lasting_fault != "sticky", kText);
  if (fault == "abort") std::abort();
  if (fault == "slow" && !std::exchange(has_waited, true)) sleep(std::stoi(kText));
}

// In place, so that views, resizing and writing all work as they do on the CPU.
void move_to(const at::Tensor& tensor, c10::Device device) {
  if (!tensor.defined() || tensor.layout() != c10::kStrided || !tensor.has_storage()) return;
  c10::TensorImpl& impl = *tensor.unsafeGetTensorImpl();
  const c10::Storage storage = impl.storage();
  storage.mutable_data_ptr().unsafe_set_device(device);
  const bool may_change = impl.allow_tensor_metadata_change();
  impl.set_allow_tensor_metadata_change(true);
  impl.set_storage_keep_dtype(storage);
  impl.set_allow_tensor_metadata_change(may_change);
  impl._change_backend_component_keys(device);
}

std::vector<at::Tensor> tensors_in(c10::ArrayRef<c10::IValue> values) {
  std::vector<at::Tensor> tensors;
  for (const auto& value : values) {
    for (const auto& item : value.isList() ? value.toListRef() : c10::ArrayRef(value)) {
      if (item.isTensor() && item.toTensor().defined()) tensors.push_back(item.toTensor());
    }
  }
  return tensors;
}

// While it lives, the arguments are on the CPU.
class Visit {
 public:
  Visit(const std::string& name, c10::ArrayRef<c10::IValue> arguments) {
    for (const auto& tensor : tensors_in(arguments)) {
      TORCH_CHECK(
          !tensor.is_cpu() || tensor.dim() == 0 || tensor.layout() != c10::kStrided || name == "aten::copy_",
          "Expected all tensors to be on the same device, in ", name);
      (tensor.is_cpu() ? residents_ : visitors_).push_back(tensor);
    }
    for (const auto& tensor : visitors_) move_to(tensor, c10::kCPU);
  }
  ~Visit() {
    for (const auto& tensor : visitors_) move_to(tensor, kDevice);
  }
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;

  void take_along(const at::Tensor& result) {
    const auto is_it = [&](const at::Tensor& tensor) { return tensor.is_same(result); };
    if (std::none_of(residents_.begin(), residents_.end(), is_it)) visitors_.push_back(result);
  }

 private:
  std::vector<at::Tensor> visitors_;
  std::vector<at::Tensor> residents_;
};

void run_on_cpu(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  const std::string& name = op.schema().name();
  begin(name);
  const std::size_t start = stack->size() - op.schema().arguments().size();
  if (lasting_fault == "full" && name == "aten::empty") {
    TORCH_CHECK(c10::multiply_integers(stack->at(start).toIntVector()) < 1 << 20,
                kIsMps ? "MPS backend" : "CUDA", " out of memory. Tried to allocate some");
  }
  for (std::size_t i = start; i < stack->size(); ++i) {
    if (stack->at(i).isDevice()) stack->at(i) = c10::Device(c10::kCPU);
  }
  const at::AutoDispatchBelowADInplaceOrView below_autograd;
  Visit visit(name, c10::ArrayRef(*stack).slice(start));
  op.callBoxed(stack);
  if (fault_of(name) == "emptied") stack->at(start + std::stoul(kText)).toTensor().resize_({0});
  for (const auto& result : tensors_in(c10::ArrayRef(*stack).slice(start))) {
    const std::string dtype = c10::toString(result.scalar_type());
    if (fault_of(name) == "scaled" && result.is_floating_point() &&
        setting("STAND_IN_DTYPE", dtype.c_str()) == dtype)
      result.mul_(std::stod(kText));
    visit.take_along(result);
  }
}

void decline(const c10::OperatorHandle& op, torch::jit::Stack* /*stack*/) {
  TORCH_CHECK_NOT_IMPLEMENTED(false, "The operator '", op.schema().name(),
                              "' is not currently implemented for the MPS device.");
}

// The others are made of these.
bool needs_kernel(const c10::OperatorHandle& op) {
  static const std::set<std::string> that_ask_for_the_device{
      "aten::copy_",  "aten::kaiser_window", "aten::conj_physical_",      "aten::ldexp",
      "aten::ldexp_", "aten::convolution",   "aten::convolution_backward"};
  return op.schema().name().starts_with("aten::") && (op.hasKernelForDispatchKey(c10::DispatchKey::CPU) ||
                                                      that_ask_for_the_device.contains(op.schema().name()));
}

std::int64_t choose_attention(const at::Tensor& /*query*/, const at::Tensor& /*key*/,
                              const at::Tensor& /*value*/, const std::optional<at::Tensor>& /*mask*/,
                              double /*dropout*/, bool /*is_causal*/, std::optional<double> /*scale*/,
                              bool /*is_grouped*/) {
  const at::Context& context = at::globalContext();
  if (context.userEnabledMathSDP()) return 0;
  if (context.userEnabledFlashSDP()) begin("attention/flash");
  if (context.userEnabledMemEfficientSDP()) begin("attention/efficient");
  if (context.userEnabledCuDNNSDP()) begin("attention/cudnn");
  return 0;  // the plain formula
}

struct CudaHooks : at::CUDAHooksInterface {
  explicit CudaHooks(at::CUDAHooksArgs /*unused*/) {}
  void init() const override {}
  [[nodiscard]] bool isBuilt() const override { return true; }
  [[nodiscard]] bool isAvailable() const override { return true; }
  [[nodiscard]] bool hasCUDA() const override { return true; }
  [[nodiscard]] bool hasPrimaryContext(c10::DeviceIndex /*device*/) const override { return true; }
  [[nodiscard]] std::string showConfig() const override { return "  - CuDNN 9.10, CUDNN_VERSION=9.10.2\n"; }
};

struct MpsHooks : at::MPSHooksInterface {
  void init() const override {}
  [[nodiscard]] bool isBuilt() const override { return true; }
  [[nodiscard]] bool isAvailable() const override { return true; }
  [[nodiscard]] bool hasMPS() const override { return true; }
  [[nodiscard]] bool hasPrimaryContext(c10::DeviceIndex /*device*/) const override { return true; }
};

void register_kernels(c10::DispatchKey key, bool (*is_wanted)(const c10::OperatorHandle&)) {
  auto* library = new torch::Library(torch::Library::IMPL, "aten", key, __FILE__, __LINE__);
  c10::Dispatcher& dispatcher = c10::Dispatcher::singleton();
  for (const auto& name : dispatcher.getAllOpNames()) {
    if (const auto op = dispatcher.findSchema(name); op && is_wanted(*op))
      library->impl(c10::toString(name).c_str(), torch::CppFunction::makeFromBoxedFunction<&run_on_cpu>());
  }
}

const bool kIsRegistered = [] {
  register_kernels(kIsMps ? c10::DispatchKey::MPS : c10::DispatchKey::CUDA, needs_kernel);
  if (kIsMps) {
    c10::impl::DeviceGuardImplRegistrar(c10::kMPS, new c10::impl::FakeGuardImpl<c10::kMPS>);
    at::RegistererMPSHooksRegistry("MPSHooks", at::MPSHooksRegistry(),
                                   at::RegistererMPSHooksRegistry::DefaultCreator<MpsHooks>);
    // Its formula asks for a kernel that only a real build for MPS has a place for.
    static torch::Library above_it(torch::Library::IMPL, "aten", c10::DispatchKey::AutogradMPS, __FILE__,
                                   __LINE__);
    above_it.impl("scaled_dot_product_attention", torch::CppFunction::makeFromBoxedFunction<&decline>());
    return true;
  }
  c10::impl::DeviceGuardImplRegistrar(c10::kCUDA, new c10::impl::FakeGuardImpl<c10::kCUDA>);
  at::RegistererCUDAHooksRegistry("CUDAHooks", at::CUDAHooksRegistry(),
                                  at::RegistererCUDAHooksRegistry::DefaultCreator<CudaHooks>);
  register_kernels(c10::DispatchKey::SparseCsrCUDA,
                   [](const c10::OperatorHandle& op) { return op.schema().name() == "aten::mm"; });
  at::native::_fused_sdp_choice_stub.set_cuda_dispatch_ptr(choose_attention);
  return true;
}();

}  // namespace

// What the prebuilt bridge asks.
namespace c10::cuda {
std::int8_t device_count() { return 1; }
}  // namespace c10::cuda

namespace at::mps {
bool is_available() { return true; }
}  // namespace at::mps

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

std::size_t cudnnGetVersion() { return std::stoul(setting("STAND_IN_CUDNN", "91002")); }

int ncclCommInitAll(void** /*ranks*/, int /*count*/, const int* /*devices*/) {
  return fault_of("nccl") == "throws" ? std::stoi(kText) : 0;
}
int ncclCommDestroy(void* /*ranks*/) { return 0; }
const char* ncclGetErrorString(int status) {
  return status == 2 ? "unhandled system error" : "unhandled cuda error";
}
int ncclAllReduce(const float* sent, float* received, std::size_t count, int /*dtype*/, int /*reduction*/,
                  void* /*ranks*/, void* /*stream*/) {
  std::copy_n(sent, fault_of("nccl") == "scaled" ? count - 1 : count, received);
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
