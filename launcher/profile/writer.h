// Appends to a profile. Each call is one write, so several runs may share a file and a crash tears at most one record.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "profile/profile.h"

namespace causal::profile {

enum class Format { kJsonLines, kLegacy };

class Writer {
 public:
  // Throws Error if the file cannot be written, or holds something other than a profile. Never truncates.
  Writer(const std::string& path, Format format);
  // Removes the file if this writer created it and it is still empty.
  ~Writer();

  // Begins a run. Later records carry its id, so that they can be told from those of runs that write between them.
  void write(const Startup& startup);
  void write(const Experiment& experiment);
  // `profile` has the targets, the points and, in its last run, the waits that the slowdown refers to.
  void write(const Slowdown& slowdown, Mark mark, const Profile& profile);
  void write(const std::vector<Samples>& samples, const Runtime& runtime);
  void write(const Note& note);
  void write(const Binary& binary);
  void write(const PointChoice& choice);
  void write(const Spending& spending);
  void write(const std::vector<Unattributed>& places);
  // What `stacks` have gained since the last call in this run. It goes after the Runtime that covers the same time.
  void write(const Stacks& stacks);

  // Why a write failed, as when the disk is full; empty if none did. After a failure nothing more is written.
  const std::string& failure() const;

  // The ids of the runs begun here, by which a report selects them.
  const std::vector<std::string>& run_ids() const;

  // False for a pipe or a device, from which what was written cannot be read again.
  bool can_be_read_back() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace causal::profile
