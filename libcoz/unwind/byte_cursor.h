// Reads DWARF's encodings from memory that may hold anything.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace causal::unwind {

// A read past the end gives zero and marks the cursor as failed, which it then stays.
class ByteCursor {
 public:
  ByteCursor() = default;
  explicit ByteCursor(std::span<const std::uint8_t> bytes) : next_(bytes.data()), end_(next_ + bytes.size()) {}

  // Over the part of `bytes` from the run-time address `address` on.
  static ByteCursor at(std::span<const std::uint8_t> bytes, std::uintptr_t address) {
    ByteCursor cursor(bytes);
    cursor.take(address - cursor.address());
    return cursor;
  }

  bool failed() const { return next_ == nullptr; }
  bool empty() const { return next_ == end_; }
  std::size_t size() const { return static_cast<std::size_t>(end_ - next_); }
  std::uintptr_t address() const { return reinterpret_cast<std::uintptr_t>(next_); }
  void fail() { next_ = end_ = nullptr; }

  // Splits off the next `count` bytes.
  ByteCursor take(std::uint64_t count) {
    if (count > size()) fail();
    if (failed()) return {};
    next_ += count;
    return ByteCursor({next_ - count, count});
  }

  template <typename Integer>
  Integer read() {
    Integer value = 0;
    if (const ByteCursor bytes = take(sizeof value); !bytes.failed()) std::memcpy(&value, bytes.next_, sizeof value);
    return value;
  }

  std::uint8_t byte() { return read<std::uint8_t>(); }
  std::uint64_t uleb() { return leb(false); }
  std::int64_t sleb() { return static_cast<std::int64_t>(leb(true)); }

  // A value in the format that the low half of a DW_EH_PE encoding names.
  std::uint64_t encoded_value(std::uint8_t encoding) {
    switch (encoding & 0x0f) {
      case 0x00:
      case 0x04:
      case 0x0c: return read<std::uint64_t>();
      case 0x01: return uleb();
      case 0x02: return read<std::uint16_t>();
      case 0x03: return read<std::uint32_t>();
      case 0x09: return static_cast<std::uint64_t>(sleb());
      case 0x0a: return static_cast<std::uint64_t>(read<std::int16_t>());
      case 0x0b: return static_cast<std::uint64_t>(read<std::int32_t>());
      default: fail(); return 0;
    }
  }

  // An address that is absolute or relative to its own place.
  std::uintptr_t encoded_address(std::uint8_t encoding) {
    constexpr std::uint8_t kPcRelative = 0x10;
    if ((encoding & 0xf0) > kPcRelative) fail();
    const std::uintptr_t base = (encoding & kPcRelative) != 0 ? address() : 0;
    return base + encoded_value(encoding);
  }

 private:
  std::uint64_t leb(bool is_signed) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64;) {
      const std::uint8_t part = byte();
      value |= std::uint64_t{part & 0x7fU} << shift;
      shift += 7;
      if ((part & 0x80) != 0) continue;
      return is_signed && shift < 64 && (part & 0x40) != 0 ? value | ~std::uint64_t{0} << shift : value;
    }
    fail();
    return 0;
  }

  const std::uint8_t* next_ = nullptr;
  const std::uint8_t* end_ = nullptr;
};

}  // namespace causal::unwind
