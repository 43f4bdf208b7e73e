// Reads little-endian fields from bytes that cannot be trusted.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <stdexcept>
#include <string_view>

namespace causal::symbols {

using Bytes = std::span<const std::uint8_t>;

// Never leaves this component: it becomes a warning or an Error.
class Malformed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline bool fits(Bytes bytes, std::uint64_t offset, std::uint64_t size) {
  return offset <= bytes.size() && size <= bytes.size() - offset;
}

// The entry of a string table, which is followed by a NUL. Empty if it is out of bounds or has no end.
inline std::string_view string_at(Bytes table, std::uint64_t offset) {
  if (offset >= table.size()) return {};
  const char* text = reinterpret_cast<const char*>(table.data() + offset);
  const std::size_t length = strnlen(text, table.size() - offset);
  return length == table.size() - offset ? std::string_view() : std::string_view(text, length);
}

// Every read throws Malformed at the end of the bytes.
class ByteReader {
 public:
  explicit ByteReader(Bytes bytes, std::uint64_t offset = 0) : rest_(bytes) { take(offset); }

  bool done() const { return rest_.empty(); }
  Bytes rest() const { return rest_; }

  Bytes take(std::uint64_t size) {
    if (size > rest_.size()) throw Malformed("a table ends too soon");
    const Bytes taken = rest_.first(size);
    rest_ = rest_.subspan(size);
    return taken;
  }

  template <typename Field>
  Field read() {
    Field field;
    std::memcpy(&field, take(sizeof field).data(), sizeof field);
    return field;
  }

  std::string_view read_string() {
    const std::string_view text = string_at(rest_, 0);
    if (take(text.size() + 1).back() != 0) throw Malformed("a name has no end");
    return text;
  }

  std::uint64_t read_uleb() { return read_leb(/*is_signed=*/false); }
  std::int64_t read_sleb() { return static_cast<std::int64_t>(read_leb(/*is_signed=*/true)); }

 private:
  std::uint64_t read_leb(bool is_signed) {
    std::uint64_t value = 0;
    for (std::uint64_t shift = 0;; shift += 7) {
      const auto byte = read<std::uint8_t>();
      if (shift < 64) value |= std::uint64_t{byte & 0x7fU} << shift;
      if ((byte & 0x80) != 0) continue;
      if (is_signed && (byte & 0x40) != 0 && shift + 7 < 64) value |= ~std::uint64_t{0} << (shift + 7);
      return value;
    }
  }

  Bytes rest_;
};

}  // namespace causal::symbols
