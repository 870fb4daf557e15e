// ELF, as the dynamic loader sees it: by program headers, since sections may be stripped.

#include "probes/binary/binary.h"

namespace vt {
namespace {

enum SegmentType : std::uint32_t { Load = 1, Dynamic = 2, Interpreter = 3, GnuStack = 0x6474e551 };
enum Tag : std::uint32_t {
  End = 0,
  Needed = 1,
  StringTable = 5,
  StringTableSize = 10,
  Soname = 14,
  Rpath = 15,
  Runpath = 29,
  Flags1 = 0x6ffffffb,
  VersionNeeds = 0x6ffffffe,
  VersionNeedCount = 0x6fffffff,
};

struct Segment {
  std::uint64_t type;
  std::uint64_t flags;
  std::uint64_t offset;
  std::uint64_t address;
  std::uint64_t size;
  std::uint64_t alignment;
};

OrOther<Arch> elf_architecture(std::uint64_t machine, std::endian order) {
  using enum Arch;
  static const std::map<std::uint64_t, Arch> known{
      {3, X86},    {21, Ppc64},   {22, S390x},    {40, Arm},  {62, X86_64},      {183, Arm64},
      {190, Cuda}, {224, AmdGpu}, {243, Riscv64}, {247, Bpf}, {258, Loongarch64}};
  if (machine == 21 && order == std::endian::little) return Ppc64le;
  return known.contains(machine) ? known.at(machine)
                                 : OrOther<Arch>::named("machine-" + std::to_string(machine));
}

class ElfReader {
 public:
  explicit ElfReader(const Bytes& file)
      : word_(file.number(4, 1) == 2 ? 8 : 4),
        file_(file.in_order(file.number(5, 1) == 2 ? std::endian::big : std::endian::little)) {}

  Binary read() && {
    const auto is_one_or_two = [&](std::uint64_t offset) { return file_.number(offset, 1) - 1 < 2; };
    if (!is_one_or_two(4) || !is_one_or_two(5)) throw Corrupt("its ELF class or byte order is invalid");
    binary_.format = Format::Elf;
    binary_.arch = elf_architecture(file_.number(18, 2),
                                    file_.number(5, 1) == 1 ? std::endian::little : std::endian::big);
    const std::uint64_t sizes = 28 + 3 * word_;  // where e_ehsize starts
    file_.require(file_.number(24 + 2 * word_, word_),
                  file_.number(sizes + 6, 2) * file_.number(sizes + 8, 2), "its section table");
    const auto type = file_.number(16, 2);
    if (type != 2 && type != 3) return binary_;
    binary_.kind = type == 2 ? Binary::Kind::Program : Binary::Kind::Library;
    read_segments(file_.number(24 + word_, word_), file_.number(sizes + 2, 2), file_.number(sizes + 4, 2));
    if (const Segment* dynamic = segment(Dynamic))
      read_dynamic(file_.window(dynamic->offset, dynamic->size, "its dynamic table"));
    if (segment(Interpreter) != nullptr && binary_.install_name.empty()) binary_.kind = Binary::Kind::Program;
    // Without the marker, glibc on x86 takes a library to need an executable stack.
    const Segment* stack = segment(GnuStack);
    binary_.executable_stack =
        stack != nullptr ? (stack->flags & 1U) != 0 : binary_.arch.is_one_of({Arch::X86, Arch::X86_64});
    return binary_;
  }

 private:
  void read_segments(std::uint64_t offset, std::uint64_t entry_size, std::uint64_t count) {
    for (std::uint64_t i = 0; i < count; ++i) {
      const Bytes entry = file_.window(offset + i * entry_size, entry_size, "its program header table");
      const auto field = [&](std::uint64_t index) { return entry.number(index * word_, word_); };
      const Segment next{entry.number(0, 4), entry.number(word_ == 8 ? 4 : 24, 4),
                         field(1),           field(2),
                         field(4),           field(word_ == 8 ? 6 : 7)};
      segments_.push_back(next);
      if (next.type != Load || next.size == 0) continue;
      file_.require(next.offset, next.size, "a segment");
      // A page must divide both the alignment and the distance from file offset to address.
      const std::uint64_t bits = next.alignment | (next.address - next.offset) | binary_.page_size;
      binary_.page_size = bits & (~bits + 1);
    }
    if (segment(Load) == nullptr) throw Corrupt("it has no segment to load");
  }

  [[nodiscard]] const Segment* segment(SegmentType type) const {
    const auto found =
        std::find_if(segments_.begin(), segments_.end(), [&](const Segment& s) { return s.type == type; });
    return found == segments_.end() ? nullptr : &*found;
  }

  [[nodiscard]] Bytes from_address(std::uint64_t address) const {
    for (const auto& s : segments_) {
      if (s.type == Load && address >= s.address && address - s.address < s.size) {
        return file_.window(s.offset + (address - s.address), s.size - (address - s.address), "a segment");
      }
    }
    throw Corrupt("its dynamic table points outside every segment");
  }

  void read_dynamic(const Bytes& table) {
    if (table.size() == 0) return;  // a file of debug information only
    std::multimap<std::uint64_t, std::uint64_t> entries;
    for (std::uint64_t at = 0; at < table.size() && table.number(at, word_) != End;
         at += std::uint64_t{2} * word_) {
      if (entries.size() > 4096) throw Corrupt("its dynamic table has no end");
      entries.emplace(table.number(at, word_), table.number(at + word_, word_));
    }
    const auto value = [&](Tag tag) { return entries.contains(tag) ? entries.find(tag)->second : 0; };
    if (!entries.contains(StringTable)) throw Corrupt("its dynamic table has no strings");
    const Bytes strings =
        from_address(value(StringTable)).window(0, value(StringTableSize), "its string table");
    for (const auto& [tag, offset] : entries) {
      if (tag == Needed) add_bounded(binary_.needed, strings.c_string(offset));
    }
    if (entries.contains(Soname)) binary_.install_name = strings.c_string(value(Soname));
    const Tag paths = entries.contains(Runpath) ? Runpath : Rpath;
    if (entries.contains(paths)) binary_.search_paths = split(strings.c_string(value(paths)), ":");
    constexpr std::uint64_t kPositionIndependentProgram = 0x08000000;
    if ((value(Flags1) & kPositionIndependentProgram) != 0) binary_.kind = Binary::Kind::Program;
    if (entries.contains(VersionNeeds))
      read_version_needs(from_address(value(VersionNeeds)), value(VersionNeedCount), strings);
  }

  void read_version_needs(const Bytes& table, std::uint64_t count, const Bytes& strings) {
    Strings all;
    for (std::uint64_t i = 0, at = 0; i < count; ++i, at += table.number(at + 12, 4)) {
      add_bounded(all, strings.c_string(table.number(at + 4, 4)));
      Strings& versions = binary_.symbol_versions[all.back()];
      std::uint64_t item = at + table.number(at + 8, 4);
      for (std::uint64_t k = table.number(at + 2, 2); k > 0; --k, item += table.number(item + 12, 4)) {
        add_bounded(all, strings.c_string(table.number(item + 8, 4)));
        versions.push_back(all.back());
      }
    }
  }

  unsigned word_;
  Bytes file_;
  std::vector<Segment> segments_;
  Binary binary_;
};

}  // namespace

Binary read_elf(const Bytes& file) { return ElfReader(file).read(); }

}  // namespace vt
