#include "probes/loader/package_files.h"

namespace vt {
namespace {

const std::string kMadeUpPrefix = "/(package)";

std::string root_of(const Package& package) {
  if (!package.root.empty()) return fs::canonical(package.root);
  if (!package.debian_control.empty()) return "";
  return package.wheel.empty() ? kMadeUpPrefix : kMadeUpPrefix + "/lib/python3/site-packages";
}

}  // namespace

bool is_in_homebrew(const std::string& path) {
  return any_glob_matches({"/opt/homebrew/*", "/usr/local/opt/*", "/usr/local/Cellar/*", "/usr/local/lib/*",
                           "/home/linuxbrew/.linuxbrew/*", "@@HOMEBREW_*"},
                          path);
}

PackageFiles::PackageFiles(const Package& package) : package_(package), root_(root_of(package)) {
  for (const auto& binary : package.binaries) {
    if (binary.is_loadable() && is_host_code(binary)) add(binary);
  }
  // A damaged file is there, and is reported once, as damaged.
  for (const auto& file : damaged_files(package)) add({.path = file.path});
  for (const auto& [path, target] : package.links) {
    links_[place_of(path)] = target;
    by_name_.emplace(lower(file_name(path)), path);
  }
}

void PackageFiles::add(const Binary& binary) {
  const auto file = std::make_shared<const LoadableFile>(LoadableFile{binary, place_of(binary.path)});
  if (binary.format.is_set()) all_.push_back(file);
  by_place_.emplace(lower(file->place), file);
  by_name_.emplace(lower(file_name(binary.path)), binary.path);
}

// pip moves what is in a wheel's NAME.data/.
std::string PackageFiles::place_of(const std::string& path) const {
  static const StringMap moved{
      {"purelib", "."}, {"platlib", "."}, {"data", "../../.."}, {"scripts", "../../../bin"}};
  Strings parts = split(path, "/");
  if (!package_.wheel.empty() && parts.size() > 2 && parts[0].ends_with(".data") &&
      moved.contains(parts[1])) {
    parts[1] = moved.at(parts[1]);
    parts.erase(parts.begin());
  }
  return fs::path(root_ + '/' + join(parts, "/")).lexically_normal();
}

std::string PackageFiles::link_at(const std::string& place) const {
  // A link that leads out of a folder was read as a file of its own.
  if (by_place_.contains(lower(place))) return "";
  std::error_code no_link;
  return package_.root.empty() || links_.contains(place) ? value_or_empty(links_, place)
                                                         : fs::read_symlink(place, no_link).string();
}

std::string PackageFiles::through_links(const std::string& path) const {
  constexpr int kMostLinks = 40;
  Strings ahead = split(path, "/");
  std::reverse(ahead.begin(), ahead.end());
  std::string place;
  for (int links = 0; !ahead.empty() && links < kMostLinks;) {
    const std::string part = std::move(ahead.back());
    ahead.pop_back();
    if (part == "..") place.resize(place.empty() ? 0 : place.rfind('/'));
    if (part == ".." || part == ".") continue;
    const std::string target = link_at(join({place, part}, "/"));
    if (target.empty()) {
      place += '/' + part;
      continue;
    }
    ++links;
    if (target.starts_with('/')) place.clear();
    const Strings parts = split(target, "/");
    ahead.insert(ahead.end(), parts.rbegin(), parts.rend());
  }
  return place;
}

// A full path in a binary is of the machine that the package will be installed on.
Strings PackageFiles::spellings_of(const std::string& path) const {
  Strings spellings{path};
  if (package_.wheel.empty() || package_.has_package_manager())
    spellings.push_back((package_.system_root.empty() ? root_ : package_.system_root.string()) + path);
  if (const auto mark = path.rfind("_placehold"); mark != std::string::npos && !package_.conda_index.empty())
    spellings.push_back(root_ + path.substr(std::min(path.find('/', mark), path.size())));
  if (!package_.homebrew_receipt.empty() && is_in_homebrew(path)) {
    for (auto [same, end] = by_name_.equal_range(lower(file_name(path))); same != end; ++same)
      spellings.push_back(place_of(same->second));
  }
  return spellings;
}

FilePointer PackageFiles::open(const std::string& path, const Binary& user) const {
  if (!by_name_.contains(lower(file_name(path)))) return nullptr;
  for (const auto& spelling : spellings_of(path)) {
    const std::string place = through_links(spelling);
    for (auto [same, end] = by_place_.equal_range(lower(place)); same != end; ++same) {
      const FilePointer& file = same->second;
      if ((file->place == place || user.format == Format::Pe) && can_load(user, file->binary)) return file;
    }
  }
  return nullptr;
}

std::string PackageFiles::find_by_name(const std::string& name, const Binary& user) const {
  for (auto [same, end] = by_name_.equal_range(lower(name)); same != end; ++same) {
    const std::string& path = same->second;
    if ((user.format == Format::Pe || file_name(path) == name) &&
        by_place_.contains(lower(through_links(place_of(path)))))
      return path;
  }
  return "";
}

}  // namespace vt
