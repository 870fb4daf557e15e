#include "suites/extension/fit.h"

#include "harness/model/error.h"
#include "harness/model/wording.h"
#include "probes/binary/symbol_names.h"
#include "probes/binary/system_libraries.h"
#include "probes/loader/load_package.h"
#include "probes/package/inventory.h"
#include "suites/audit/audit.h"
#include "suites/audit/missing_symbols.h"
#include "suites/extension/displaced_blas.h"
#include "suites/extension/promises.h"

namespace vt {
namespace {

const std::string kRebuild = "Rebuild it against this libtorch, or take the libtorch that it was built for.";

std::string platform_title(const Binary& binary) {
  return binary.arch.name() + ' ' + os_title(os_of(binary.format));
}

// Those that use libtorch, or else all: a package may carry a helper for another platform.
std::vector<Binary> files_that_matter(const Package& package) {
  std::vector<Binary> files = package.binaries;
  std::erase_if(files, [](const Binary& binary) { return !binary.is_loadable() || !is_host_code(binary); });
  if (std::any_of(files.begin(), files.end(), extends_torch))
    std::erase_if(files, std::not_fn(extends_torch));
  return files;
}

const Binary& cpu_library_for(const std::vector<Binary>& files, const Package& libtorch) {
  const Binary* found = nullptr;
  for (const auto& binary : libtorch.binaries) {
    if (binary.kind != Binary::Kind::Library || bare_library_name(binary.path) != "torch_cpu") continue;
    if (found == nullptr || (!files.empty() && go_together(files[0], binary))) found = &binary;
  }
  if (found == nullptr)
    throw Unverified("--extension needs a shared libtorch to compare with, and " + libtorch.name +
                     " has no libtorch_cpu that can be read");
  return *found;
}

Observation architecture_fit(const Extension& extension, const std::vector<Binary>& files,
                             const Binary& cpu_library) {
  StringMap misfits;
  for (const auto& file : files) misfits.emplace(file.path, platform_title(file));
  for (const auto& file : files) {
    if (go_together(file, cpu_library)) misfits.erase(file.path);
  }
  if (misfits.empty()) return {extension.id("architecture"), kRight, platform_title(cpu_library)};
  Strings paths;
  for (const auto& [path, platform] : misfits) {
    if (platform == misfits.begin()->second) paths.push_back(path);
  }
  return {extension.id("architecture"), kUnmet,
          fmt::format("{} {} for {}, but this libtorch is for {}", first_few(paths),
                      paths.size() == 1 ? "is" : "are", misfits.begin()->second, platform_title(cpu_library)),
          "Build both for the same architecture and OS."};
}

bool uses_python(const Image* image) {
  const auto is_python = [](const std::string& name) {
    return name.starts_with("Py") || name.starts_with("_Py");
  };
  const Binary& binary = image->binary();
  return std::any_of(binary.needed.begin(), binary.needed.end(),
                     [](const auto& name) { return bare_library_name(name) == "torch_python"; }) ||
         (binary.symbols && binary.symbols->imports_any(is_python));
}

// A whole copy of libtorch is left out on purpose, and is no news.
Strings files_taken_for_libtorch(const Package& package) {
  Strings findings;
  for (const auto& binary : package.binaries) {
    if (bare_library_name(binary.path) == "torch_cpu") return {};
    if (binary.is_loadable() && is_torch_library(binary.path))
      findings.push_back(binary.path +
                         " has the name of one of libtorch's own libraries, so it was not tried");
  }
  return findings;
}

template <typename Pointers>
void add_binaries(std::vector<const Binary*>& binaries, const Pointers& images) {
  for (const auto& image : images) binaries.push_back(&image->binary());
}

class LinkedFit {
 public:
  LinkedFit(const Extension& extension, const Package& libtorch, const Build& build,
            const Binary& cpu_library)
      : extension_(extension),
        build_(build),
        own_files_(extension.package),
        torch_files_(libtorch),
        loaded_(load_extension(own_files_, torch_files_, cpu_library)) {
    std::set<FilePointer> seen;
    for (const auto& image : loaded_.own) {
      if (extends_torch(image->binary()) && seen.insert(image->file).second) users_.push_back(image.get());
    }
  }

