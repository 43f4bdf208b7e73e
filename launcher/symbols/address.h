// Addresses inside an ELF file.
#pragma once

#include <compare>
#include <cstdint>

namespace causal::symbols {

// An address as the ELF file states it: the run-time address less the load bias.
enum class FileAddress : std::uint64_t {};

constexpr FileAddress advance(FileAddress address, std::uint64_t bytes) {
  return FileAddress{static_cast<std::uint64_t>(address) + bytes};
}

constexpr std::uint64_t bytes_between(FileAddress from, FileAddress to) {
  return static_cast<std::uint64_t>(to) - static_cast<std::uint64_t>(from);
}

struct AddressRange {
  FileAddress begin{};
  FileAddress end{};  // One past the last byte.
  auto operator<=>(const AddressRange&) const = default;

  constexpr bool contains(FileAddress address) const { return begin <= address && address < end; }
  constexpr bool empty() const { return end <= begin; }
  constexpr std::uint64_t size() const { return empty() ? 0 : bytes_between(begin, end); }
};

constexpr AddressRange range_of(FileAddress begin, std::uint64_t size) { return {begin, advance(begin, size)}; }

}  // namespace causal::symbols
