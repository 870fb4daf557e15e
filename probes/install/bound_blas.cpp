#include "probes/install/bound_blas.h"

#include "probes/binary/binary_file.h"

namespace vt {
namespace {

std::optional<Bytes> macho_slice(const Bytes& file, const OrOther<Arch>& arch) {
  if (is_macho(file.head(8))) return file;
  if (!is_fat_macho(file.head(8))) return std::nullopt;
  for (const Bytes& slice : fat_slices(file)) {
    if (read_macho(slice).arch == arch) return slice;
  }
  return std::nullopt;
}

// An install name such as @rpath/libblas.3.dylib is often a link to the file that dyld reports.
std::string loaded_file_for(const std::string& install_name, const Strings& loaded) {
  for (const fs::path file : loaded) {
    if (file == install_name || same_file(file.parent_path() / file_name(install_name), file)) return file;
  }
  return install_name;
}

}  // namespace

void correct_blas_provider(Runtime& runtime, const fs::path& cpu_library, const OrOther<Arch>& arch) {
  const BinaryFile file(cpu_library);
  const auto slice = macho_slice(file.bytes(), arch);
  if (!slice) return;
  for (const char* symbol : {"_sgemm_", "_sgemm$NEWLAPACK", "_cblas_sgemm"}) {
    const auto source = macho_symbol_source(*slice, symbol);
    if (!source) continue;
    if (*source != kAnyLoadedLibrary)
      runtime.providers["sgemm_"] =
          source->empty() ? cpu_library.string() : loaded_file_for(*source, runtime.loaded);
    return;
  }
  runtime.providers.erase("sgemm_");
}

}  // namespace vt
