#include "tools/heap/table_store.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstring>

#include "base/error.h"

namespace causal::heap {
namespace {

// The limit on the size of files applies to memory files too.
std::uint64_t largest_file() {
  constexpr rlim_t kEnoughForAnyRun = rlim_t{1} << 50;
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  return std::min(limit.rlim_cur, kEnoughForAnyRun);
}

}  // namespace

TableStore::TableStore(shared::Session& session)
    : file_(memfd_create("causal-heap", MFD_CLOEXEC | MFD_ALLOW_SEALING)), size_(largest_file()) {
  const int file = file_.number();
  struct stat status {};
  if (!file_ || ftruncate(file, static_cast<off_t>(size_)) != 0 || fchmod(file, 0600) != 0 ||
      fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0 || fstat(file, &status) != 0) {
    throw Error(fmt::format("cannot make shared memory for the heap's tables: {}", std::strerror(errno)),
                "Check the limit that `ulimit -n` prints.");
  }
  session.table_file = {getpid(), file, status.st_ino};
  session.table_file_size = size_;
}

TableStore::Pieces::~Pieces() {
  for (const Piece& piece : pieces_) {
    madvise(piece.memory, piece.size, MADV_REMOVE);
    munmap(piece.memory, piece.size);
  }
}

void* TableStore::Pieces::map(std::uint64_t offset, std::uint64_t size) {
  if (offset == 0 || offset > store_.size_ || size > store_.size_ - offset) return nullptr;
  void* const memory =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, store_.file_.number(), static_cast<off_t>(offset));
  if (memory == MAP_FAILED) return nullptr;
  pieces_.push_back({memory, size});
  return memory;
}

}  // namespace causal::heap
