// What `tlb` and `split-lock` observe, and for how long: a command, running processes, or CPUs.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/cli/command.h"
#include "base/files/descriptor.h"
#include "base/process/child.h"
#include "counters/event.h"
#include "counters/report_file.h"

namespace causal::counters {

struct WatchFlags {
  std::optional<std::string> processes, threads, cpus, cgroup, output;
  std::optional<std::int64_t> interval, pages, usage_interval;
  std::optional<double> duration;
  bool all_cpus = false;
  bool kernel = false;
  bool exclude_host = false;
  bool json = false;
  bool quiet = false;

  // The options that fill these in.
  std::vector<cli::Option> options();
  bool selects_target() const { return processes || threads || cpus || cgroup || all_cpus; }
};

class Watch {
 public:
  struct Observer {
    std::function<void()> poll;                    // Every few milliseconds.
    std::function<void(double seconds)> interval;  // At the end of each interval, the last and short one included.
  };

  // Throws Error if the flags and `program` do not make one target.
  Watch(const WatchFlags& flags, cli::Words program, const FileKind& report_kind);

  // Counters and samplers must be opened here before `run`.
  const std::vector<Place>& places() const { return places_; }
  const Modes& modes() const { return modes_; }
  const std::vector<pid_t>& attached() const { return attached_; }
  std::size_t ring_pages() const { return pages_; }

  // "command", "thread 12" or "cpu 3".
  std::string label(std::size_t place) const;

  // Until the target ends, the duration passes, or the user interrupts. Returns how the program ended, if one ran.
  process::Exit run(const Observer& observer);
  void stop() { is_stopped_ = true; }
  double seconds() const;

  ReportFile& report() { return report_; }

 private:
  void choose_threads(const WatchFlags& flags);
  void choose_cpus(const WatchFlags& flags);
  static void end(process::Child& child, const Observer& observer);
  bool attached_have_ended() const;

  std::optional<process::Launch> launch_;
  std::vector<Place> places_;
  std::vector<pid_t> attached_;
  Descriptor cgroup_;
  Modes modes_;
  std::size_t pages_;
  std::optional<std::chrono::nanoseconds> interval_, usage_interval_, duration_;
  bool is_quiet_;
  bool is_stopped_ = false;
  std::chrono::nanoseconds elapsed_{};
  ReportFile report_;
};

}  // namespace causal::counters
