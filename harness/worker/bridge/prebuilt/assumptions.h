#pragma once

// All that the prebuilt bridge assumes about libtorch's memory, which PyTorch does not promise. No other
// file uses an offset. self_test.cpp proves each numbered assumption on the loaded library, and learns the
// numbers that move between versions.

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <string_view>
#include <typeinfo>

#include "harness/worker/bridge/prebuilt/runtime.h"

namespace vt::bridge::prebuilt {

template <typename T>
T& field(const void* object, std::size_t offset) {
  return *reinterpret_cast<T*>(static_cast<char*>(const_cast<void*>(object)) + offset);
}

// 1. A std::string has the form of one of four C++ libraries. The names of libtorch's functions tell which.
//      Gnu        text, size, and then the capacity or a short text
//      OldGnu     one pointer to the text, which follows its size, its capacity and a count of sharers
//      Microsoft  a short text or a pointer, size, capacity
//      Own        libc++'s, which this code is compiled with on macOS
enum class StringForm { Gnu, OldGnu, Microsoft, Own };
inline StringForm string_form;
using String = std::array<std::uintptr_t, 4>;  // room for any of them

inline std::size_t size_of_string() {
  return string_form == StringForm::OldGnu ? 8 : string_form == StringForm::Own ? sizeof(std::string) : 32;
}

inline std::string_view read_string(const void* string) {
  const char* text = field<const char*>(string, 0);
  switch (string_form) {
    case StringForm::Gnu: return {text, field<std::size_t>(string, 8)};
    case StringForm::OldGnu: return {text, field<std::size_t>(text - 24, 0)};
    case StringForm::Microsoft:
      return {field<std::size_t>(string, 24) < 16 ? static_cast<const char*>(string) : text,
              field<std::size_t>(string, 16)};
    case StringForm::Own: break;
  }
  return field<std::string>(string, 0);
}

// Reads a string that libtorch returned, and frees it.
inline std::string take_string(const void* string) {
  std::string copy(read_string(string));
  char* text = field<char*>(string, 0);
  if (string_form == StringForm::Own) field<std::string>(string, 0).~basic_string();
  if (string_form == StringForm::Gnu && text != &field<char>(string, 16)) free_theirs(text, copy.size());
  if (string_form == StringForm::OldGnu && !copy.empty() && field<std::atomic<int>>(text - 24, 16)-- <= 0)
    free_theirs(text - 24, copy.size());
  if (string_form == StringForm::Microsoft && field<std::size_t>(string, 24) >= 16)
    free_theirs(text, field<std::size_t>(string, 24) + 1);
  return copy;
}

// Makes at `place` a string that libtorch may read, but not change, while `text` lives. It changes `text`.
inline void lend_string(std::string& text, void* place) {
  const std::size_t size = text.size();
  const std::array<std::size_t, 3> unshared{size, size, ~std::size_t{0}};
  if (string_form == StringForm::OldGnu) text.insert(0, reinterpret_cast<const char*>(unshared.data()), 24);
  const auto start = reinterpret_cast<std::uintptr_t>(text.c_str());
  const String string = string_form == StringForm::Gnu      ? String{start, size, size}
                        : string_form == StringForm::OldGnu ? String{start + 24}
                                                            : String{start, 0, size, size + 16};
  std::memcpy(place, string_form == StringForm::Own ? static_cast<const void*>(&text) : &string,
              size_of_string());
}

// 2. A std::vector is three pointers, an ArrayRef a pointer and a count, and an empty std::function zeros.
template <typename T>
struct Vector {
  T* first = nullptr;
  T* last = nullptr;
  T* limit = nullptr;

  [[nodiscard]] T* begin() const { return first; }
  [[nodiscard]] T* end() const { return last; }
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(last - first); }
  void free() const { free_theirs(first, static_cast<std::size_t>(limit - first) * sizeof(T)); }
};
template <typename T>
using ArrayRef = Span<T>;
using EmptyFunction = std::array<void*, 8>;

// 3. An IValue is a word of payload and a tag. The tags are numbered anew in some versions.
struct IValue {
  std::uint64_t payload = 0;
  std::uint32_t tag = 0;

  [[nodiscard]] void* object() const { return field<void*>(this, 0); }
};
struct Tags {
  std::uint32_t none, flag, integer, real, device, tensor;
};
inline Tags tags;

// The payload of any other value points to a counted object.
inline bool is_counted(const IValue& value) {
  return value.tag != tags.none && value.tag != tags.flag && value.tag != tags.integer &&
         value.tag != tags.real && value.tag != tags.device;
}

// 4. A counted object starts with its table of virtual functions, its strong count and its weak count. Older
//    versions have counts of 64 bits, newer ones of 32. The table starts with the destructor (two of them,
//    except in Microsoft's ABI) and release_resources().
inline std::size_t header_size;
inline const void* vtable_of(const void* object) { return field<const void*>(object, 0); }
inline auto& strong_count(const void* object) { return field<std::atomic<std::int32_t>>(object, 8); }
inline auto& weak_count(const void* object) {
  return field<std::atomic<std::int32_t>>(object, header_size == 16 ? 12 : 16);
}

// `exported` is the address of the class's table, as libtorch exports it.
inline bool is_instance(const void* object, const void* exported) {
  return vtable_of(object) == static_cast<const char*>(exported) + (kIsMicrosoftAbi ? 0 : 16);
}

