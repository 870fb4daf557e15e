#pragma once

#include "harness/model/text.h"

namespace vt {

// ATen, c10 and the other folders of PyTorch's own headers.
const Strings& torch_header_folders();
// "torch/include/" for torch/include/ATen/ATen.h; "" for a path that is none of PyTorch's headers.
std::string include_folder_of(const std::string& path);
// The files that a header includes whatever the compiler's flags are, and where distributed is built.
Strings certain_includes(std::string_view header);

}  // namespace vt
