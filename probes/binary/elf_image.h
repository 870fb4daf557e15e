#pragma once

// ELF, as the dynamic loader sees it: by program headers, since sections may be stripped.

#include "probes/binary/bytes.h"

namespace vt {

class ElfImage {
 public:
  enum SegmentType : std::uint32_t { Load = 1, Dynamic = 2, Interpreter = 3, GnuStack = 0x6474e551 };
  enum Tag : std::uint32_t {
    End = 0,
    Needed = 1,
    Hash = 4,
    StringTable = 5,
    SymbolTable = 6,
    StringTableSize = 10,
    Soname = 14,
    Rpath = 15,
    Runpath = 29,
    GnuHash = 0x6ffffef5,
    SymbolVersions = 0x6ffffff0,
    Flags1 = 0x6ffffffb,
    VersionDefinitions = 0x6ffffffc,
    VersionDefinitionCount = 0x6ffffffd,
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
  struct VersionNeed {
    std::string library;
    std::string version;
    std::uint64_t index;  // by which symbols refer to it
  };

  // An object file has no segments.
  explicit ElfImage(const Bytes& file);

  [[nodiscard]] const Bytes& file() const { return file_; }
  [[nodiscard]] unsigned word() const { return word_; }
  [[nodiscard]] const std::vector<Segment>& segments() const { return segments_; }
  [[nodiscard]] const Segment* segment(SegmentType type) const;

  // Of the dynamic table:
  [[nodiscard]] bool has(Tag tag) const { return entries_.contains(tag); }
  [[nodiscard]] std::uint64_t value(Tag tag) const { return has(tag) ? entries_.find(tag)->second : 0; }
  // From where the entry points to the end of that segment.
  [[nodiscard]] Bytes table(Tag tag) const;
  [[nodiscard]] Bytes strings() const;
  [[nodiscard]] Strings names(Tag tag) const;
  [[nodiscard]] std::vector<VersionNeed> version_needs() const;

 private:
  void read_segments(std::uint64_t offset, std::uint64_t entry_size, std::uint64_t count);
  void read_dynamic(const Bytes& table);

  unsigned word_;
  Bytes file_;
  std::vector<Segment> segments_;
  std::multimap<std::uint64_t, std::uint64_t> entries_;
};

}  // namespace vt
