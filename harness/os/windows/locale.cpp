#include "harness/os/names.h"

namespace vt {

// MinGW's C library has no such locale. Wide names are used instead.
Utf8Names::Utf8Names() : previous_(nullptr) {}
Utf8Names::~Utf8Names() { previous_ = nullptr; }

}  // namespace vt
