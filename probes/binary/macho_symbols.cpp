#include "probes/binary/binary.h"
#include "probes/binary/macho_commands.h"

namespace vt {
namespace {

constexpr std::uint64_t kListEntrySize = 16;  // of nlist_64
constexpr std::uint64_t kForDebugger = 0xe0;
constexpr std::uint64_t kDefinedBits = 0x0e;
constexpr std::uint64_t kExternal = 0x01;

// Only 64-bit files have them read.
struct MachOTables {
  explicit MachOTables(const Bytes& file) {
    using enum LoadCommand;
    if (file.number(0, 1) != 0xcf) return;
    for_each_command(file, [&](LoadCommand kind, const Bytes& command) {
      if (kind == SymbolTable) {
        list = file.window(command.number(8, 4), command.number(12, 4) * kListEntrySize, "its symbol table");
        names = data_of(file, command, 16, "its string table");
      }
      if (kind == DyldInfo || kind == DyldInfoOnly || kind == ExportsTrie)
        trie = data_of(file, command, kind == ExportsTrie ? 8 : 40, "its export table");
      if (kind == LoadDylib || kind == LoadWeakDylib || kind == ReexportDylib || kind == LazyLoadDylib ||
          kind == LoadUpwardDylib)
        add_bounded(libraries, name_in(command));
    });
  }

  // "" for a symbol that is left to dynamic_lookup, or to the program that loads a bundle.
  [[nodiscard]] std::string library_of(std::uint64_t entry) const {
    const auto ordinal = list.number(entry + 7, 1);
    return ordinal >= 1 && ordinal <= libraries.size() ? libraries[ordinal - 1] : "";
  }

  Bytes list = Bytes::of_memory({});
  Bytes names = Bytes::of_memory({});
  std::optional<Bytes> trie;  // what dyld goes by; files for macOS 10.5 have none
  Strings libraries;
};

std::string_view without_underscore(std::string_view name) {
  return name.substr(name.starts_with('_') ? 1 : 0);
}

std::uint64_t take_uleb128(const Bytes& bytes, std::uint64_t& at) {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const std::uint64_t byte = bytes.number(at++, 1);
    value |= (byte & 0x7fU) << shift;
    if (byte < 0x80) return value;
  }
  throw Corrupt("a number in its export table has no end");
}

void add_exports_of_trie(const Bytes& trie, Symbols& symbols) {
  struct Edge {
    std::uint64_t node;
    std::size_t depth;  // the length of the name before its letters
    std::string letters;
  };
  std::string name;
  std::uint64_t bytes_read = 0;
  for (std::vector<Edge> pending{{0, 0, ""}}; !pending.empty() && trie.size() > 0;) {
    const Edge edge = std::move(pending.back());
    pending.pop_back();
    name.resize(edge.depth);
    name += edge.letters;
    std::uint64_t at = edge.node;
    const std::uint64_t symbol_size = take_uleb128(trie, at);
    if (symbol_size != 0) symbols.add_export(without_underscore(name));
    at += symbol_size;
    for (std::uint64_t left = trie.number(at++, 1); left > 0; --left) {
      std::string letters = trie.c_string(at);
      at += letters.size() + 1;
      // A tree has each of its bytes read once.
      bytes_read += letters.size() + 2;
      if (bytes_read > trie.size()) throw Corrupt("its export table runs in a circle");
      pending.push_back({take_uleb128(trie, at), name.size(), std::move(letters)});
    }
  }
}

// Where the name is in a string table. Linkers may let it share the tail of a longer one.
std::set<std::uint64_t> offsets_of(const Bytes& names, const std::string& name) {
  std::set<std::uint64_t> offsets;
  for (auto at = names.find(name + '\0'); at && offsets.size() < 64; at = names.find(name + '\0', *at + 1))
    offsets.insert(*at);
  return offsets;
}

}  // namespace

Symbols read_macho_symbols(const Bytes& file) {
  constexpr std::uint64_t kTwoLevelNames = 0x80;
  constexpr std::uint64_t kMayBeAbsent = 0x40;
  constexpr std::uint64_t kOfWeakDefinition = 0x80;  // such as an inline function: any library's copy will do
  const MachOTables tables(file);
  const Bytes list = tables.list.in_memory();
  const bool names_libraries = (file.number(24, 4) & kTwoLevelNames) != 0;
  Symbols symbols;
  for (std::uint64_t at = 0; at < list.size(); at += kListEntrySize) {
    const auto type = list.number(at + 4, 1);
    const auto flags = list.number(at + 6, 1);
    const bool is_defined = (type & kDefinedBits) != 0;
    if ((type & (kForDebugger | kExternal)) != kExternal) continue;
    if (is_defined ? tables.trie.has_value() : (flags & kMayBeAbsent) != 0) continue;
    const std::string name(without_underscore(tables.names.c_string(list.number(at, 4))));
    if (is_defined) {
      symbols.add_export(name);
    } else {
      symbols.add_import(
          {name, names_libraries && (flags & kOfWeakDefinition) == 0 ? tables.library_of(at) : ""});
    }
  }
  if (tables.trie) add_exports_of_trie(tables.trie->in_memory(), symbols);
  symbols.finish();
  return symbols;
}

bool macho_is_python_module(const Bytes& file) {
  const MachOTables tables(file);
  return tables.names.find("_PyInit_") || tables.names.find("_PyModExport_");
}

std::optional<std::string> macho_symbol_source(const Bytes& file, const std::string& symbol) {
  const MachOTables tables(file);
  const auto offsets = offsets_of(tables.names, symbol);
  for (std::uint64_t at = 0; !offsets.empty() && at < tables.list.size(); at += kListEntrySize) {
    if (!offsets.contains(tables.list.number(at, 4))) continue;
    const auto type = tables.list.number(at + 4, 1);
    if ((type & kForDebugger) != 0) continue;
    if ((type & kDefinedBits) != 0) return "";
    return tables.library_of(at).empty() ? kAnyLoadedLibrary : tables.library_of(at);
  }
  return std::nullopt;
}

}  // namespace vt
