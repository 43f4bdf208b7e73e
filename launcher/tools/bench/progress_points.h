// Throughput and latency of the programs' progress points, counted by lib/libcausal-tally.so.
#pragma once

#include "base/process/shared_memory.h"
#include "injection/injection.h"
#include "tally/sheet.h"
#include "tools/bench/results.h"
#include "tools/bench/runner.h"

namespace causal::bench {

class ProgressPoints {
 public:
  ProgressPoints();

  // What a program's environment needs in order to be counted.
  std::vector<std::string> settings(const symbols::Executable& executable) const;

  // Each process then connects to that abstract socket as it starts, and waits for it to be closed.
  void announce_processes_to(const std::string& socket_name);

  void clear();

  // Adds what was tallied since `clear` to the result's latest run.
  void record(const Run& run, Result& result) const;

  bool any_reached() const { return sheet().claimed > 0; }
  bool overflowed() const { return sheet().claimed > tally::kMostPoints; }

 private:
  tally::Sheet& sheet() const { return *static_cast<tally::Sheet*>(memory_.data()); }
  std::span<tally::Point> points() const;

  process::SharedMemory memory_;
  injection::Preload preload_;
};

}  // namespace causal::bench
