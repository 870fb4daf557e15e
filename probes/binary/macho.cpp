#include "probes/binary/binary.h"
#include "probes/binary/macho_commands.h"

namespace vt {
namespace {

OrOther<Arch> macho_architecture(std::uint64_t type, std::uint64_t subtype) {
  if (type == 0x01000007) return (subtype & 0xffU) == 8 ? Arch::X86_64h : Arch::X86_64;
  if (type == 0x0100000c) return (subtype & 0xffU) == 2 ? Arch::Arm64e : Arch::Arm64;
  if (type == 7 || type == 12) return type == 7 ? Arch::X86 : Arch::Arm;
  return OrOther<Arch>::named("cpu-" + std::to_string(type));
}

// Packed as xxxx.yy.zz. Zero is unknown.
std::string version_text(std::uint64_t packed) {
  if (packed == 0) return "";
  const std::string patch = (packed & 0xffU) != 0 ? '.' + std::to_string(packed & 0xffU) : "";
  return std::to_string(packed >> 16U) + '.' + std::to_string(packed >> 8U & 0xffU) + patch;
}

void set_target(Binary& binary, std::uint64_t platform, const Bytes& command, std::uint64_t versions) {
  static const std::map<std::uint64_t, std::string> names{
      {1, "macos"}, {2, "ios"}, {3, "tvos"}, {4, "watchos"}, {6, "maccatalyst"}, {7, "ios-simulator"}};
  if (binary.platform == "macos") return;  // a library for both macOS and Catalyst names each
  binary.platform = names.contains(platform) ? names.at(platform) : "platform-" + std::to_string(platform);
  binary.min_os = version_text(command.number(versions, 4));
  binary.sdk = version_text(command.number(versions + 4, 4));
}

void read_command(Binary& binary, const Bytes& file, LoadCommand kind, const Bytes& command) {
  using enum LoadCommand;
  switch (kind) {
    case Segment32: return file.require(command.number(32, 4), command.number(36, 4), "a segment");
    case Segment64: return file.require(command.number(40, 8), command.number(48, 8), "a segment");
    case SymbolTable: return file.require(command.number(16, 4), command.number(20, 4), "its string table");
    case CodeSignature: return file.require(command.number(8, 4), command.number(12, 4), "its signature");
    case MinMacOS: return set_target(binary, 1, command, 8);
    case MinIOS: return set_target(binary, 2, command, 8);
    case BuildVersion: return set_target(binary, command.number(8, 4), command, 12);
    case ReexportDylib: add_bounded(binary.reexported, name_in(command)); [[fallthrough]];
    case LoadDylib:
    case LoadUpwardDylib: return add_bounded(binary.needed, name_in(command));
    case LazyLoadDylib:
    case LoadWeakDylib: return add_bounded(binary.optional, name_in(command));
    case SearchPath: return add_bounded(binary.search_paths, name_in(command));
    case IdDylib: binary.install_name = name_in(command); return;
    default: return;
  }
}

}  // namespace

void for_each_command(const Bytes& file, const std::function<void(LoadCommand, const Bytes&)>& visit) {
  const Bytes commands =
      file.window(file.number(0, 1) == 0xcf ? 32 : 28, file.number(20, 4), "its load command table");
  for (std::uint64_t left = file.number(16, 4), at = 0; left > 0; --left) {
    const Bytes command = commands.window(at, commands.number(at + 4, 4), "a load command");
    if (command.size() < 8) throw Corrupt("a load command has no size");
    visit(static_cast<LoadCommand>(command.number(0, 4)), command);
    at += command.size();
  }
}

bool is_macho(std::string_view head) {
  return head.starts_with("\xcf\xfa\xed\xfe") || head.starts_with("\xce\xfa\xed\xfe");
}

Binary read_macho(const Bytes& file) {
  Binary binary;
  binary.format = Format::MachO;
  binary.arch = macho_architecture(file.number(4, 4), file.number(8, 4));
  const auto type = file.number(12, 4);
  constexpr std::uint64_t kDylib = 6;
  constexpr std::uint64_t kBundle = 8;
  binary.kind = type == 2                           ? Binary::Kind::Program
                : type == kDylib || type == kBundle ? Binary::Kind::Library
                                                    : Binary::Kind::Object;

  for_each_command(
      file, [&](LoadCommand kind, const Bytes& command) { read_command(binary, file, kind, command); });
  binary.python_module = binary.kind == Binary::Kind::Library && macho_is_python_module(file);
  return binary;
}

std::string macho_uuid(const Bytes& file) {
  std::string uuid;
  for_each_command(file, [&](LoadCommand kind, const Bytes& command) {
    if (kind == LoadCommand::Uuid) uuid = command.read(8, 16);
  });
  return uuid;
}

// A Java class has the same magic number, and then a version of 45 or more.
bool is_fat_macho(std::string_view head) {
  return head.size() >= 8 && (head.starts_with("\xca\xfe\xba\xbe") || head.starts_with("\xca\xfe\xba\xbf")) &&
         Bytes::of_memory(head).in_order(std::endian::big).number(4, 4) < 45;
}

std::vector<Bytes> fat_slices(const Bytes& file) {
  const Bytes header = file.in_order(std::endian::big);
  const unsigned width = file.number(3, 1) == 0xbf ? 8 : 4;
  std::vector<Bytes> slices;
  for (std::uint64_t left = header.number(4, 4), at = 8; left > 0; --left, at += width == 8 ? 32 : 20) {
    slices.push_back(
        file.window(header.number(at + 8, width), header.number(at + 8 + width, width), "a slice"));
  }
  if (slices.empty()) throw Corrupt("it has no slice");
  return slices;
}

}  // namespace vt
