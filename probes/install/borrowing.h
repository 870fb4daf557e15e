#pragma once

// Which of the libraries that a loaded build needs came from outside its package.

#include "probes/install/locate.h"

namespace vt {

struct BorrowedLibrary {
  std::string name;
  std::string file;
  Binary needed_by;
  std::string own_copy;  // the package has it too, and another was loaded all the same
  std::string remnant;   // a file of the package that shows it once had it: libsleef.so.3.9.0, or a link that
                         // leads out
};

struct Borrowing {
  std::vector<BorrowedLibrary> libraries;  // without the OS's own
  bool is_part_of_system = false;          // or a checkout: it is meant to use what this machine has
  bool is_conda_package = false;
  bool bundles_others = false;  // it loaded a library of its own that is not PyTorch's
  std::string wheel;            // the WHEEL and METADATA files, if it is one
  std::string metadata;
};

Borrowing find_borrowing(const Layout& layout, const Strings& loaded);

}  // namespace vt
