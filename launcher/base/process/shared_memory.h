// Memory shared with the program and its descendants, which map it by its address (libcoz/protocol/shared_memory.h).
// It needs no descriptor in the program, cannot be truncated under us, is closed to other users, and is freed by the
// kernel when the last process has gone.
#pragma once

#include <cstddef>
#include <string>

#include "base/files/descriptor.h"
#include "protocol/shared_memory.h"

namespace causal::process {

class SharedMemory {
 public:
  // Zeroed; a page costs memory only once it is touched. Throws Error.
  explicit SharedMemory(std::size_t size);
  ~SharedMemory();
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;

  void* data() const { return data_; }
  const protocol::MemoryAddress& address() const { return address_; }
  // As protocol::take_address reads it.
  std::string address_text() const;

  // Whether any other process has it mapped.
  bool is_in_use() const;
  bool is_mapped_by(int process) const;

 private:
  Descriptor file_;
  std::size_t size_;
  void* data_ = nullptr;
  protocol::MemoryAddress address_;
};

}  // namespace causal::process