  [[nodiscard]] Observation libraries() const {
    std::map<std::string, Strings> absent;
    for (const Image* image : users_) {
      for (const auto& name : image->binary().needed) {
        if (image->libraries.at(name) == nullptr && is_torch_library(name))
          absent[name].push_back(image->binary().path);
      }
    }
    Strings serious;
    Strings minor;
    for (const auto& [name, users] : absent) {
      const std::string finding =
          "this libtorch lacks " + name + ", which is needed by " + first_few(users, 2) + ": ";
      if (bare_library_name(name) == "torch_python" && !has_library_like(name)) {
        minor.push_back(finding + "it comes with the Python package, so its symbols were not checked");
      } else {
        serious.push_back(finding + (has_library_like(name) ? "its own has another name or path"
                                                            : "that part is left out of this build"));
      }
    }
    if (const Strings unreachable = own_libraries_out_of_reach(); serious.empty() && !unreachable.empty())
      return by_weight(extension_.id("needed"), unreachable, minor, kGiveSearchPath);
    return by_weight(extension_.id("needed"), serious, minor,
                     serious.empty() ? "Name the torch package with --torch or --python." : kRebuild);
  }

  [[nodiscard]] Observation abi() const {
    Strings serious;
    Strings minor;
    for (const Image* image : users_) {
      const Binary& binary = image->binary();
      std::vector<Import> from_torch = binary.symbols->imports();
      std::erase_if(from_torch, [](const Import& wanted) {
        return !is_torch_library(wanted.library) && !is_torch_symbol(wanted.name);
      });
      // Through the stable C interface, no C++ type crosses.
      if (std::none_of(from_torch.begin(), from_torch.end(),
                       [](const Import& wanted) { return wanted.name.starts_with("_Z"); }))
        continue;
      const std::string crossing = abi_of_imports(from_torch, binary.format);
      const std::string abi =
          crossing.empty() ? abi_of_imports(binary.symbols->imports(), binary.format) : crossing;
      if (!abi.empty() && !build_.abi.empty() && abi != build_.abi)
        (crossing.empty() ? minor : serious)
            .push_back(binary.path + " was built with " + abi_title(abi) + ", but this libtorch with " +
                       abi_title(build_.abi));
    }
    return by_weight(
        extension_.id("abi"), serious, minor,
        "Rebuild it with libtorch's setting, which find_package(Torch) and torch.utils.cpp_extension supply.",
        abi_title(build_.abi));
  }

  [[nodiscard]] Observation symbols() const {
    if (users_.empty())
      return {extension_.id("symbols"), kConcern,
              "none of its files is linked with libtorch or uses its symbols",
              "See that it is the file that you meant."};
    std::vector<const Binary*> all;
    add_binaries(all, loaded_.of_libtorch);
    add_binaries(all, loaded_.own);
    Strings serious;
    Strings minor;
    std::size_t resolved = 0;
    for (const Image* image : users_) {
      const MissingSymbols missing = find_missing_symbols(*image, all);
      resolved += missing.resolved;
      if (!missing.empty()) {
        serious.push_back(describe_missing_symbols(image->binary(), missing, build_, "this libtorch"));
      } else if (const std::string name = symbol_of_unlinked_library(*image); !name.empty()) {
        minor.push_back(image->binary().path + " uses " + readable_symbol(name) +
                        ", but is not linked with the library that has it, and Python does not make torch's "
                        "libraries global");
      }
    }
    return by_weight(extension_.id("symbols"), serious, minor,
                     serious.empty()
                         ? "Link it with each of torch's libraries that it uses, libtorch_python too."
                         : kRebuild,
                     count_of(resolved, "import") + " found");
  }

