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
  shared::StackId intern(std::span<const std::uintptr_t> addresses, loader::ModuleTable& modules,
                         shared::ProcessHeap& heap, PrivateMemory& memory);

 private:
  SpinLock lock_;
  TableWriter<shared::Stacks> stacks_;
  WordMap nodes_;
};

}  // namespace causal::heap
