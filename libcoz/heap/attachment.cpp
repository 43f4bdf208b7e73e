#include "heap/attachment.h"

#include <string_view>

#include "heap/allocator.h"
#include "heap/handshake.h"
#include "heap/table_file.h"

namespace causal::heap {
namespace {

// Found at the start, since a child that is forked after chroot has no /proc.
constinit shared::Path program{};
constinit std::uint64_t program_inode = 0;
constinit bool has_foreign_pid = false;

// The program may have a getenv of its own, as bash does, which is not ready yet.
const char* session_name() {
  constexpr std::string_view kName = shared::kSessionVariable;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (std::string_view(*entry).starts_with(kName) && (*entry)[kName.size()] == '=') return *entry + kName.size() + 1;
  }
  return nullptr;
}

void describe(shared::ProcessHeap& heap, const shared::Session& session) {
  heap.pid = getpid();
  heap.parent = getppid();
  // The first processes of a new PID namespace have no parent, or its init.
  if (heap.parent <= 1 && kernel(SYS_kill, session.launcher, 0) == -ESRCH) has_foreign_pid = true;
  heap.has_foreign_pid = has_foreign_pid;
  heap.allocator = allocator.kind;
  heap.program = program;
  heap.program_inode = program_inode;
  heap.is_watched = 1;
}

}  // namespace

void copy_path(shared::Path& to, const char* from) { std::memcpy(to.data(), from, strnlen(from, to.size() - 1)); }

shared::Session* join_session() {
  shared::Session* const session = shared::attach_session(session_name());
  if (session == nullptr) return nullptr;
  if (!open_table_file(*session)) {
    ++session->unrecorded_processes;
    return nullptr;
  }
  if (kernel(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", program.data(), program.size() - 1) < 0)
    copy_path(program, program_invocation_name);
  program_inode = shared::inode_of("/proc/self/exe");
  has_foreign_pid = shared::inode_of(shared::kOwnPidNamespace) != session->pid_namespace;
  return session;
}

Claim claim_process_heap(shared::Session& session) {
  if (session.closed != 0) return {};
  Claim claim;
  claim.heap = static_cast<shared::ProcessHeap*>(take_piece(shared::kProcessHeapSize, claim.offset));
  if (claim.heap == nullptr) {
    ++session.unrecorded_processes;
    return {};
  }
  describe(*claim.heap, session);
  claim.heap->earlier_arrival = session.latest_arrival;
  while (!session.latest_arrival.compare_exchange_weak(claim.heap->earlier_arrival, claim.offset)) {
  }
  shared::ring(session);
  return claim;
}

}  // namespace causal::heap
