#include "probes/binary/code_places.h"

#include <unordered_map>

#include "harness/model/wording.h"
#include "probes/binary/binary_file.h"
#include "probes/binary/elf_sections.h"

namespace vt {
namespace {

// The table lists each source file, and then its local symbols. The others have no file there.
class SymbolTable {
 public:
  SymbolTable(const Bytes& symbols, const Bytes& names) : names_(names.read(0, names.size())) {
    constexpr std::uint64_t kSymbolSize = 24;
    constexpr std::uint64_t kFunction = 2;
    constexpr std::uint64_t kFile = 4;
    std::string_view source;
    for (std::uint64_t at = 0; at + kSymbolSize <= symbols.size(); at += kSymbolSize) {
      const std::uint64_t kind = symbols.number(at + 4, 1);
      if (kind != kFile && (kind & 0xfU) != kFunction) continue;
      const std::string_view name =
          names_.c_str() + std::min<std::uint64_t>(symbols.number(at, 4), names_.size());
      if (kind == kFile) {
        source = name.substr(name.rfind('/') + 1);
        continue;
      }
      const bool is_local = kind == kFunction;
      functions_.push_back(
          {symbols.number(at + 8, 8), symbols.number(at + 16, 8), name, is_local ? source : ""});
      if (is_local && name.ends_with(kColdPart))
        sources_of_cold_parts_[name.substr(0, name.size() - kColdPart.size())] = source;
    }
    std::sort(functions_.begin(), functions_.end(), [](const Function& a, const Function& b) {
      return std::pair(a.start, a.size) < std::pair(b.start, b.size);
    });
  }

  [[nodiscard]] CodePlace place_of(std::uint64_t address) const {
    const auto after =
        std::partition_point(functions_.begin(), functions_.end(),
                             [&](const Function& function) { return function.start <= address; });
    const auto found = std::make_reverse_iterator(after);
    if (found == functions_.rend() || address - found->start >= found->size) return {};
    // GCC gives most functions a local part for their rare paths. Failing that, one object's code lies
    // together.
    const auto cold = sources_of_cold_parts_.find(found->name);
    if (found->source.empty() && cold != sources_of_cold_parts_.end())
      return {std::string(found->name), std::string(cold->second)};
    const auto neighbour = std::find_if(found, functions_.rend(),
                                        [](const Function& function) { return !function.source.empty(); });
    return {std::string(found->name), neighbour == functions_.rend() ? "" : std::string(neighbour->source)};
  }

 private:
  static constexpr std::string_view kColdPart = ".cold";
  struct Function {
    std::uint64_t start;
    std::uint64_t size;
    std::string_view name;
    std::string_view source;
  };

  std::string names_;
  std::vector<Function> functions_;
  std::unordered_map<std::string_view, std::string_view> sources_of_cold_parts_;
};

// Where gdb looks: by the build's id, and by the name that objcopy noted.
std::vector<fs::path> debug_files_of(const fs::path& library) {
  constexpr std::uint64_t kNoteHeader = 16;
  const BinaryFile file(library);
  std::vector<fs::path> files;
  if (const auto note = elf_section(file.bytes(), ".note.gnu.build-id"); note && note->size() > kNoteHeader) {
    std::string id;
    for (const unsigned char byte : note->head(256).substr(kNoteHeader)) id += fmt::format("{:02x}", byte);
    files.emplace_back("/usr/lib/debug/.build-id/" + id.insert(2, "/") + ".debug");
  }
  if (const auto link = elf_section(file.bytes(), ".gnu_debuglink")) {
    const fs::path folder = fs::canonical(library).parent_path();
    for (const fs::path& place :
         {folder, folder / ".debug", fs::path("/usr/lib/debug") / folder.relative_path()})
      files.push_back(place / file_name(link->c_string(0)));
  }
  return files;
}

}  // namespace

std::optional<std::vector<CodePlace>> places_in_elf(const Bytes& file,
                                                    const std::vector<std::uint64_t>& addresses) {
  const auto symbols = elf_section(file, ".symtab");
  const auto names = elf_section(file, ".strtab");
  if (!symbols || !names) return std::nullopt;
  const SymbolTable table(*symbols, *names);
  std::vector<CodePlace> places(addresses.size());
  for (std::size_t i = 0; i < addresses.size(); ++i) places[i] = table.place_of(addresses[i]);
  return places;
}

std::vector<CodePlace> places_in_code(const fs::path& library, const std::vector<std::uint64_t>& addresses) {
  std::vector<fs::path> files = debug_files_of(library);
  files.insert(files.begin(), library);
  for (const auto& path : files) {
    if (!is_file(path)) continue;
    if (auto places = places_in_elf(BinaryFile(path).bytes(), addresses)) return std::move(*places);
  }
  return std::vector<CodePlace>(addresses.size());
}

}  // namespace vt
