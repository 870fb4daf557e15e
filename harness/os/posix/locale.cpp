#include "harness/os/names.h"

#include <clocale>
#ifdef __APPLE__
#include <xlocale.h>
#endif

namespace vt {

Utf8Names::Utf8Names() {
  static const locale_t utf8 = [] {
    const locale_t portable = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return portable != nullptr ? portable : newlocale(LC_CTYPE_MASK, "en_US.UTF-8", nullptr);
  }();
  previous_ = uselocale(utf8);
}

Utf8Names::~Utf8Names() { uselocale(static_cast<locale_t>(previous_)); }

}  // namespace vt
