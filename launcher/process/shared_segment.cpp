#include "process/shared_segment.h"

#include <fmt/core.h>
#include <sys/shm.h>

#include <cerrno>
#include <cstdint>
#include <cstring>

#include "cli/error.h"

namespace causal::process {

SharedSegment::SharedSegment(std::size_t size) : id_(shmget(IPC_PRIVATE, size, IPC_CREAT | SHM_NORESERVE | 0600)) {
  if (id_ >= 0) data_ = shmat(id_, nullptr, 0);
  const int failure = errno;
  if (id_ >= 0) shmctl(id_, IPC_RMID, nullptr);  // Linux lets processes attach until the last has gone.
  if (id_ < 0 || reinterpret_cast<std::intptr_t>(data_) == -1) {
    throw Error(fmt::format("cannot make {} MB of shared memory: {}", size >> 20, std::strerror(failure)),
                "Check the limits that `ipcs -l` and `ulimit -v` print.");
  }
}

SharedSegment::~SharedSegment() { shmdt(data_); }

int SharedSegment::users() const {
  shmid_ds status{};
  return shmctl(id_, IPC_STAT, &status) == 0 ? static_cast<int>(status.shm_nattch) - 1 : 0;
}

}  // namespace causal::process
