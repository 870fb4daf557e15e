// libtorch is built with Microsoft's compiler and this file with MinGW's, whose `catch` sees only its own
// exceptions. To the system, one of Microsoft's is a structured exception that describes its classes.

#include <windows.h>

#include <memory>
#include <utility>

#include "harness/protocol/windows_status.h"
#include "harness/worker/bridge/prebuilt/assumptions.h"
#include "harness/worker/bridge/texts.h"

namespace vt::bridge::prebuilt {
namespace {

template <typename Signature>
Signature* of_their_c_library(const char* name) {
  return reinterpret_cast<Signature*>(
      reinterpret_cast<void*>(GetProcAddress(GetModuleHandleW(L"ucrtbase.dll"), name)));
}

// Each address in these is counted from the start of the DLL that threw.
struct ThrowInfo {
  std::uint32_t attributes, destructor, unused, catchable_types;
};
struct CatchableType {
  std::uint32_t properties, descriptor, offset_in_object;
};

// The part of the thrown object that is of this class, or null.
const void* thrown_as(const EXCEPTION_RECORD& record, std::string_view class_name) {
  const char* object = field<const char*>(record.ExceptionInformation, 8);
  const auto* info = field<const ThrowInfo*>(record.ExceptionInformation, 16);
  const char* image = field<const char*>(record.ExceptionInformation, 24);
  if (info == nullptr) return nullptr;
  const std::uint32_t* types = &field<std::uint32_t>(image, info->catchable_types);
  for (std::uint32_t i = 1; i <= types[0]; ++i) {
    const auto& type = field<CatchableType>(image, types[i]);
    if (image + type.descriptor + 16 == class_name) return object + type.offset_in_object;
  }
  return nullptr;
}

Failed failure_in(const EXCEPTION_RECORD& record) {
  if (const void* error = thrown_as(record, ".?AVError@c10@@")) {
    return {thrown_as(record, ".?AVNotImplementedError@c10@@") != nullptr ? Failure::Kind::NotImplemented
            : thrown_as(record, ".?AVIndexError@c10@@") != nullptr        ? Failure::Kind::Index
                                                                          : Failure::Kind::General,
            message_of(error)};
  }
  const void* other = thrown_as(record, ".?AVexception@std@@");
  using What = const char* (*)(const void*);  // next after the destructor
  return {Failure::Kind::OtherException,
          other != nullptr ? field<What>(vtable_of(other), 8)(other) : kUnknownException};
}

thread_local Failed* caught = nullptr;

}  // namespace

extern "C" [[gnu::used]] int vt_filter_exception(const EXCEPTION_POINTERS* exception) {
  if (exception->ExceptionRecord->ExceptionCode != windows_status::kCxxException)
    return EXCEPTION_CONTINUE_SEARCH;
  delete caught;
  caught = new Failed(failure_in(*exception->ExceptionRecord));
  return EXCEPTION_EXECUTE_HANDLER;
}

#ifdef __clang__
extern "C" bool vt_throws(void (*body)(void*), void* context) {
  __try {
    body(context);
  } __except (vt_filter_exception(static_cast<EXCEPTION_POINTERS*>(_exception_info()))) {
    return true;
  }
  return false;
}
#else
// GCC has no __try, so this is the same function with its table written out.
extern "C" bool vt_throws(void (*body)(void*), void* context);
asm(R"(
  .text
  .seh_proc vt_throws
vt_throws:
  sub $40, %rsp
  .seh_stackalloc 40
  .seh_endprologue
  .seh_handler __C_specific_handler, @except
  .seh_handlerdata
  .long 1
  .rva .Lvt_try, .Lvt_return, vt_filter_exception, .Lvt_except
  .text
  mov %rcx, %rax
  mov %rdx, %rcx
.Lvt_try:
  call *%rax
  xor %eax, %eax
.Lvt_return:
  add $40, %rsp
  ret
.Lvt_except:
  mov $1, %eax
  add $40, %rsp
  ret
  .seh_endproc
)");
#endif

void run_theirs(void (*body)(void*), void* context) {
  if (!vt_throws(body, context)) return;
  const std::unique_ptr<Failed> failure(std::exchange(caught, nullptr));
  throw Failed(*failure);
}

void* allocate_theirs(std::size_t size) {
  static auto* const allocate = of_their_c_library<void*(std::size_t)>("malloc");
  return allocate(size);
}

// Microsoft's allocator aligns a large block, and keeps its real start just before it.
void free_theirs(void* memory, std::size_t size) {
  static auto* const release = of_their_c_library<void(void*)>("free");
  constexpr std::size_t kLarge = 4096;
  release(size >= kLarge ? static_cast<void**>(memory)[-1] : memory);
}

}  // namespace vt::bridge::prebuilt
