// The binaries that a run's processes have loaded, and addresses in them.
#pragma once

#include "loader/module_table.h"
#include "protocol/progress.h"

namespace causal::protocol {

using loader::kMostModules;
using loader::kUnknownModule;
using loader::ModuleId;

// A module and an address in its file, which mean the same in every process. Ordered by module, then address.
enum class CodeAddress : std::uint64_t {};

constexpr CodeAddress code_address(ModuleId module, std::uint64_t file_address) {
  return CodeAddress{static_cast<std::uint64_t>(module) << 48 | (file_address & 0xffff'ffff'ffff)};
}
constexpr ModuleId module_of(CodeAddress address) {
  return static_cast<ModuleId>(static_cast<std::uint64_t>(address) >> 48);
}
constexpr std::uint64_t file_address_of(CodeAddress address) {
  return static_cast<std::uint64_t>(address) & 0xffff'ffff'ffff;
}

struct CodeRange {
  CodeAddress begin{};
  CodeAddress end{};
};

}  // namespace causal::protocol
