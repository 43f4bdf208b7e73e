// The modules (programs and libraries) that a run's processes have loaded, in memory shared with the launcher.
//
// The first process to load a module enters it here, rings the doorbell, and waits a moment for the launcher to open
// the file, which may be deleted or replaced as soon as the program goes on. The table begins zeroed.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace causal::loader {

enum class ModuleId : std::uint16_t {};
inline constexpr std::size_t kMostModules = 8192;
inline constexpr ModuleId kUnknownModule{kMostModules};

enum class Role : std::uint32_t { kExecutable, kLinkedLibrary, kOpenedLibrary };

struct Module {
  enum State : std::uint32_t { kBlank, kDescribed, kServed };

  std::atomic<std::uint32_t> state;  // A futex. Once it is not blank, the other fields may be read.
  Role role;
  int process;            // The one that entered it ...
  std::uint64_t address;  // ... and an address in the module there.
  char path[488];         // As that process sees it. If it is cut short, the launcher finds it by the address.
};

struct ModuleTable {
  std::atomic<std::uint32_t> doorbell;  // A futex.
  // The id of the launcher's thread that opens the files. A robust futex: the kernel clears the id when the thread
  // dies.
  std::atomic<std::uint32_t> keeper;
  std::atomic<std::uint32_t> keeper_is_late;  // Someone has waited in vain. Nobody waits until the keeper clears this.
  std::atomic<std::uint64_t> identities[kMostModules];  // Taken in order.
  Module all[kMostModules];

  struct Place {
    ModuleId id = kUnknownModule;
    bool is_new = false;  // The caller must describe it.
  };

  Place find_or_add(std::uint64_t identity) {
    for (std::size_t i = 0; i < kMostModules; ++i) {
      std::uint64_t seen = identities[i].load(std::memory_order_relaxed);
      const bool is_new = seen == 0 && identities[i].compare_exchange_strong(seen, identity);
      if (is_new || seen == identity) return {static_cast<ModuleId>(i), is_new};
    }
    return {};
  }

  Module& operator[](ModuleId id) { return all[static_cast<std::size_t>(id)]; }
};

}  // namespace causal::loader
