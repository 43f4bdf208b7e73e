// Memory shared with the program and its descendants, which attach by the id (shmat).
// System V memory needs no descriptor in the program, survives its closing them all, cannot be truncated under us,
// is closed to other users, and is freed by the kernel when the last process has gone.
#pragma once

#include <cstddef>

namespace causal::process {

class SharedSegment {
 public:
  // Zeroed; a page costs memory only once it is touched. Throws Error.
  explicit SharedSegment(std::size_t size);
  ~SharedSegment();
  SharedSegment(const SharedSegment&) = delete;
  SharedSegment& operator=(const SharedSegment&) = delete;

  int id() const { return id_; }
  void* data() const { return data_; }

  // How many other processes have it attached.
  int users() const;

 private:
  int id_ = -1;
  void* data_ = nullptr;
};

}  // namespace causal::process
