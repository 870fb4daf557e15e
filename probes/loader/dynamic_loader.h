#pragma once

// Finds the libraries that a binary needs by the rules of its system's loader, and runs nothing.

#include <functional>

#include "harness/model/facts.h"

namespace vt {

struct LoadableFile {
  Binary binary;      // of no format, if the file is damaged
  std::string place;  // its full path, through no link
};
using FilePointer = std::shared_ptr<const LoadableFile>;
// The slice at a full path that this user can load, or null.
using OpenFile = std::function<FilePointer(const std::string& path, const Binary& user)>;
// Whether both can be in one process. A binary of no format goes with any.
bool go_together(const Binary& left, const Binary& right);
// The same, and it is a library that can be linked with.
bool can_load(const Binary& user, const Binary& library);

// A file in a process.
struct Image {
  FilePointer file;
  std::string opened_as;
  const Image* loaded_by = nullptr;
  std::map<std::string, const Image*>
      libraries{};  // by the names that the file gives; null where none is found

  [[nodiscard]] const Binary& binary() const { return file->binary; }
  // Itself and all that it needs, however indirectly.
  [[nodiscard]] std::vector<const Image*> closure() const;
};
using Images = std::vector<std::shared_ptr<Image>>;

// What the process adds to the files' own search paths.
struct Surroundings {
  Strings library_path{};       // LD_LIBRARY_PATH, DYLD_LIBRARY_PATH, or the folders added for DLLs
  Strings host_search_paths{};  // the RPATH or LC_RPATH of a program that is not loaded here
  Strings default_folders{};
};

// One process. A copy goes on from the same state.
class DynamicLoader {
 public:
  DynamicLoader(OpenFile open, Surroundings surroundings)
      : open_(std::move(open)), surroundings_(std::move(surroundings)) {}

  // Loads the file and all that it needs. It goes on where a real loader would stop.
  void load(const FilePointer& file);
  void host_in(Strings search_paths) { surroundings_.host_search_paths = std::move(search_paths); }
  [[nodiscard]] const Images& images() const { return images_; }

 private:
  const Image* add(const FilePointer& file, const std::string& path, const Image* user);
  const Image* find(const std::string& name, const Image& user);
  [[nodiscard]] Strings elf_candidates(const std::string& name, const Image& user) const;
  [[nodiscard]] Strings macho_candidates(const std::string& name, const Image& user) const;
  [[nodiscard]] Strings pe_candidates(const std::string& name, const Image& user) const;
  [[nodiscard]] Strings inherited_search_paths(const Image& user) const;
  [[nodiscard]] std::string expanded(const std::string& path, const Image& owner) const;

  OpenFile open_;
  Surroundings surroundings_;
  Images images_;
  std::map<std::string, const Image*> by_name_;  // a loader looks here first
  std::map<std::string, const Image*> by_place_;
};

}  // namespace vt