  [[nodiscard]] std::vector<LibraryToLoad> libraries_to_load() const {
    std::vector<LibraryToLoad> all;
    for (const Image* image : users_) {
      if (image->binary().kind != Binary::Kind::Library) continue;
      std::vector<const Image*> needed = image->closure();
      LibraryToLoad& next = all.emplace_back(
          LibraryToLoad{.needs_python = std::any_of(needed.begin(), needed.end(), uses_python)});
      // Its package's code would load its other libraries of operators first.
      std::reverse(needed.begin(), needed.end());
      for (const Image* other : needed) {
        const auto is_same_file = [&](const Image* user) { return user->file == other->file; };
        if (std::any_of(users_.begin(), users_.end(), is_same_file))
          next.paths.push_back(other->binary().path);
      }
    }
    return all;
  }

 private:
  // A package manager's folders are on every search path, and Windows has none. A library of operators is
  // loaded by the package's own code.
  [[nodiscard]] Strings own_libraries_out_of_reach() const {
    std::set<std::string> findings;
    for (const Image* user :
         extension_.package.has_package_manager() ? std::vector<const Image*>() : users_) {
      // One that another needs may rely on that one's search paths.
      if (user->loaded_by != nullptr || user->binary().format == Format::Pe) continue;
      DynamicLoader alone(std::bind_front(&PackageFiles::open, &own_files_), {});
      alone.load(user->file);
      for (const auto& image : alone.images()) {
        for (const auto& name : image->binary().needed) {
          if (image->libraries.at(name) != nullptr || is_torch_library(name) ||
              is_system_library(name, image->binary().format))
            continue;
          const std::string shipped = own_files_.find_by_name(file_name(name), image->binary());
          const FilePointer file =
              shipped.empty() ? nullptr : own_files_.open(own_files_.place_of(shipped), image->binary());
          if (file && !extends_torch(file->binary))
            findings.insert(image->binary().path + " cannot reach " + shipped + ", which is shipped with it");
        }
      }
    }
    return {findings.begin(), findings.end()};
  }

  [[nodiscard]] bool has_library_like(const std::string& name) const {
    return std::any_of(loaded_.of_libtorch.begin(), loaded_.of_libtorch.end(), [&](const auto& image) {
      return bare_library_name(image->binary().path) == bare_library_name(name);
    });
  }

  static std::string symbol_of_unlinked_library(const Image& image) {
    if (image.binary().format != Format::Elf || !uses_python(&image)) return "";
    std::vector<const Binary*> linked;
    add_binaries(linked, image.closure());
    const std::vector<Import> missing = find_missing_symbols(image, linked).imports;
    return missing.empty() ? "" : missing[0].name;
  }

  const Extension& extension_;
  const Build& build_;
  PackageFiles own_files_;
  PackageFiles torch_files_;
  LoadedExtension loaded_;
  std::vector<const Image*> users_;  // of libtorch
};

}  // namespace

Fit assess_fit(const Extension& extension, const Package& libtorch, const Build& build) {
  Strings damage;
  for (const auto& [path, why] : damaged_files(extension.package)) damage.push_back(join({path, why}, ": "));
  if (!damage.empty())
    return {{from_findings(extension.id("integrity"), damage, kUnmet, "Build or download it again.")}};
  const std::vector<Binary> files = files_that_matter(extension.package);
  const Binary& cpu_library = cpu_library_for(files, libtorch);
  Fit fit{{architecture_fit(extension, files, cpu_library)}};
  if (fit.observations[0].is_fault()) return fit;
  const LinkedFit linked(extension, libtorch, build, cpu_library);
  append(fit.observations, {assess_minimum_os(extension, libtorch, cpu_library), linked.libraries(),
                            linked.symbols(), linked.abi()});
  if (const auto blas = assess_displaced_blas(extension, files, cpu_library))
    fit.observations.push_back(*blas);
  if (const auto pin = assess_pin(extension, libtorch, build, cpu_library)) fit.observations.push_back(*pin);
  if (const auto python = assess_python_version(extension, libtorch)) fit.observations.push_back(*python);
  if (const Strings findings = files_taken_for_libtorch(extension.package); !findings.empty())
    fit.observations.push_back(from_findings(extension.id("names"), findings, kUnknown,
                                             "Rename it: a process loads only one library of a name."));
  fit.libraries = linked.libraries_to_load();
  return fit;
}

}  // namespace vt
