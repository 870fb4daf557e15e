#pragma once

// Where an interpreter's torch is. It is not imported, since the import may be what is broken.

#include "harness/os/files.h"

namespace vt {

struct PythonTorch {
  fs::path sources;    // of the package, which an editable install leaves in the checkout
  fs::path installed;  // the folder with lib/ and include/; "" if there is no torch
  std::string problem;
  Strings search_path;  // sys.path
};

PythonTorch find_python_torch(const std::string& python, double timeout);

}  // namespace vt
