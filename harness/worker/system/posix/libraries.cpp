#include "harness/worker/system/libraries.h"

#include <dlfcn.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#else
#include <link.h>
#endif

namespace vt {

std::vector<std::string> loaded_libraries() {
  std::vector<std::string> paths;
#ifdef __APPLE__
  for (std::uint32_t i = 1; i < _dyld_image_count(); ++i) paths.emplace_back(_dyld_get_image_name(i));
#else
  dl_iterate_phdr(
      [](dl_phdr_info* image, std::size_t /*size*/, void* list) {
        const std::string path = image->dlpi_name;
        if (path.find('/') != std::string::npos) {
          static_cast<std::vector<std::string>*>(list)->push_back(path);
        }
        return 0;
      },
      &paths);
#endif
  return paths;
}

std::string load_library(const std::filesystem::path& file) {
  return dlopen(file.c_str(), RTLD_LAZY | RTLD_GLOBAL) != nullptr ? "" : dlerror();
}

void* find_symbol(const char* name) { return dlsym(RTLD_DEFAULT, name); }

void* find_symbol_in(const std::string& library, const char* name) {
  void* handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) return nullptr;
  void* symbol = dlsym(handle, name);
  dlclose(handle);
  return symbol;
}

std::string file_of(const void* address) {
  Dl_info place{};
  return address != nullptr && dladdr(address, &place) != 0 ? place.dli_fname : "";
}

}  // namespace vt
