// Locating a crash or a hang. The thread may hold the lock of the heap or of the list of DLLs, so nothing
// here allocates, and that list is read directly.

#include "harness/worker/loader/windows/crash.h"

#include <winternl.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <utility>

#include "harness/protocol/resource_exhaustion.h"
#include "harness/protocol/windows_status.h"
#include "harness/worker/loader/loader.h"
#include "harness/worker/system/windows/paths.h"

namespace vt {
namespace {

using Address = std::uintptr_t;
using Text = std::array<char, 1000>;

// Described at once, since a DLL that crashes as it starts is unloaded before the crash is reported.
struct Frame {
  Text library{};
  std::array<char, 24> address{};
  Text symbol{};
  bool is_runtime = true;
};

struct Crash {
  DWORD status = 0;
  std::array<Frame, 32> frames{};
  std::size_t frame_count = 0;
  Text lacking{};  // the function that Wine does not have
};
Crash last_crash;

template <typename T>
const T& at(Address address) {
  return *reinterpret_cast<const T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

const IMAGE_NT_HEADERS& headers_of(Address image) {
  return at<IMAGE_NT_HEADERS>(image + at<IMAGE_DOS_HEADER>(image).e_lfanew);
}

Address base_of(const LDR_DATA_TABLE_ENTRY& module) { return reinterpret_cast<Address>(module.DllBase); }

const LDR_DATA_TABLE_ENTRY* module_at(Address address) {
  const LIST_ENTRY* head = &NtCurrentTeb()->ProcessEnvironmentBlock->Ldr->InMemoryOrderModuleList;
  for (const LIST_ENTRY* link = head->Flink; link != head; link = link->Flink) {
    const auto& module = at<LDR_DATA_TABLE_ENTRY>(reinterpret_cast<Address>(link) -
                                                  offsetof(LDR_DATA_TABLE_ENTRY, InMemoryOrderLinks));
    if (address - base_of(module) < headers_of(base_of(module)).OptionalHeader.SizeOfImage) return &module;
  }
  return nullptr;
}

#ifdef __aarch64__
DWORD64& counter_in(CONTEXT& context) { return context.Pc; }
void leave_leaf(CONTEXT& context) { context.Pc = std::exchange(context.Lr, 0); }
#else
DWORD64& counter_in(CONTEXT& context) { return context.Rip; }
void leave_leaf(CONTEXT& context) {
  context.Rip = at<Address>(context.Rsp);
  context.Rsp += sizeof(Address);
}
#endif

// Only an exported function has a name.
const char* function_at(Address address, Address image) {
  DWORD64 ignored = 0;
  const auto* function = RtlLookupFunctionEntry(address, &ignored, nullptr);
  const DWORD directory =
      headers_of(image).OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_EXPORT].VirtualAddress;
  if (function == nullptr || directory == 0) return "";
  const auto& exports = at<IMAGE_EXPORT_DIRECTORY>(image + directory);
  for (DWORD i = 0; i < exports.NumberOfNames; ++i) {
    const WORD ordinal = (&at<WORD>(image + exports.AddressOfNameOrdinals))[i];
    if ((&at<DWORD>(image + exports.AddressOfFunctions))[ordinal] == function->BeginAddress)
      return &at<char>(image + (&at<DWORD>(image + exports.AddressOfNames))[i]);
  }
  return "";
}

// What objdump counts from. The copy in memory has been changed to where the DLL was really put.
Address preferred_base(const LDR_DATA_TABLE_ENTRY& module) {
  std::array<char, 4096> start{};
  DWORD count = 0;
  HANDLE file = CreateFileW(module.FullDllName.Buffer, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE,
                            nullptr, OPEN_EXISTING, 0, nullptr);
  ReadFile(file, start.data(), start.size(), &count, nullptr);
  CloseHandle(file);
  const auto image = reinterpret_cast<Address>(start.data());
  const bool has_headers = at<IMAGE_DOS_HEADER>(image).e_lfanew + sizeof(IMAGE_NT_HEADERS) <= count;
  return has_headers ? headers_of(image).OptionalHeader.ImageBase : base_of(module);
}

bool is_runtime(const LDR_DATA_TABLE_ENTRY& module) {
  const wchar_t* name = std::wcsrchr(module.FullDllName.Buffer, L'\\') + 1;
  const auto begins_name = [&](const wchar_t* start) {
    return _wcsnicmp(name, start, std::wcslen(start)) == 0;
  };
  const std::array runtimes{L"ntdll", L"kernel", L"ucrtbase", L"vcruntime", L"msvc", L"verify-torch-loader"};
  return std::any_of(runtimes.begin(), runtimes.end(), begins_name);
}

void describe(Address address, Frame& frame) {
  frame = {};
  const LDR_DATA_TABLE_ENTRY* module = module_at(address);
  if (module == nullptr) return;
  WideCharToMultiByte(CP_UTF8, 0, module->FullDllName.Buffer, -1, frame.library.data(),
                      frame.library.size() - 1, nullptr, nullptr);
  std::replace(frame.library.begin(), frame.library.end(), '\\', '/');
  std::snprintf(frame.address.data(), frame.address.size(), "0x%zx",
                address - base_of(*module) + preferred_base(*module));
  std::snprintf(frame.symbol.data(), frame.symbol.size(), "%s", function_at(address, base_of(*module)));
  frame.is_runtime = is_runtime(*module);
}

// A return address may already lie in the next function, so each is moved back into its call.
void record_frames(CONTEXT context) {
  last_crash.frame_count = 0;
  for (Frame& frame : last_crash.frames) {
    const bool is_first = last_crash.frame_count == 0;
    if (!is_first && module_at(counter_in(context)) == nullptr) return;
    const Address address = counter_in(context) - (is_first ? 0 : 1);
    describe(address, frame);
    ++last_crash.frame_count;
    DWORD64 image = 0;
    DWORD64 ignored = 0;
    void* unused = nullptr;
    if (auto* function = RtlLookupFunctionEntry(address, &image, nullptr)) {
      RtlVirtualUnwind(0, image, counter_in(context), function, &context, &unused, &ignored, nullptr);
    } else if (is_first) {
      leave_leaf(context);
    } else {
      return;
    }
  }
}

void add_place(FixedEvent& event, const Frame& frame) {
  const std::string_view library = frame.library.data();
  if (library.empty()) return;
  event.text("library", &frame.library[library.starts_with(host_drive()) ? host_drive().size() : 0]);
  event.text("address", frame.address.data());
  event.text("symbol", frame.symbol.data());
}

[[noreturn]] void report_and_end() {
  static LONG reports = 0;
  if (InterlockedIncrement(&reports) > 1) Sleep(INFINITE);
  const Frame* const first = last_crash.frames.data();
  const Frame* const end = first + last_crash.frame_count;
  // abort() and memcpy() are never at fault, so their nearest caller is reported.
  const bool is_illegal = last_crash.status == windows_status::kIllegalInstruction;
  const Frame* blamed =
      is_illegal ? first : std::find_if(first, end, [](const Frame& frame) { return !frame.is_runtime; });
  if (blamed == end) blamed = first;
  if (!is_illegal && is_out_of_resources()) FixedEvent("out-of-resources").send();
  // Too large for a stack that has overflowed.
  static FixedEvent event("crash");
  std::array<char, 16> status{};
  std::snprintf(status.data(), status.size(), "%lu", last_crash.status);
  event.text("status", status.data());
  event.text("lacking", last_crash.lacking.data());
  event.text("activity", activity.data());
  add_place(event, *blamed);
  event.send();
  for (const Frame* frame = blamed; frame != end; ++frame) {
    new (&event) FixedEvent("frame");
    add_place(event, *frame);
    event.send();
  }
  TerminateProcess(GetCurrentProcess(), last_crash.status);
  __builtin_unreachable();
}

void record(const EXCEPTION_POINTERS& exception) {
  const EXCEPTION_RECORD& details = *exception.ExceptionRecord;
  last_crash.status = details.ExceptionCode;
  last_crash.lacking[0] = 0;
  if (details.ExceptionCode == windows_status::kMissingInWine) {
    const Address function = details.ExceptionInformation[1];
    std::snprintf(last_crash.lacking.data(), last_crash.lacking.size(), "%s of %s",
                  function >> 16U != 0 ? &at<char>(function) : "a numbered function",
                  &at<char>(details.ExceptionInformation[0]));
  }
  record_frames(*exception.ContextRecord);
}

// A library may handle the exception itself, so this only takes note.
LONG WINAPI on_any_exception(EXCEPTION_POINTERS* exception) {
  const DWORD status = exception->ExceptionRecord->ExceptionCode;
  const bool is_error = status >> 28U == 0xc || status == windows_status::kBreakpoint ||
                        status == windows_status::kMissingInWine;
  static LONG is_recording = 0;
  if (!is_error || InterlockedExchange(&is_recording, 1) != 0) return EXCEPTION_CONTINUE_SEARCH;
  const DWORD last_error = GetLastError();
  record(*exception);
  SetLastError(last_error);
  // After these, no handler is sure to be reached.
  if (status == windows_status::kStackOverflow || status == windows_status::kHeapCorruption ||
      status == windows_status::kMissingInWine)
    report_and_end();
  is_recording = 0;
  return EXCEPTION_CONTINUE_SEARCH;
}

LONG WINAPI on_unhandled_exception(EXCEPTION_POINTERS* exception) {
  record(*exception);
  report_and_end();
}

void on_abort(int /*signal*/) {
  CONTEXT context;
  RtlCaptureContext(&context);
  record_frames(context);
  last_crash.status = windows_status::kAbort;
  report_and_end();
}

}  // namespace

void install_crash_handlers() {
  host_drive();  // its first call allocates
  ULONG room_for_handlers = 128 * 1024;
  SetThreadStackGuarantee(&room_for_handlers);
  AddVectoredExceptionHandler(0, on_any_exception);
  SetUnhandledExceptionFilter(on_unhandled_exception);
  // Without a handler, abort() ends the process past all of those. libtorch has another C library than this.
  std::signal(SIGABRT, on_abort);
  if (void* signal = symbol_of(GetModuleHandleW(L"ucrtbase.dll"), "signal"))
    reinterpret_cast<decltype(&std::signal)>(signal)(SIGABRT, on_abort);
}

void forget_crash() { last_crash.status = 0; }

void end_if_crashed() {
  if (last_crash.status != 0) report_and_end();
}

void report_hang(HANDLE thread) {
  CONTEXT context{};
  context.ContextFlags = CONTEXT_FULL;
  SuspendThread(thread);
  GetThreadContext(thread, &context);
  record_frames(context);
  last_crash.status = 1;
  report_and_end();
}

}  // namespace vt
