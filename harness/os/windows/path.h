#pragma once

// On Windows, the standard path is wide text with backslashes, and does not convert to a std::string. This
// one is still that to the standard library, and behaves as on the other systems to the rest of the program.

#include <filesystem>
#include <string>

namespace vt::fs {

using namespace std::filesystem;  // NOLINT(google-build-using-namespace)

class path : public std::filesystem::path {  // NOLINT(readability-identifier-naming)
  using Wide = std::filesystem::path;

 public:
  path() = default;
  path(Wide wide) : Wide(std::move(wide.make_preferred())) {}
  path(const std::wstring& wide) : path(Wide(wide)) {}
  path(std::string_view text);
  path(const std::string& text) : path(std::string_view(text)) {}
  path(const char* text) : path(std::string_view(text)) {}

  [[nodiscard]] std::string string() const;
  operator std::string() const { return string(); }

  [[nodiscard]] path filename() const { return Wide::filename(); }
  [[nodiscard]] path stem() const { return Wide::stem(); }
  [[nodiscard]] path extension() const { return Wide::extension(); }
  [[nodiscard]] path parent_path() const { return Wide::parent_path(); }
  [[nodiscard]] path lexically_normal() const { return Wide::lexically_normal(); }
  [[nodiscard]] path lexically_relative(const path& base) const { return Wide::lexically_relative(base); }

  path& operator/=(const path& tail) {
    Wide::operator/=(tail);
    return *this;
  }
  template <std::convertible_to<path> Tail>
  friend path operator/(const path& head, const Tail& tail) {
    return path(head) /= tail;
  }
  friend path operator/(const std::string& head, const path& tail) { return path(head) /= tail; }
  template <std::convertible_to<std::string_view> Text>
  friend bool operator==(const path& left, const Text& right) {
    return left.compare(path(std::string_view(right))) == 0;
  }
};

inline path absolute(const path& any) { return std::filesystem::absolute(any); }
inline path temp_directory_path() { return std::filesystem::temp_directory_path(); }

template <typename... Error>
path read_symlink(const path& link, Error&... error) {
  return std::filesystem::read_symlink(link, error...);
}

template <typename... Error>
path canonical(const path& any, Error&... error) {
  return std::filesystem::canonical(any, error...);
}

template <typename... Error>
path weakly_canonical(const path& any, Error&... error) {
  return std::filesystem::weakly_canonical(any, error...);
}

}  // namespace vt::fs
