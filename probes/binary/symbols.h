#pragma once

#include <set>

#include "probes/binary/bytes.h"

namespace vt {

struct Import {
  std::string name;       // without Mach-O's leading underscore; "#7" for an ordinal of a DLL
  std::string library{};  // that must have it, as the file names it; "" if any loaded one will do
  std::string version{};  // ELF's
};

// What a binary needs from others, and what it offers them. Adding throws Corrupt past limits that no
// real file comes near.
class Symbols {
 public:
  void add_import(Import wanted);
  // A version that is not the default one serves only those who ask for it.
  void add_export(std::string_view name, std::string_view version = "", bool is_default = true);
  void add_version(std::string version);
  // Call it after the last export.
  void finish();

  // Only the strong ones: a weak import may stay unresolved.
  [[nodiscard]] const std::vector<Import>& imports() const { return imports_; }
  [[nodiscard]] bool imports_any(bool (*matches)(const std::string& name)) const {
    return std::any_of(imports_.begin(), imports_.end(),
                       [&](const Import& each) { return matches(each.name); });
  }
  [[nodiscard]] bool exports(const Import& wanted) const;
  [[nodiscard]] const Strings& versions() const { return versions_; }
  [[nodiscard]] std::uint64_t bytes_held() const { return import_bytes_ + 8 * exports_.size(); }

 private:
  std::vector<Import> imports_;
  std::vector<std::uint64_t> exports_;  // hashes, which take a tenth of the names' memory
  Strings versions_;
  std::uint64_t import_bytes_ = 0;
  std::uint64_t export_bytes_ = 0;
};

}  // namespace vt
