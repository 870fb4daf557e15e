#pragma once

#include <string>

namespace vt {

// at::native::add, without its parameters, for a mangled name. Any other comes back as it is.
std::string demangled(const std::string& symbol);

// The same, with them.
std::string demangled_in_full(const std::string& symbol);

// While one lives, this thread's C locale is UTF-8. libarchive converts names to that locale, and
// loses those that it cannot.
class Utf8Names {
 public:
  Utf8Names();
  Utf8Names(const Utf8Names&) = delete;
  Utf8Names& operator=(const Utf8Names&) = delete;
  ~Utf8Names();

 private:
  void* previous_;
};

}  // namespace vt
