#include "harness/worker/bridge/prebuilt/assumptions.h"

// These stand for libtorch's classes. The dynamic loader binds their type information to the real one.
#pragma GCC visibility push(default)
namespace c10 {
class Error : public std::exception {};
class IndexError : public Error {};
class NotImplementedError : public Error {};
}  // namespace c10
#pragma GCC visibility pop

namespace vt::bridge::prebuilt {

void* allocate_theirs(std::size_t size) { return ::operator new(size); }
void free_theirs(void* memory, std::size_t /*size*/) { ::operator delete(memory); }

void run_theirs(void (*body)(void*), void* context) try {
  body(context);
} catch (const c10::NotImplementedError& error) {
  throw Failed{Failure::Kind::NotImplemented, message_of(&error)};
} catch (const c10::IndexError& error) {
  throw Failed{Failure::Kind::Index, message_of(&error)};
} catch (const c10::Error& error) {
  throw Failed{Failure::Kind::General, message_of(&error)};
}

}  // namespace vt::bridge::prebuilt
