// Gives each call stack of the process its place in the shared tree. A thread comes here once for each new stack.
#pragma once

#include <cstdint>
#include <span>

#include "heap/segments.h"
#include "heap/table_file.h"
#include "heap/word_map.h"

namespace causal::heap {

// Ready when zeroed, and thread-safe.
class StackTable {
 public:
  // `addresses` are innermost first. Our own frames are left out.
  shared::StackId intern(std::span<const std::uintptr_t> addresses, shared::ProcessHeap& heap, PrivateMemory& memory);

  // After an unload, the loader's record of one library may come to describe another.
  void forget_libraries(PrivateMemory& memory);

 private:
  std::uint32_t module_named(const char* name, shared::ProcessHeap& heap, PrivateMemory& memory);

  SpinLock lock_;
  TableWriter<shared::Modules> modules_;
  TableWriter<shared::Stacks> stacks_;
  WordMap nodes_;
  WordMap modules_by_name_;
  WordMap modules_by_record_;
};

}  // namespace causal::heap
