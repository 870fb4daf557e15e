#include "harness/os/names.h"

#include <cxxabi.h>
#include <clocale>
#include <memory>
#ifdef __APPLE__
#include <xlocale.h>
#endif

namespace vt {

std::string demangled(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> name(
      symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr) : nullptr,
      std::free);
  const std::string text = name ? name.get() : symbol;
  return text.substr(0, std::min<std::size_t>(text.find('('), 120));
}

Utf8Names::Utf8Names() {
  static const locale_t utf8 = [] {
    const locale_t portable = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return portable != nullptr ? portable : newlocale(LC_CTYPE_MASK, "en_US.UTF-8", nullptr);
  }();
  previous_ = uselocale(utf8);
}

Utf8Names::~Utf8Names() { uselocale(static_cast<locale_t>(previous_)); }

}  // namespace vt
