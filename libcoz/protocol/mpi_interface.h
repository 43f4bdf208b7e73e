// Between libcoz.so and libcausal-mpi.so, which is preloaded beside it into the ranks of a job. The first exports:
//
//   JobCard* _causal_job_card();              null if the process is in no run
//   long _causal_call_mpi(const MpiCall&);    makes the call, and counts all its time as a wait for other ranks
#pragma once

#include <cstddef>
#include <utility>

#include "protocol/job_card.h"

namespace causal::protocol {

// Each wrapped function takes only integers and pointers, and so one signature serves for all.
struct MpiCall {
  static constexpr std::size_t kWords = 12;  // MPI_Sendrecv has the most.

  void* function;
  const void* return_address;
  long words[kWords];

  long operator()() const {
    return [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
      return reinterpret_cast<long (*)(decltype(words[kIndex] + 0)...)>(function)(words[kIndex]...);
    }
    (std::make_index_sequence<kWords>());
  }
};

}  // namespace causal::protocol
