// Passes the job's card from the first rank to the others, by the means that started the job.
//
// Nothing here is collective, so a job in which only some ranks are profiled runs as it should. Where MPI uses PMIx,
// the card goes along with what the ranks exchange as they start. Otherwise it goes through MPI's name service.
#pragma once

namespace causal::mpi {

// Call it once MPI has been initialised, by code at `caller`.
void exchange_card(const void* caller);

}  // namespace causal::mpi
