// What a launcher needs in order to find the first launcher of its MPI job. The ranks pass it among themselves.
#pragma once

#include <atomic>
#include <cstdint>

namespace causal::protocol {

struct JobCard {
  enum State : std::uint32_t {
    kUnused,
    kOffered,   // By the first launcher, for its rank to pass on.
    kWanted,    // By any other launcher.
    kReceived,  // By that one's rank.
    kSent,      // By the first rank.
    kMissing,   // The rank could not pass it on, or did not get it.
  };

  std::atomic<std::uint32_t> state;  // Written after the text.
  char text[240];                    // It ends with a zero, has no space, and fits the name of an MPI port.
};

}  // namespace causal::protocol
