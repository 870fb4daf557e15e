// A libFuzzer target for the reader that VT_FUZZ_READER names: elf, macho, pe, ar, text or package.
// scripts/fuzz builds and runs it.

#include <cstdlib>

#include "harness/model/error.h"
#include "harness/model/version_range.h"
#include "probes/binary/binary.h"
#include "probes/binary/code_places.h"
#include "probes/binary/elf_sections.h"
#include "probes/binary/symbol_names.h"
#include "probes/package/claims.h"
#include "probes/package/includes.h"
#include "suites/audit/audit.h"

namespace {

void read_as_text(const std::string& text) {
  vt::certain_includes(text);
  vt::Record record(text);
  for (const auto& path : record.paths()) record.meet(path);
  vt::readable_symbol(text);
  vt::abi_of_symbol(text);
  vt::is_runtime_symbol(text);
  for (const vt::Package& package :
       {vt::Package{.metadata = text}, {.debian_control = text}, {.conda_index = text}}) {
    for (const auto& dependency : vt::read_claims(package).dependencies_on(vt::Os::Linux, vt::Arch::X86_64))
      vt::is_in_range("2.6.0", dependency.versions);
  }
}

void audit_as_package(std::string_view bytes) {
  static const vt::TemporaryFolder folder(".");
  const vt::fs::path path = folder.path() / "package";
  vt::fs::remove(path);
  vt::File(path, vt::File::Access::Replace).write(bytes);
  const vt::Package package = vt::scan_package(path, folder.path(), vt::Depth::Everything);
  vt::Build build;
  vt::describe_package(build, package);
  vt::audit(package, build, {});
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const std::string reader = std::getenv("VT_FUZZ_READER");
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  const vt::Bytes bytes = vt::Bytes::of_memory(input);
  try {
    if (reader == "text") read_as_text(std::string(input));
    if (reader == "package") audit_as_package(input);
    if (reader == "elf") vt::read_elf(bytes);
    if (reader == "elf") vt::elf_functions_at(bytes, {0x1000});
    if (reader == "elf") vt::places_in_elf(bytes, {0x1000});
    if (reader == "macho" && !vt::is_fat_macho(input)) vt::macho_symbol_source(bytes, "_sgemm_");
    if (reader == "pe") vt::read_pe(bytes);
    if (reader == "ar") vt::read_static_archive(bytes);
    if (vt::is_one_of(reader, {"elf", "macho", "pe"})) vt::read_binary(bytes, vt::Depth::Everything);
  } catch (const vt::Corrupt&) {
    return 0;  // these are the two ways in which a reader may refuse
  } catch (const vt::Unverified&) {
    return 0;
  }
  return 0;
}
