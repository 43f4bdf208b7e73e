#include "heap/table_file.h"

#include <sys/mman.h>

#include <algorithm>

namespace causal::heap {
namespace {

using shared::kPieceUnit;

constinit shared::Session* run = nullptr;
// The file's first piece, which holds nothing. It cannot be read, so that mlockall fills no mapping made from it.
constinit char* anchor = nullptr;

// With an old size of 0, mremap makes a new mapping of the same file from the same offset, of any length.
char* map_again(char* from, std::uint64_t length) {
  return static_cast<char*>(address_from(kernel(SYS_mremap, from, 0, length, MREMAP_MAYMOVE)));
}

// Maps all up to the piece, and drops what comes before it. Under `ulimit -v` that takes several steps.
char* map_piece(std::uint64_t offset, std::uint64_t size) {
  char* place = anchor;
  for (std::uint64_t step = offset; offset != 0;) {
    step = std::min(step, offset);
    char* const longer = map_again(place, step + size);
    if (longer == nullptr && step > kPieceUnit) {
      step = shared::piece_size(step / 2);
      continue;
    }
    if (place != anchor) kernel(SYS_munmap, place, size);
    if (longer == nullptr) return nullptr;
    kernel(SYS_munmap, longer, step);
    place = longer + step;
    offset -= step;
  }
  return place;
}

}  // namespace

bool open_table_file(shared::Session& session) {
  long file = protocol::open_through_proc(session.table_file, session.table_file_size, protocol::Access::kReadWrite);
  if (file < 0) file = protocol::open_through_socket(session.table_file, protocol::Access::kReadWrite);
  if (file < 0) return false;
  anchor = static_cast<char*>(address_from(kernel(SYS_mmap, 0, kPieceUnit, PROT_NONE, MAP_SHARED, file, 0)));
  kernel(SYS_close, file);
  if (anchor != nullptr) kernel(SYS_madvise, anchor, kPieceUnit, MADV_DONTDUMP);
  run = &session;
  return anchor != nullptr;
}

void* take_piece(std::uint64_t size, std::uint64_t& offset) {
  offset = kPieceUnit + run->table_bytes_taken.fetch_add(size);
  char* const piece = offset + size <= run->table_file_size ? map_piece(offset, size) : nullptr;
  if (piece == nullptr) return nullptr;
  kernel(SYS_madvise, piece, size, MADV_DONTFORK);
  return kernel(SYS_mprotect, piece, size, PROT_READ | PROT_WRITE) == 0 ? piece : nullptr;
}

}  // namespace causal::heap