inline void call_virtual(void* object, std::size_t slot) {
  constexpr unsigned kAlsoFree = 1;  // for Microsoft's destructor; the others take no argument
  field<void (*)(void*, unsigned)>(vtable_of(object), 8 * slot)(object, kAlsoFree);
}

inline void drop_weak(void* object) {
  if (--weak_count(object) == 0) call_virtual(object, kIsMicrosoftAbi ? 0 : 1);
}

// The strong references together hold one weak one.
inline void drop_strong(void* object) {
  if (--strong_count(object) != 0) return;
  if (weak_count(object) > 1) call_virtual(object, kIsMicrosoftAbi ? 1 : 2);
  drop_weak(object);
}

// 5. After that header, a list has its vector, a TensorImpl its storage, and a storage its memory's address.
inline const Vector<IValue>& items_of(const IValue& list) {
  return field<Vector<IValue>>(list.object(), header_size);
}
inline void* storage_of(const IValue& tensor) { return field<void*>(tensor.object(), header_size); }
inline char*& memory_of(const IValue& tensor) { return field<char*>(storage_of(tensor), header_size); }

// 6. A Tensor or a Generator is one pointer to its object. Sparse, quantised, oneDNN and undefined tensors
//    are of subclasses of TensorImpl. All undefined ones are one object, which is not counted.
//    Just before a table lies the way to its class's name. Tables themselves cannot be compared, since
//    Microsoft's compiler gives each DLL its own.
inline constexpr std::string_view kTensorClass =
    kIsMicrosoftAbi ? ".?AUTensorImpl@c10@@" : "N3c1010TensorImplE";
inline bool is_plain_tensor(const void* impl) {
  const void* description = static_cast<const void* const*>(vtable_of(impl))[-1];
  if (!kIsMicrosoftAbi) return static_cast<const std::type_info*>(description)->name() == kTensorClass;
  const char* image = static_cast<const char*>(description) - field<std::uint32_t>(description, 20);
  return image + field<std::uint32_t>(description, 12) + 16 == kTensorClass;
}
inline const void* undefined_tensor;
inline void* object_of(const void* handle) { return field<void*>(handle, 0); }

// 7. A Device is its type and its index. ScalarType, DeviceType and QEngine keep their numbers.
struct Device {
  std::int8_t type;
  std::int8_t index;
};
inline constexpr std::int8_t kCpu = 0;
inline constexpr std::array kEngineNames{"noqengine", "fbgemm", "qnnpack", "onednn", "x86"};
inline constexpr std::array<std::int64_t, 16> kElementSizes{1, 1, 2, 4, 8, 2, 4, 8, 4, 8, 16, 1, 1, 1, 4, 2};

// 8. An OperatorHandle is two words, and the first points to its OperatorEntry. An OperatorName is two
// strings.
//    Only Windows exports callBoxed(). Elsewhere, a torch::jit::Operator holds the handle near its start,
//    and right after it a std::function that calls it.
struct OperatorHandle {
  void* entry;
  void* position;
};

// std::optional has its flag last. The c10::optional of older versions has it first, where no pointer is odd.
using OptionalHandle = std::array<std::uintptr_t, 3>;
inline bool has_flag_first;
inline const OperatorHandle* handle_in(const OptionalHandle& optional) {
  if (!field<bool>(&optional, has_flag_first ? 0 : 16)) return nullptr;
  return &field<OperatorHandle>(&optional, has_flag_first ? 8 : 0);
}

class OperatorName {
 public:
  OperatorName(std::string name, std::string overload)
      : name_(std::move(name)), overload_(std::move(overload)) {
    lend_string(name_, &strings_);
    lend_string(overload_, &field<char>(&strings_, size_of_string()));
  }
  OperatorName(const OperatorName&) = delete;
  OperatorName& operator=(const OperatorName&) = delete;
  [[nodiscard]] const void* lent() const { return &strings_; }

 private:
  std::string name_;
  std::string overload_;
  std::array<String, 2> strings_{};
};

using Stack = Vector<IValue>;
using Operation = std::function<void(Stack&)>;

inline const Operation* operation_in(const void* jit_operator, const OperatorHandle& handle) {
  for (const std::size_t offset : {0, 8}) {
    if (field<void*>(jit_operator, offset) == handle.entry)
      return &field<Operation>(jit_operator, offset + sizeof handle);
  }
  return nullptr;
}

// 9. A c10::Error has its message right after its std::exception.
inline std::string message_of(const void* error) {
  return std::string(read_string(&field<char>(error, kIsMicrosoftAbi ? 24 : 8)));
}

// 10. A TensorIterator fits in this, and a c10::function_ref is a function and its first argument.
using TensorIterator = std::array<std::uintptr_t, 1024>;
struct LoopBody {
  void (*function)(void* context, char** data, const std::int64_t* strides, std::int64_t length,
                   std::int64_t rows);
  void* context;
};

// 11. A CompilationUnit fits in this, and starts with a vector of pointers to its functions. This one is
// proved
//     where it is used, because a build without a working TorchScript must fail that check.
using CompilationUnit = std::array<std::uintptr_t, 512>;
inline const Vector<void*>& functions_of(const CompilationUnit& unit) {
  return field<Vector<void*>>(&unit, 0);
}

// 12. Functions are called as runtime.h says, and have the results that exports.h declares.

}  // namespace vt::bridge::prebuilt
