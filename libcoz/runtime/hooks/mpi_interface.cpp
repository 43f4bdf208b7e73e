// What libcausal-mpi.so calls; protocol/mpi_interface.h describes it.
#include "protocol/mpi_interface.h"

#include "runtime/hooks/next.h"
#include "runtime/sampling/call.h"

namespace causal::runtime {

CAUSAL_EXPORT(protocol::JobCard*, _causal_job_card) { return join_run() ? &process.ledger->job_card : nullptr; }

CAUSAL_EXPORT(long, _causal_call_mpi, const protocol::MpiCall& mpi) {
  const Call call({mpi.return_address, &mpi}, Call::Expect::kSpin);
  const long result = mpi();
  if (std::optional<EndedCall> ended = call.end()) {
    ended->finish(protocol::WaitClass::kNone, [&] {
      delay::Account& account = ended->guard().account;
      account.ran_target(std::min(ended->blocked_for(), account.terms().wire));
      pay(ended->guard());
    });
  }
  return result;
}

}  // namespace causal::runtime
