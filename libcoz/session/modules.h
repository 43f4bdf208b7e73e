// The binaries that a run's processes have loaded, and addresses in them.
#pragma once

#include "loader/module_table.h"
#include "session/progress.h"

namespace causal::session {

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

struct Module {
  static constexpr std::size_t kPathSize = 4096;

  std::atomic<Flag> named;  // The other fields may be read.
  Flag is_executable;
  char path[kPathSize];
};

struct Modules {
  loader::ModuleTable table;
  Relaxed<std::uint64_t> identities[1];
  Module all[1];

  // `identity` tells files apart, and a file from its rebuilt self.
  ModuleId find_or_add(std::uint64_t identity, const char* path, bool is_executable) {
    for (std::size_t i = 0; i < std::size(all); ++i) {
      std::uint64_t seen = 0;
      if (identities[i].replace(seen, identity)) {
        for (std::size_t n = 0; n < Module::kPathSize - 1 && path[n] != '\0'; ++n) all[i].path[n] = path[n];
        all[i].is_executable = is_executable;
        all[i].named.store(true, std::memory_order_release);
      } else if (seen != identity) {
        continue;
      }
      return static_cast<ModuleId>(i);
    }
    return kUnknownModule;
  }
};

constexpr std::uint64_t file_identity(std::uint64_t device, std::uint64_t inode, std::int64_t seconds,
                                      std::int64_t nanoseconds) {
  return delay::mix(delay::mix(device, inode), delay::mix(seconds, nanoseconds)) | 1;
}

}  // namespace causal::session
