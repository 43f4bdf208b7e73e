// The loaded objects, in a table that a signal handler may read. It is changed only under the loader's lock.
#pragma once

#include <atomic>
#include <cstddef>

#include "glibc/find_object.h"

namespace causal::glibc {

class ObjectTable {
 public:
  bool is_empty() const { return used_.load(std::memory_order_acquire) == 0; }

  // The first call takes the objects that are there to be the program's initial ones, which are never unloaded.
  void add_loaded();
  // Meanwhile only initial objects are found, since any other may have lost its memory already.
  int close(int (*dlclose)(void*), void* library);

  std::optional<Object> find(const void* address) const;

 private:
  static constexpr std::size_t kCapacity = 4096;  // Further objects count as generated code.

  // A free entry ends at zero. `end` is written last and cleared first.
  struct Entry {
    std::atomic<const std::uint8_t*> start, end;
    std::atomic<const link_map*> map;
    std::atomic<const std::uint8_t*> eh_frame_header;
  };

  void add(const Object& object);
  void drop_unloaded();

  Entry entries_[kCapacity] = {};
  std::atomic<std::size_t> used_ = 0;
  std::atomic<std::size_t> initial_ = 0;
  std::atomic<int> closing_ = 0;
};

}  // namespace causal::glibc
