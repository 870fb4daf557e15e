#include "probes/binary/binary_file.h"

#include "harness/model/error.h"

namespace vt {

BinaryFile::BinaryFile(const fs::path& path)
    : file_(path, File::Access::Read),
      bytes_(Bytes::of_reader(std::bind_front(&File::read_at, &file_), fs::file_size(path))) {}

std::vector<Binary> read_binary_file(const fs::path& path) { return read_binary(BinaryFile(path).bytes()); }

std::optional<Binary> readable_binary(const fs::path& path, const OrOther<Arch>& preferred_arch,
                                      Depth depth) try {
  const auto slices = is_file(path) ? read_binary(BinaryFile(path).bytes(), depth) : std::vector<Binary>();
  for (const auto& slice : slices) {
    if (slice.arch == preferred_arch) return slice;
  }
  return slices.empty() ? std::nullopt : std::optional(slices[0]);
} catch (const Corrupt&) {
  return std::nullopt;
} catch (const Unverified&) {
  return std::nullopt;
}

}  // namespace vt
