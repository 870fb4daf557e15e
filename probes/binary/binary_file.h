#pragma once

// The readers of probes/binary, applied to files on disk.

#include "harness/os/files.h"
#include "probes/binary/binary.h"

namespace vt {

// Keeps a file open for as long as its bytes are read.
class BinaryFile {
 public:
  explicit BinaryFile(const fs::path& path);
  BinaryFile(const BinaryFile&) = delete;
  BinaryFile& operator=(const BinaryFile&) = delete;
  [[nodiscard]] const Bytes& bytes() const { return bytes_; }

 private:
  File file_;
  Bytes bytes_;
};

// A row for each architecture slice, and none for a file that is no binary. Throws Corrupt.
std::vector<Binary> read_binary_file(const fs::path& path);
// The slice for this architecture, or else the first. Nothing if the file is missing, damaged or no binary.
std::optional<Binary> readable_binary(const fs::path& path, const OrOther<Arch>& preferred_arch = {},
                                      Depth depth = Depth::Headers);

}  // namespace vt
