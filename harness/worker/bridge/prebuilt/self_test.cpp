// Proves the assumptions of assumptions.h, by their numbers. It runs no kernel, so that a build whose
// kernels are broken passes here, and fails in the check that explains it.

#include <limits>

#include "harness/worker/bridge/prebuilt/arguments.h"
#include "harness/worker/bridge/prebuilt/parts.h"

namespace vt::bridge::prebuilt {
namespace {

constexpr std::int8_t kUInt8 = 0;
constexpr std::int8_t kInt8 = 1;
constexpr std::int8_t kInt16 = 2;
constexpr std::int8_t kInt32 = 3;
constexpr std::int8_t kFloat32 = 6;

void prove(bool holds, int assumption, const std::string& subject) {
  if (!holds) beyond_bridge("assumption " + std::to_string(assumption) + " does not hold, on " + subject);
}

bool equals(Sizes actual, const std::vector<std::int64_t>& expected) {
  return std::equal(actual.begin(), actual.end(), expected.begin(), expected.end());
}

// Not through the dispatcher.
void* new_tensor(const std::vector<std::int64_t>& shape, const std::vector<std::int64_t>& strides,
                 std::int8_t dtype) {
  return torch.empty_strided_cpu(span_of(shape), span_of(strides), dtype, false).object;
}

void require_exports() {
  std::string names;
  for (const auto& name : find_exports()) names += (names.empty() ? "" : ", ") + name;
  if (!names.empty()) beyond_bridge("libtorch does not export " + names + " as the bridge spells it");
}

void prove_strings() {
  prove(text_of(torch.device_type_name(kCpu, true)) == "cpu", 1, "a short std::string");
  prove(text_of(torch.show_config()).find("Build settings: ") != std::string::npos, 1, "a long std::string");
}

void learn_tags() {
  const IValue flag = Pickle().flag(true).load();
  const IValue integer = Pickle().integer(-1234567890123).load();
  const IValue real = Pickle().real(0.375).load();
  const IValue device = Pickle().device("cpu").load();
  void* impl = new_tensor({1}, {1}, kFloat32);
  const IValue tensor = Pickle().tensor(impl).load();
  tags = {Pickle().none().load().tag, flag.tag, integer.tag, real.tag, device.tag, tensor.tag};
  prove(field<bool>(&flag, 0) && field<std::int64_t>(&integer, 0) == -1234567890123 &&
            field<double>(&real, 0) == 0.375 && tensor.object() == impl,
        3, "the payload of an IValue");
  auto sorted = std::bit_cast<std::array<std::uint32_t, 6>>(tags);
  std::sort(sorted.begin(), sorted.end());
  prove(std::adjacent_find(sorted.begin(), sorted.end()) == sorted.end() && sorted.back() < 256, 3,
        "the tag of an IValue");
  prove(field<Device>(&device, 0).type == kCpu && field<Device>(&device, 0).index == -1, 7, "a Device");
}

void learn_header() {
  void* impl = new_tensor({1}, {1}, kFloat32);
  header_size = field<std::int32_t>(impl, 12) == 0 ? 24 : 16;
  prove(strong_count(impl) == 1 && weak_count(impl) == 1, 4, "the counts of a new tensor");
  Pickle().tensor(impl).load();
  prove(strong_count(impl) == 2 && weak_count(impl) == 1, 4, "the counts of a shared tensor");
}

void prove_tensors() {
  const IValue tensor = tensor_value(new_tensor({2, 3}, {1, 5}, kFloat32));
  const IValue other = tensor_value(new_tensor({}, {}, kInt32));
  prove(equals(torch.sizes(tensor.object()), {2, 3}) && equals(torch.strides(tensor.object()), {1, 5}) &&
            torch.storage_offset(tensor.object()) == 0,
        2, "the ArrayRef of a tensor's shape");
  prove(torch.result_type(&tensor, &tensor) == kFloat32 && torch.result_type(&other, &other) == kInt32 &&
            torch.device(tensor.object()).type == kCpu && !torch.is_conj(&tensor) && !torch.is_neg(&tensor) &&
            !torch.is_zerotensor(&tensor) && !torch.requires_grad(tensor.object()),
        12, "what a new tensor says of itself");
  prove(memory_of(tensor) == torch.float_data(&tensor), 5, "where a tensor keeps its memory");
  undefined_tensor = object_of(torch.grad(tensor.object()));
  prove(is_plain_tensor(other.object()) && !is_plain_tensor(undefined_tensor) &&
            undefined_tensor == object_of(torch.grad(other.object())),
        6, "plain and undefined tensors");
  prove(is_instance(object_of(torch.default_cpu_generator()), torch.generator_vtable.address), 6,
        "a Generator");
}

// A tensor that has gone no longer holds its storage.
void prove_release(bool has_weak_reference) {
  const IValue tensor = tensor_value(new_tensor({1}, {1}, kFloat32));
  void* storage = storage_of(tensor);
  prove(++strong_count(storage) == 2, 4, "the count of a storage");
  if (has_weak_reference) ++weak_count(tensor.object());
  drop(tensor);
  prove(strong_count(storage) == 1, 4, has_weak_reference ? "release_resources()" : "the destructor");
  if (has_weak_reference) drop_weak(tensor.object());
  drop_strong(storage);
}

void prove_lists() {
  const std::vector<std::int64_t> numbers{5, -6, 7};
  const Held list = as_declared({true, ArgumentKind::Ints, {}, span_of(numbers)}, "", "int[]");
  const Vector<IValue>& items = items_of(*list);
  prove(items.size() == 3 && items.first[1].tag == tags.integer &&
            field<std::int64_t>(&items.first[1], 0) == -6,
        5, "where a list keeps its items");
}

void prove_operators() {
  const char* name = "aten::promote_types";
  const auto names = operators()->names();
  prove(std::find(names.begin(), names.end(), std::string_view(name)) != names.end(), 8,
        "the names of operators");
  has_flag_first = torch.find_schema(torch.dispatcher(), OperatorName(name, "").lent()).object[0] % 2 == 1;
  Operator* found = operators()->find(name, "");
  prove(found != nullptr && operators()->find(name, "no_such_overload") == nullptr, 8,
        "an optional OperatorHandle");
  const auto parameters = found->parameters();
  prove(parameters.size == 2 && std::string_view(parameters[1].name) == "type2" &&
            std::string_view(parameters[1].type) == "int",
        8, std::string("the schema ") + found->schema());
  const std::array<std::int64_t, 2> dtypes{kUInt8, kInt8};
  const Held result = call_operator(name, "",
                                    {{true, ArgumentKind::DType, {}, {dtypes.data(), 1}},
                                     {true, ArgumentKind::DType, {}, {&dtypes[1], 1}}});
  prove((*result).tag == tags.integer && (*result).payload == kInt16, 8, "calling an operator");
}

void prove_errors() {
  Failed caught{};
  try {
    run_theirs([] { torch.device_type_name(101, true); });
  } catch (const Failed& failure) {
    caught = failure;
  }
  prove(caught.kind == Failure::Kind::General && caught.message.find("101") != std::string::npos, 9,
        "the message of a c10::Error");
}

void prove_loops() {
  const IValue bytes = tensor_value(new_tensor({37}, {1}, kUInt8));
  std::array<std::int64_t, 2> slice{-1, -1};
  const SliceBody note = [](void* place, std::int64_t begin, std::int64_t end) {
    *static_cast<decltype(slice)*>(place) = {begin, end};
  };
  loop_over(bytes, std::numeric_limits<std::int32_t>::max(), note, &slice);
  prove(slice[0] == 0 && slice[1] == 37, 10, "TensorIterator's loop");
}

}  // namespace

void self_test() {
  require_exports();
  prove_strings();
  learn_tags();
  learn_header();
  prove_tensors();
  prove_release(false);
  prove_release(true);
  prove_lists();
  prove_operators();
  prove_errors();
  prove_loops();
  // What the checks cannot do without.
  context()->version();
  context()->has(Part::OpenMpBackend);
  if (!torch.cuda_device_count && context()->device_is_built("cuda"))
    beyond_bridge("it cannot ask for a CUDA device");
  if (!torch.mps_is_available && context()->device_is_built("mps"))
    beyond_bridge("it cannot ask for an MPS device");
}

}  // namespace vt::bridge::prebuilt
