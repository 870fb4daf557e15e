#pragma once

// On Windows, the standard path is wide text with backslashes, and does not convert to a std::string. This
// one is still that to the standard library, and behaves as on the other systems to the rest of the program.

#include <filesystem>
#include <string>
#include <type_traits>

namespace vt::fs {

using std::filesystem::directory_iterator, std::filesystem::recursive_directory_iterator;
using std::filesystem::file_time_type, std::filesystem::filesystem_error, std::filesystem::perms;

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

// Text and standard paths become this path. The standard library would not take the text for UTF-8.
template <typename T>
decltype(auto) adapted(T&& value) {
  if constexpr (std::is_convertible_v<T, path>) {
    return path(std::forward<T>(value));
  } else {
    return std::conditional_t<std::is_lvalue_reference_v<T>, T, std::remove_reference_t<T>>(
        std::forward<T>(value));
  }
}

template <typename Call>
auto adapted_result(const Call& call) {
  if constexpr (std::is_void_v<decltype(call())>) {
    call();
  } else {
    return adapted(call());
  }
}

#define VT_ADAPT(name)                                                                          \
  template <typename... Arguments>                                                              \
  auto name(Arguments&&... arguments) {                                                         \
    return adapted_result(                                                                      \
        [&] { return std::filesystem::name(adapted(std::forward<Arguments>(arguments))...); }); \
  }
VT_ADAPT(absolute)
VT_ADAPT(canonical)
VT_ADAPT(copy_file)
VT_ADAPT(create_directories)
VT_ADAPT(create_directory)
VT_ADAPT(create_directory_symlink)
VT_ADAPT(create_symlink)
VT_ADAPT(current_path)
VT_ADAPT(equivalent)
VT_ADAPT(exists)
VT_ADAPT(file_size)
VT_ADAPT(is_character_file)
VT_ADAPT(is_directory)
VT_ADAPT(is_fifo)
VT_ADAPT(is_regular_file)
VT_ADAPT(is_symlink)
VT_ADAPT(last_write_time)
VT_ADAPT(permissions)
VT_ADAPT(read_symlink)
VT_ADAPT(remove)
VT_ADAPT(remove_all)
VT_ADAPT(rename)
VT_ADAPT(status)
VT_ADAPT(symlink_status)
VT_ADAPT(temp_directory_path)
VT_ADAPT(weakly_canonical)
#undef VT_ADAPT

}  // namespace vt::fs
