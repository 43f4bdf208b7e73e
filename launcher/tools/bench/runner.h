// Runs a program once and measures it, by way of lib/causal-spawner.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/files/output_file.h"
#include "base/process/child.h"
#include "counters/counter_set.h"

namespace causal::bench {

struct Job {
  enum class Output { kNull, kPipe, kInherit, kFile };

  process::Launch launch;
  std::string input;  // A file; empty for none.
  Output output = Output::kNull;
  std::string output_file;
  bool forbid_huge_pages = false;
  bool keeps_output = false;  // If that goes to a pipe.
};

struct Run {
  std::chrono::nanoseconds end{};  // On the monotonic clock.
  std::chrono::nanoseconds wall{}, user{}, system{};
  long peak_bytes = 0;
  long page_faults = 0;
  long context_switches = 0;
  process::Exit exit;
  std::vector<counters::Count> counts;  // By the plan's events.
  std::string errors;                   // The end of what it wrote to stderr ...
  std::string output;                   // ... and to stdout, if that is kept.
};

class Runner {
 public:
  Runner();
  ~Runner();
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;

  // Throws Error if the program cannot be started. `output` is the job's output file, if it has one.
  Run run(const Job& job, const counters::Plan& plan, const OutputFile* output = nullptr);

  // While a program runs, `serve` is called whenever the descriptor is readable.
  void watch(int descriptor, std::function<void()> serve) { watched_ = descriptor, serve_ = std::move(serve); }

  // The user asked for the benchmark to end. The run that was under way then is not a true one.
  bool interrupted() const { return spawner_->interrupted(); }

 private:
  struct Pipe {
    Pipe();
    Descriptor reader, writer;
  };

  void send_request(const Job& job, const OutputFile* output);
  void await_reply(const Job& job, Run& run);

  Descriptor socket_, null_;
  Pipe output_, errors_;
  int watched_ = -1;
  std::function<void()> serve_;
  std::optional<process::Child> spawner_;
};

}  // namespace causal::bench
