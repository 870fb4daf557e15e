// The bridge that comes with verify-torch. It needs no headers, and reaches libtorch through exported
// symbols.

#include "harness/worker/bridge/prebuilt/parts.h"
#include "harness/worker/bridge/texts.h"
#include "harness/worker/system/exported.h"

namespace vt::bridge::prebuilt {
namespace {

const Failure* guard(void (*body)(void*), void* context) try {
  run_theirs(body, context);
  return nullptr;
} catch (const Failed& failure) {
  return failed_with(failure.kind, failure.message);
} catch (const std::exception& error) {
  return failed_with(Failure::Kind::OtherException, error.what());
} catch (...) {
  return failed_with(Failure::Kind::OtherException, kUnknownException);
}

}  // namespace

VT_EXPORTED const Bridge* verify_torch_bridge() {
  static const Bridge bridge{values(), operators(), context(), jit(), self_test, guard};
  return &bridge;
}

}  // namespace vt::bridge::prebuilt
