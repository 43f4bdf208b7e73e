#include "runtime/sampling/service.h"

#include <sys/resource.h>

#include <cstdlib>

#include "protocol/service.h"
#include "protocol/shared_memory.h"
#include "runtime/sampling/process.h"

namespace causal::runtime {
namespace {

using protocol::ServiceMemory;

constinit Relaxed<int> kept;  // Zero for none.
constinit std::uint64_t kept_inode = 0;

bool is_own_memory(const struct stat& file) {
  return S_ISREG(file.st_mode) && file.st_size == sizeof(ServiceMemory) && file.st_uid == kernel(SYS_geteuid);
}

// The descriptor is closed at exec, so that no program without the runtime inherits it.
long open_parents_memory() {
  using protocol::append;
  for (const int number : protocol::kServiceDescriptors) {
    char path[48];
    *append(append(append(append(path, "/proc/"), static_cast<unsigned>(kernel(SYS_getppid))), "/fd/"), number) = '\0';
    struct stat status {};
    if (kernel(SYS_newfstatat, AT_FDCWD, path, &status, 0) != 0 || !is_own_memory(status)) continue;
    const long file = kernel(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);
    std::uint32_t version = 0;
    kernel(SYS_pread64, file, &version, sizeof version, 0);
    if (version == protocol::kVersion && kernel(SYS_fcntl, file, F_GET_SEALS) == protocol::kServiceSeals) return file;
    kernel(SYS_close, file);
  }
  return -1;
}

long make_memory() {
  rlimit largest_file{};  // Going beyond it would raise a fatal signal.
  kernel(SYS_prlimit64, 0, RLIMIT_FSIZE, nullptr, &largest_file);
  if (largest_file.rlim_cur < sizeof(ServiceMemory)) return -1;
  const long file = kernel(SYS_memfd_create, protocol::kServiceFileName, MFD_CLOEXEC | MFD_ALLOW_SEALING);
  if (kernel(SYS_fchmod, file, 0600) == 0 && kernel(SYS_ftruncate, file, sizeof(ServiceMemory)) == 0 &&
      kernel(SYS_pwrite64, file, &protocol::kVersion, sizeof protocol::kVersion, 0) > 0 &&
      kernel(SYS_fcntl, file, F_ADD_SEALS, protocol::kServiceSeals) == 0)
    return file;
  kernel(SYS_close, file);
  return -1;
}

// Zero if no number is free.
int copy_out_of_the_way(long file) {
  for (const int number : protocol::kServiceDescriptors) {
    const long copy = kernel(SYS_fcntl, file, F_DUPFD_CLOEXEC, number);
    if (copy == number) return number;
    kernel(SYS_close, copy);
  }
  return 0;
}

}  // namespace

bool join_service() {
  const char* wanted = std::getenv(protocol::kServiceVariable);
  if (wanted == nullptr || *wanted == '\0' || *wanted == '0') return false;
  long file = open_parents_memory();
  if (file < 0) file = make_memory();
  if (file < 0) return false;
  auto* memory = static_cast<ServiceMemory*>(
      address_from(kernel(SYS_mmap, 0, sizeof(ServiceMemory), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)));
  struct stat status {};
  if (memory != nullptr && kernel(SYS_fstat, file, &status) == 0) {
    kernel(SYS_mprotect, memory, as_word(&memory->ledger) - as_word(memory), PROT_READ);
    kernel(SYS_madvise, memory, sizeof *memory, MADV_DONTDUMP);
    kernel(SYS_fcntl, file, F_OFD_SETLK, &protocol::kLockOfMembers);
    kept_inode = status.st_ino;
    kept.set(copy_out_of_the_way(file));
    process.orders = &memory->orders;
    process.ledger = &memory->ledger;
  }
  kernel(SYS_close, file);
  return process.ledger != nullptr;
}

// A call that no wrapper sees may have closed it, and the number may be the program's by now.
int service_descriptor_among(unsigned first, unsigned last) {
  const auto number = static_cast<unsigned>(kept.get());
  if (number == 0 || number < first || number > last) return -1;
  struct stat status {};
  const bool is_ours =
      kernel(SYS_fstat, number, &status) == 0 && status.st_ino == kept_inode && status.st_size == sizeof(ServiceMemory);
  return is_ours ? static_cast<int>(number) : -1;
}

// A vfork child shares this memory with its parent, but not its descriptors.
void move_service_descriptor() {
  if (!process.sandboxed.get() && kernel(SYS_getpid) == process.id) kept.set(copy_out_of_the_way(kept.get()));
}

}  // namespace causal::runtime
