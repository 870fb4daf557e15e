#include "probes/binary/same_code.h"

#include "probes/binary/binary_file.h"
#include "probes/binary/elf_sections.h"

namespace vt {
namespace {

bool have_same_bytes(const Bytes& first, const Bytes& second) {
  constexpr std::uint64_t kStep = 1U << 20U;
  if (first.size() != second.size()) return false;
  for (std::uint64_t at = 0; at < first.size(); at += kStep) {
    const std::uint64_t length = std::min(kStep, first.size() - at);
    if (first.read(at, length) != second.read(at, length)) return false;
  }
  return true;
}

}  // namespace

bool have_same_code(const fs::path& first, const fs::path& second) try {
  if (same_file(first, second)) return true;
  const auto one = readable_binary(first);
  const auto other = readable_binary(second);
  if (!one || !other || one->format != other->format || one->needed != other->needed) return false;
  const BinaryFile left(first);
  const BinaryFile right(second);
  const bool is_plain_copy = one->search_paths == other->search_paths;
  if (!is_plain_copy && is_macho(left.bytes().head(4)) && is_macho(right.bytes().head(4)))
    return macho_uuid(left.bytes()) == macho_uuid(right.bytes());
  const auto ours = elf_constant_sections(left.bytes());
  const auto theirs = elf_constant_sections(right.bytes());
  if (is_plain_copy || ours.empty()) return have_same_bytes(left.bytes(), right.bytes());
  return std::equal(
      ours.begin(), ours.end(), theirs.begin(), theirs.end(),
      [](const auto& mine, const auto& its) { return have_same_bytes(mine.second, its.second); });
} catch (const Corrupt&) {
  return false;
}

}  // namespace vt
