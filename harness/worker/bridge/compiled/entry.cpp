// The bridge that is compiled against the headers of the libtorch under test.

#include "harness/worker/bridge/compiled/values.h"
#include "harness/worker/system/exported.h"

namespace vt::bridge::compiled {
namespace {

// Errors are told apart by their type on this side of the library boundary, as in a user's program.
const Failure* guard(void (*body)(void*), void* context) try {
  body(context);
  return nullptr;
} catch (const c10::NotImplementedError& error) {
  return failed_with(Failure::Kind::NotImplemented, error.what_without_backtrace());
} catch (const c10::IndexError& error) {
  return failed_with(Failure::Kind::Index, error.what_without_backtrace());
} catch (const c10::Error& error) {
  return failed_with(Failure::Kind::General, error.what_without_backtrace());
} catch (const std::exception& error) {
  return failed_with(Failure::Kind::OtherException, error.what());
} catch (...) {
  return failed_with(Failure::Kind::OtherException, kUnknownException);
}

}  // namespace

VT_EXPORTED const Bridge* verify_torch_bridge() {
  static const Bridge bridge{values(), operators(), context(), jit(), nullptr, guard};
  return &bridge;
}

}  // namespace vt::bridge::compiled
