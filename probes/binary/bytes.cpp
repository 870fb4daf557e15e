#include "probes/binary/bytes.h"

namespace vt {

struct Bytes::Source {
  std::string_view fetch(std::uint64_t offset, std::uint64_t length) {
    if (!reader) return memory.substr(offset, length);
    if (offset < block_start || offset + length > block_start + block.size()) {
      block.resize(std::max<std::uint64_t>(length, 4096));
      block.resize(reader(offset, block));
      block_start = offset;
      if (block.size() < length) throw Corrupt("it cannot be read to its end");
    }
    return std::string_view(block).substr(offset - block_start, length);
  }

  Reader reader;
  std::string_view memory;
  std::string block;
  std::uint64_t block_start = 0;
};

Bytes Bytes::of_reader(Reader reader, std::uint64_t size) {
  Bytes bytes = of_memory({});
  bytes.source_->reader = std::move(reader);
  bytes.size_ = size;
  return bytes;
}

Bytes Bytes::of_memory(std::string_view memory) {
  Bytes bytes;
  bytes.source_ = std::make_shared<Source>();
  bytes.source_->memory = memory;
  bytes.size_ = memory.size();
  return bytes;
}

void Bytes::require(std::uint64_t offset, std::uint64_t length, const char* what) const {
  if (offset > size_ || length > size_ - offset)
    throw Corrupt(std::string("truncated: ") + what + " lies past the end");
}

Bytes Bytes::window(std::uint64_t offset, std::uint64_t length, const char* what) const {
  require(offset, length, what);
  Bytes part = *this;
  part.start_ += offset;
  part.size_ = length;
  return part;
}

Bytes Bytes::in_order(std::endian order) const {
  Bytes same = *this;
  same.big_endian_ = order == std::endian::big;
  return same;
}

Bytes Bytes::in_memory() const {
  constexpr std::uint64_t kMostHeld = std::uint64_t{64} << 20U;
  if (!source_->reader || size_ > kMostHeld) return *this;
  Bytes held = *this;
  held.source_ = std::make_shared<Source>();
  held.source_->block.resize(size_);
  if (source_->reader(start_, held.source_->block) < size_) throw Corrupt("it cannot be read to its end");
  held.source_->memory = held.source_->block;
  held.start_ = 0;
  return held;
}

std::string Bytes::read(std::uint64_t offset, std::uint64_t length) const {
  require(offset, length, "a header");
  return std::string(source_->fetch(start_ + offset, length));
}

std::string Bytes::head(std::uint64_t at_most) const { return read(0, std::min(at_most, size_)); }

std::uint64_t Bytes::number(std::uint64_t offset, unsigned width) const {
  require(offset, width, "a header");
  const std::string_view digits = source_->fetch(start_ + offset, width);
  std::uint64_t value = 0;
  for (unsigned i = 0; i < width; ++i)
    value = value << 8U | static_cast<unsigned char>(digits[big_endian_ ? i : width - 1 - i]);
  return value;
}

std::string Bytes::c_string(std::uint64_t offset) const {
  require(offset, 1, "a name");
  // Search paths and the symbols of templates run long, but nearly every name is short.
  for (const std::uint64_t longest : {256, 32768, 1048576}) {
    const std::string_view text = source_->fetch(start_ + offset, std::min(longest, size_ - offset));
    if (const auto end = text.find('\0'); end != std::string_view::npos)
      return std::string(text.substr(0, end));
  }
  throw Corrupt("a name has no end");
}

std::optional<std::uint64_t> Bytes::find(std::string_view needle, std::uint64_t from) const {
  constexpr std::uint64_t kStep = std::uint64_t{256} * 1024;
  const std::boyer_moore_horspool_searcher searcher(needle.begin(), needle.end());
  for (std::uint64_t offset = from; offset < size_; offset += kStep) {
    const std::string_view part =
        source_->fetch(start_ + offset, std::min(kStep + needle.size(), size_ - offset));
    if (const auto found = searcher(part.begin(), part.end()).first; found != part.end())
      return offset + (found - part.begin());
  }
  return std::nullopt;
}

void add_bounded(Strings& list, std::string item) {
  constexpr std::size_t kMostNames = 1024;
  constexpr std::size_t kLongestName = 32768;
  if (item.size() > kLongestName) throw Corrupt("a name has no end");
  if (list.size() >= kMostNames) throw Corrupt("it lists more than 1024 libraries, paths or versions");
  list.push_back(std::move(item));
}

}  // namespace vt
