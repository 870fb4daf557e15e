#pragma once

#include "probes/binary/bytes.h"

namespace vt {

// A Windows program or DLL, as its loader maps it.
class PeImage {
 public:
  enum Directory : std::uint8_t {
    Exports = 0,
    Imports = 1,
    LoadConfiguration = 10,
    DelayImports = 13,
    DotNet = 14
  };
  struct ImportedLibrary {
    std::string name;
    std::uint64_t symbols;  // the address of their list
  };

  // Nothing if this is only a DOS program, or text that starts with "MZ".
  static std::optional<PeImage> open(const Bytes& file);

  [[nodiscard]] const Bytes& file_header() const { return file_header_; }
  [[nodiscard]] const Bytes& optional_header() const { return optional_header_; }
  [[nodiscard]] unsigned word() const { return optional_header_.number(0, 2) == 0x20b ? 8 : 4; }
  // Its address, or 0.
  [[nodiscard]] std::uint64_t directory(Directory index) const;
  // From there to the end of that section.
  [[nodiscard]] Bytes from_address(std::uint64_t address) const;
  // Only the first eight letters of a name are kept.
  [[nodiscard]] std::optional<Bytes> section(const std::string& name) const;
  // Of Imports or DelayImports.
  [[nodiscard]] std::vector<ImportedLibrary> libraries(Directory index) const;

 private:
  struct Section {
    std::string name;
    std::uint64_t address;
    Bytes content;
  };
  PeImage(const Bytes& file, std::uint64_t start);

  Bytes file_header_;
  Bytes optional_header_;
  std::vector<Section> sections_;
};

}  // namespace vt
