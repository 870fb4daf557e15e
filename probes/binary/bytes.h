#pragma once

#include <bit>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>

#include "harness/model/text.h"

namespace vt {

// A binary that its own headers contradict.
struct Corrupt : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A window on a file or on memory. Every read is checked against it and throws Corrupt past its
// end. A file is read in small blocks, never mapped, so its size does not show in memory.
class Bytes {
 public:
  // Fills the buffer from an offset, and returns how many bytes it gave.
  using Reader = std::function<std::size_t(std::uint64_t, std::span<char>)>;
  static Bytes of_reader(Reader reader, std::uint64_t size);
  static Bytes of_memory(std::string_view memory);

  [[nodiscard]] std::uint64_t size() const { return size_; }
  // `what` names the part for the error: "its section table".
  [[nodiscard]] Bytes window(std::uint64_t offset, std::uint64_t length, const char* what) const;
  void require(std::uint64_t offset, std::uint64_t length, const char* what) const;
  [[nodiscard]] Bytes in_order(std::endian order) const;
  // The same bytes, held in memory unless they are very many. For a table that is read out of order.
  [[nodiscard]] Bytes in_memory() const;

  [[nodiscard]] std::string read(std::uint64_t offset, std::uint64_t length) const;
  [[nodiscard]] std::string head(std::uint64_t at_most) const;
  [[nodiscard]] std::uint64_t number(std::uint64_t offset, unsigned width) const;
  [[nodiscard]] std::string c_string(std::uint64_t offset) const;
  [[nodiscard]] std::optional<std::uint64_t> find(std::string_view needle, std::uint64_t from = 0) const;

 private:
  struct Source;
  std::shared_ptr<Source> source_;
  std::uint64_t start_ = 0;
  std::uint64_t size_ = 0;
  bool big_endian_ = false;
};

// Bounds a list that a corrupt file could make endless.
void add_bounded(Strings& list, std::string item);

}  // namespace vt
