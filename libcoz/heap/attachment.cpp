#include "heap/attachment.h"

#include <sys/mman.h>

#include "heap/allocator.h"
#include "heap/handshake.h"

namespace causal::heap {
namespace {

void describe(shared::ProcessHeap& heap) {
  heap.pid = getpid();
  heap.parent = getppid();
  heap.allocator = allocator.kind;
  if (readlink("/proc/self/exe", heap.program.data(), heap.program.size() - 1) < 0) {
    copy_path(heap.program, program_invocation_name);
  }
  heap.stack_count = 1;
  heap.described = 1;
}

}  // namespace

void copy_path(shared::Path& to, const char* from) { std::memcpy(to.data(), from, strnlen(from, to.size() - 1)); }

Claim claim_process_heap(shared::Session& session) {
  for (bool is_hopeful = true; is_hopeful && session.closed == 0;) {
    const std::uint32_t offers_made = session.offers_made;
    for (shared::Word& offer : session.offers) {
      std::uint32_t offered = offer;
      if (offered == 0) continue;
      auto* const heap = shared::attach<shared::ProcessHeap>(static_cast<int>(offered - 1));
      if (heap == nullptr) {
        if (offer == offered) is_hopeful = false;
        continue;
      }
      madvise(heap, sizeof *heap, MADV_DONTFORK);
      madvise(heap, sizeof *heap, MADV_DONTDUMP);
      if (offer.compare_exchange_strong(offered, 0)) {
        describe(*heap);
        shared::ring(session);
        return {heap, static_cast<int>(offered)};
      }
      shmdt(heap);
    }
    is_hopeful = is_hopeful && shared::await_launcher(session, session.offers_made, offers_made);
  }
  ++session.unrecorded_processes;
  return {};
}

}  // namespace causal::heap
