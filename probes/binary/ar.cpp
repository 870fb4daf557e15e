// Static archives in the GNU, BSD and Microsoft dialects.

#include <charconv>

#include "harness/model/version.h"
#include "probes/binary/binary.h"

namespace vt {
namespace {

std::uint64_t decimal(const std::string& field) {
  const std::string digits = trim(field);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc() || end != digits.data() + digits.size())
    throw Corrupt("a member's size is no number");
  return value;
}

std::optional<Binary> read_member(const std::string& name, Bytes member) {
  // GNU and Microsoft name their indexes "/", "//" and the like; "/123" is a long name.
  if (name.starts_with('/') && (name[1] < '0' || name[1] > '9')) return std::nullopt;
  if (name.starts_with("#1/")) {  // BSD puts a long name before the content
    const auto length = decimal(name.substr(3));
    member.require(0, length, "a member's name");
    if (member.head(9) == "__.SYMDEF") return std::nullopt;
    member = member.window(length, member.size() - length, "a member");
  }
  if (name.starts_with("__.SYMDEF")) return std::nullopt;
  const std::string head = member.head(8);
  if (head.starts_with("\177ELF")) return read_elf(member);
  return is_macho(head) ? read_macho(member) : read_coff_object(member);
}

}  // namespace

std::vector<Binary> read_static_archive(const Bytes& file) {
  constexpr std::uint64_t kHeaderSize = 60;
  std::map<std::string, Binary> rows;
  for (std::uint64_t at = 8; at < file.size();) {
    const std::string header = file.window(at, kHeaderSize, "a member's header").head(kHeaderSize);
    if (!header.ends_with("`\n")) throw Corrupt("a member's header is damaged");
    const Bytes member = file.window(at + kHeaderSize, decimal(header.substr(48, 10)), "a member");
    at += kHeaderSize + member.size() + member.size() % 2;
    const auto object = read_member(header.substr(0, 16), member);
    if (!object) continue;
    Binary& row = rows[object->format.name() + object->arch.name()];
    row.format = object->format;
    row.arch = object->arch;
    row.kind = Binary::Kind::Archive;
    if (row.platform.empty()) row.platform = object->platform;
    row.min_os = newer_version(row.min_os, object->min_os);
    row.sdk = newer_version(row.sdk, object->sdk);
  }
  std::vector<Binary> result;
  result.reserve(rows.size());
  for (auto& [key, row] : rows) result.push_back(std::move(row));
  return result;
}

}  // namespace vt
