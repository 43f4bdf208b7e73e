// Finds out where threads wait that no wrapper sees; libcoz/runtime/sampling/inline_waits.h tells the whole method.
#pragma once

#include <map>

#include "run/local/breakpoints.h"
#include "run/local/segments.h"

namespace causal::run {

class WaitFinder {
 public:
  WaitFinder(Session& session, Segments& segments, Breakpoints& breakpoints)
      : session_(session), segments_(segments), breakpoints_(breakpoints) {}

  // Looks at a few of the threads that have asked. Call it often: it looks less and less while it finds nothing new.
  void look(Instant time);

 private:
  bool name_site(protocol::ThreadName waiter);

  Session& session_;
  Segments& segments_;
  Breakpoints& breakpoints_;
  std::map<std::pair<int, std::uint64_t>, int> sightings_;  // By process and address.
  Instant next_look_;
  Duration interval_{};
};

}  // namespace causal::run
