// A code signature holds a hash of each page of the file. Apple silicon kills a process that touches a
// page which no longer matches. Who signed it is not looked at.

#include "harness/model/wording.h"
#include "harness/os/digest.h"
#include "probes/binary/binary.h"
#include "probes/binary/macho_commands.h"

namespace vt {
namespace {

constexpr std::uint64_t kEmbeddedSignature = 0xfade0cc0;
constexpr std::uint64_t kCodeDirectory = 0xfade0c02;

// A signature may have one for each kind of hash, the strongest last.
Bytes last_code_directory(const Bytes& signature) {
  if (signature.number(0, 4) != kEmbeddedSignature) throw Corrupt("it starts wrongly");
  std::optional<Bytes> directory;
  for (std::uint64_t i = 0; i < signature.number(8, 4); ++i) {
    const std::uint64_t at = signature.number(16 + 8 * i, 4);
    if (signature.number(at, 4) == kCodeDirectory)
      directory = signature.window(at, signature.number(at + 4, 4), "its list of pages");
  }
  if (!directory) throw Corrupt("it has no list of pages");
  return directory->in_memory();
}

std::string changed_pages(const Bytes& file, const Bytes& directory, std::uint64_t signed_size) {
  static const std::map<std::uint64_t, std::string> algorithms{
      {1, "sha1"}, {2, "sha256"}, {3, "sha256"}, {4, "sha384"}};
  const std::uint64_t pages = directory.number(28, 4);
  const std::uint64_t hash_size = directory.number(36, 1);
  const std::uint64_t page_bits = directory.number(39, 1);
  if (!algorithms.contains(directory.number(37, 1)) || hash_size < 20 || page_bits < 9 || page_bits > 24)
    throw Corrupt("its kind of hash or size of page is unknown");
  const std::uint64_t page_size = std::uint64_t{1} << page_bits;
  if (directory.number(32, 4) != signed_size || pages != (signed_size + page_size - 1) / page_size)
    return "its code signature was made for a file of another size";
  Digest digest(algorithms.at(directory.number(37, 1)));
  std::uint64_t changed = 0;
  for (std::uint64_t page = 0; page < pages; ++page) {
    digest.add(file.read(page * page_size, std::min(page_size, signed_size - page * page_size)));
    if (!digest.finish().starts_with(directory.read(directory.number(16, 4) + page * hash_size, hash_size)))
      ++changed;
  }
  return changed == 0 ? ""
                      : fmt::format("its code signature does not match {} of its {}", changed,
                                    count_of(pages, "page"));
}

}  // namespace

std::string macho_signature_fault(const Bytes& file) try {
  std::optional<Bytes> found;
  for_each_command(file, [&](LoadCommand kind, const Bytes& command) {
    if (kind == LoadCommand::CodeSignature) found = command;
  });
  if (!found) return "it has no code signature";
  const Bytes signature = data_of(file, *found, 8, "it").in_order(std::endian::big);
  return changed_pages(file, last_code_directory(signature), found->number(8, 4));
} catch (const Corrupt& error) {
  return std::string("its code signature is damaged: ") + error.what();
}

}  // namespace vt
