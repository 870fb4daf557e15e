#include "probes/binary/binary.h"

namespace vt {
namespace {

std::vector<Binary> read_slice(const Bytes& bytes) {
  const std::string head = bytes.head(8);
  if (head.starts_with("\177ELF")) return {read_elf(bytes)};
  if (is_macho(head)) return {read_macho(bytes)};
  if (head == "!<arch>\n") return read_static_archive(bytes);
  if (head.starts_with("MZ")) {
    if (auto binary = read_pe(bytes)) return {*binary};
  }
  return {};
}

void read_beyond_headers(Binary& row, const Bytes& slice, Depth depth) {
  if (depth >= Depth::GpuCode && row.format != Format::MachO) row.cuda_code = read_cuda_code(slice);
  if (depth >= Depth::Symbols) {
    const auto read = row.format == Format::Elf  ? read_elf_symbols
                      : row.format == Format::Pe ? read_pe_symbols
                                                 : read_macho_symbols;
    row.symbols = std::make_shared<const Symbols>(read(slice));
  }
  if (depth == Depth::Everything && row.platform == "macos" &&
      row.arch.is_one_of({Arch::Arm64, Arch::Arm64e}))
    row.signature_fault = macho_signature_fault(slice);
}

}  // namespace

bool may_be_binary(std::string_view head) {
  return head.starts_with("\177ELF") || is_macho(head) || is_fat_macho(head) ||
         head.starts_with("!<arch>\n") || head.starts_with("MZ");
}

std::vector<Binary> read_binary(const Bytes& bytes, Depth depth) {
  const bool fat = is_fat_macho(bytes.head(8));
  std::vector<Binary> rows;
  for (const Bytes& slice : fat ? fat_slices(bytes) : std::vector{bytes}) {
    if (fat && !is_macho(slice.head(8)) && slice.head(8) != "!<arch>\n")
      throw Corrupt("a slice is no Mach-O file");
    for (auto& row : read_slice(slice)) {
      row.size = slice.size();
      const auto is_googletest = [](const std::string& name) { return contains(name, "gtest"); };
      row.googletest = row.kind == Binary::Kind::Program &&
                       (std::any_of(row.needed.begin(), row.needed.end(), is_googletest) ||
                        slice.find("GTEST_TOTAL_SHARDS"));
      if (row.is_loadable() && is_host_code(row)) read_beyond_headers(row, slice, depth);
      rows.push_back(std::move(row));
    }
  }
  return rows;
}

}  // namespace vt
