#include "harness/os/names.h"

namespace vt {

// The program's manifest makes UTF-8 its code page for good.
Utf8Names::Utf8Names() : previous_(nullptr) {}
Utf8Names::~Utf8Names() { previous_ = nullptr; }

}  // namespace vt
