#include "base/process/shared_memory.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "base/error.h"
#include "base/proc/processes.h"
#include "base/process/memory_server.h"

namespace causal::process {
namespace {

// The limit on the size of files applies to memory files too, so it is lifted for a moment as far as we may.
bool resize(int file, std::size_t size) {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  const rlimit lifted{std::max<rlim_t>(limit.rlim_cur, size), std::max<rlim_t>(limit.rlim_max, size)};
  if (setrlimit(RLIMIT_FSIZE, &lifted) != 0) return errno = EFBIG, false;
  const bool resized = ftruncate(file, static_cast<off_t>(size)) == 0;
  setrlimit(RLIMIT_FSIZE, &limit);
  return resized;
}

}  // namespace

SharedMemory::SharedMemory(std::size_t size)
    : file_(memfd_create("causal", MFD_CLOEXEC | MFD_ALLOW_SEALING)), size_(size) {
  struct stat status {};
  if (!file_ || !resize(file_.number(), size) || fchmod(file_.number(), 0600) != 0 ||
      fstat(file_.number(), &status) != 0 ||
      fcntl(file_.number(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0 ||
      (data_ = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file_.number(), 0)) == MAP_FAILED) {
    throw Error(fmt::format("cannot make {} MB of shared memory: {}", size >> 20, std::strerror(errno)),
                "Check the limits that `ulimit -v`, `ulimit -f` and `ulimit -n` print.");
  }
  madvise(data_, size, MADV_DONTFORK);
  address_ = {getpid(), file_.number(), status.st_ino};
  serve_shared_memory();
}

SharedMemory::~SharedMemory() { munmap(data_, size_); }

std::string SharedMemory::address_text() const {
  return fmt::format("{}:{}:{}", address_.launcher, address_.descriptor, address_.inode);
}

bool SharedMemory::is_in_use() const {
  struct flock wanted = {.l_type = F_WRLCK};
  return fcntl(file_.number(), F_OFD_GETLK, &wanted) == 0 && wanted.l_type != F_UNLCK;
}

bool SharedMemory::is_mapped_by(int process) const { return proc::maps_memory_file(process, address_.inode); }

}  // namespace causal::process
