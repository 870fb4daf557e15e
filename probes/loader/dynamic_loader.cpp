#include "probes/loader/dynamic_loader.h"

#include "harness/os/files.h"
#include "harness/os/interrupt.h"

namespace vt {
namespace {

std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/')); }

void add_in_each(Strings& candidates, const Strings& folders, const std::string& name) {
  for (const auto& folder : folders) candidates.push_back(join({folder, name}, "/"));
}

std::string lookup_name(const std::string& name, const Binary& user) {
  return user.format == Format::Pe ? lower(name) : name;
}

}  // namespace

bool go_together(const Binary& left, const Binary& right) {
  const auto is_x64 = [](const Binary& binary) {
    return binary.arch.is_one_of({Arch::X86_64, Arch::X86_64h, Arch::Arm64ec});
  };
  return !left.format.is_set() || !right.format.is_set() ||
         (left.format == right.format && (left.arch == right.arch || (is_x64(left) && is_x64(right))));
}

bool can_load(const Binary& user, const Binary& library) {
  if (!user.format.is_set() || !library.format.is_set()) return true;
  // A Mach-O bundle has no install name. Windows lets a program be imported from.
  const bool is_linkable =
      library.format == Format::Pe || (library.kind == Binary::Kind::Library &&
                                       (library.format == Format::Elf || !library.install_name.empty()));
  return library.is_loadable() && is_linkable && go_together(user, library);
}

std::vector<const Image*> Image::closure() const {
  std::vector<const Image*> all{this};
  std::set<const Image*> seen{this, nullptr};
  for (std::size_t next = 0; next < all.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
    for (const auto& [name, library] : all[next]->libraries) {
      if (seen.insert(library).second) all.push_back(library);
    }
  }
  return all;
}

void DynamicLoader::load(const FilePointer& file) {
  std::size_t next = images_.size();
  add(file, file->place, nullptr);
  // Breadth first, which decides whose search paths find a library that several need.
  for (; next < images_.size(); ++next) {
    throw_if_interrupted();
    Image& image = *images_[next];
    for (const Strings* names : {&image.binary().needed, &image.binary().optional}) {
      for (const auto& name : *names) image.libraries[name] = find(name, image);
    }
  }
}

const Image* DynamicLoader::add(const FilePointer& file, const std::string& path, const Image* user) {
  const auto [known, is_new] = by_place_.try_emplace(file->place);
  if (!is_new) return known->second;
  known->second = images_.emplace_back(std::make_shared<Image>(Image{file, path, user})).get();
  const Binary& binary = file->binary;
  by_name_.emplace(binary.format == Format::Pe ? lower(file_name(path)) : binary.install_name, known->second);
  return known->second;
}

const Image* DynamicLoader::find(const std::string& name, const Image& user) {
  const Binary& binary = user.binary();
  if (name.empty()) return nullptr;
  if (const auto loaded = by_name_.find(lookup_name(name, binary)); loaded != by_name_.end())
    return loaded->second;
  for (const auto& path : binary.format == Format::Elf     ? elf_candidates(name, user)
                          : binary.format == Format::MachO ? macho_candidates(name, user)
                                                           : pe_candidates(name, user)) {
    // A relative path depends on the current folder.
    const FilePointer file = is_full_path(path) ? open_(path, binary) : nullptr;
    if (!file) continue;
    const Image* image = add(file, path, &user);
    if (!contains(name, "/")) by_name_.emplace(lookup_name(name, binary), image);
    return image;
  }
  return nullptr;
}

std::string DynamicLoader::expanded(const std::string& path, const Image& owner) const {
  if (owner.binary().format == Format::Elf) {
    // glibc does not follow a link to the library, as dyld does.
    const std::string origin = folder_of(owner.opened_as);
    return replace_all(replace_all(path, "${ORIGIN}", "$ORIGIN"), "$ORIGIN", origin);
  }
  const Image& first = *images_.front();
  // A library that names @executable_path is meant to lie beside its program, which Python never does.
  const auto is_module = [](const auto& image) { return image->binary().python_module; };
  if (contains(path, "@executable_path") && first.binary().kind != Binary::Kind::Program &&
      std::any_of(images_.begin(), images_.end(), is_module))
    return "(Python's folder)";
  const Image& program = first.binary().kind == Binary::Kind::Program ? first : owner;
  return replace_all(replace_all(path, "@loader_path", folder_of(owner.file->place)), "@executable_path",
                     folder_of(program.file->place));
}

Strings DynamicLoader::inherited_search_paths(const Image& user) const {
  Strings folders;
  for (const Image* owner = &user; owner != nullptr; owner = owner->loaded_by) {
    if (owner->binary().has_runpath) continue;
    for (const auto& path : owner->binary().search_paths) folders.push_back(expanded(path, *owner));
  }
  folders.insert(folders.end(), surroundings_.host_search_paths.begin(),
                 surroundings_.host_search_paths.end());
  return folders;
}

// A RUNPATH serves only its own file, and turns off every RPATH for it.
Strings DynamicLoader::elf_candidates(const std::string& name, const Image& user) const {
  if (contains(name, "/")) return {expanded(name, user)};
  Strings candidates;
  if (!user.binary().has_runpath) add_in_each(candidates, inherited_search_paths(user), name);
  add_in_each(candidates, surroundings_.library_path, name);
  for (const auto& path : user.binary().has_runpath ? user.binary().search_paths : Strings())
    candidates.push_back(join({expanded(path, user), name}, "/"));
  add_in_each(candidates, surroundings_.default_folders, name);
  return candidates;
}

Strings DynamicLoader::macho_candidates(const std::string& name, const Image& user) const {
  constexpr std::string_view kSearched = "@rpath/";
  Strings candidates;
  add_in_each(candidates, surroundings_.library_path, file_name(name));
  if (name.starts_with(kSearched)) {
    add_in_each(candidates, inherited_search_paths(user), name.substr(kSearched.size()));
  } else {
    candidates.push_back(expanded(name, user));
  }
  add_in_each(candidates, surroundings_.default_folders, file_name(name));
  return candidates;
}

// Windows searches the folder of the file that was asked for, and not those of the DLLs between.
Strings DynamicLoader::pe_candidates(const std::string& name, const Image& user) const {
  if (any_glob_matches({"api-ms-*", "ext-ms-*", "ucrtbase.dll"}, lower(name))) return {};  // always its own
  const Image* asked_for = &user;
  while (asked_for->loaded_by != nullptr) asked_for = asked_for->loaded_by;
  Strings candidates;
  add_in_each(candidates, {folder_of(asked_for->opened_as)}, name);
  add_in_each(candidates, surroundings_.library_path, name);
  add_in_each(candidates, surroundings_.default_folders, name);
  return candidates;
}

}  // namespace vt
