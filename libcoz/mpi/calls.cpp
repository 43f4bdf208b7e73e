// Wraps the calls in which ranks meet. Each ends a stretch, so a hold is over before the rank's message leaves.
#include "delay/time.h"
#include "mpi/card_exchange.h"
#include "mpi/lookup.h"
#include "protocol/mpi_interface.h"

extern "C" [[gnu::weak, gnu::visibility("default")]] long _causal_call_mpi(const causal::protocol::MpiCall& call);

namespace causal::mpi {
namespace {

[[gnu::always_inline]] inline long communicate(const protocol::MpiCall& call) {
  return _causal_call_mpi != nullptr ? _causal_call_mpi(call) : call();
}

long initialise(const protocol::MpiCall& call) {
  const long result = call();
  if (static_cast<int>(result) == 0) exchange_card(call.return_address);
  return result;
}

}  // namespace

// Words beyond a function's own arguments are its caller's stack, and are passed on unread.
#define WRAP_AS(symbol, rule)                                                                                   \
  extern "C" [[gnu::visibility("default")]] long symbol(long a, long b, long c, long d, long e, long f, long g, \
                                                        long h, long i, long j, long k, long l) {               \
    static constinit Relaxed<void*> next;                                                                       \
    if (next.get() == nullptr) next.set(find_symbol(RTLD_NEXT, #symbol, __builtin_return_address(0)));          \
    return rule({next.get(), __builtin_return_address(0), {a, b, c, d, e, f, g, h, i, j, k, l}});               \
  }

// Fortran's bindings, and other profiling libraries, call the second name.
#define WRAP(name, rule) WRAP_AS(MPI_##name, rule) WRAP_AS(PMPI_##name, rule)

WRAP(Init, initialise)
WRAP(Init_thread, initialise)

// Point to point
WRAP(Send, communicate)
WRAP(Bsend, communicate)
WRAP(Ssend, communicate)
WRAP(Rsend, communicate)
WRAP(Recv, communicate)
WRAP(Mrecv, communicate)
WRAP(Sendrecv, communicate)
WRAP(Sendrecv_replace, communicate)
WRAP(Isend, communicate)
WRAP(Issend, communicate)
WRAP(Irecv, communicate)
WRAP(Start, communicate)
WRAP(Startall, communicate)
WRAP(Probe, communicate)
WRAP(Iprobe, communicate)
WRAP(Mprobe, communicate)
WRAP(Improbe, communicate)

// Completion
WRAP(Wait, communicate)
WRAP(Waitall, communicate)
WRAP(Waitany, communicate)
WRAP(Waitsome, communicate)
WRAP(Test, communicate)
WRAP(Testall, communicate)
WRAP(Testany, communicate)
WRAP(Testsome, communicate)

// Collectives
WRAP(Barrier, communicate)
WRAP(Bcast, communicate)
WRAP(Reduce, communicate)
WRAP(Allreduce, communicate)
WRAP(Reduce_scatter, communicate)
WRAP(Reduce_scatter_block, communicate)
WRAP(Scan, communicate)
WRAP(Exscan, communicate)
WRAP(Gather, communicate)
WRAP(Gatherv, communicate)
WRAP(Allgather, communicate)
WRAP(Allgatherv, communicate)
WRAP(Scatter, communicate)
WRAP(Scatterv, communicate)
WRAP(Alltoall, communicate)
WRAP(Alltoallv, communicate)
WRAP(Alltoallw, communicate)
WRAP(Neighbor_allgather, communicate)
WRAP(Neighbor_allgatherv, communicate)
WRAP(Neighbor_alltoall, communicate)
WRAP(Neighbor_alltoallv, communicate)
WRAP(Neighbor_alltoallw, communicate)
WRAP(Ibarrier, communicate)
WRAP(Ibcast, communicate)
WRAP(Ireduce, communicate)
WRAP(Iallreduce, communicate)
WRAP(Iallgather, communicate)
WRAP(Ialltoall, communicate)
WRAP(Ialltoallv, communicate)
WRAP(Comm_dup, communicate)
WRAP(Comm_split, communicate)
WRAP(Comm_create, communicate)
WRAP(Finalize, communicate)

// One-sided
WRAP(Put, communicate)
WRAP(Get, communicate)
WRAP(Accumulate, communicate)
WRAP(Fetch_and_op, communicate)
WRAP(Compare_and_swap, communicate)
WRAP(Win_fence, communicate)
WRAP(Win_start, communicate)
WRAP(Win_complete, communicate)
WRAP(Win_wait, communicate)
WRAP(Win_lock, communicate)
WRAP(Win_unlock, communicate)
WRAP(Win_lock_all, communicate)
WRAP(Win_unlock_all, communicate)
WRAP(Win_flush, communicate)
WRAP(Win_flush_all, communicate)

}  // namespace causal::mpi
