// Takes the snapshots of one process image from its segment, trusting nothing in it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "heap/segments.h"
#include "heap/stack_namer.h"
#include "heap/writer.h"
#include "process/shared_segment.h"

namespace causal::heap {

// A string of the segment, which may lack its terminator.
template <std::size_t kSize>
std::string text_of(const std::array<char, kSize>& shared_text) {
  std::string text(shared_text.begin(), shared_text.end());
  return text.erase(std::min(text.find('\0'), kSize));
}

class WatchedProcess {
 public:
  struct Context {
    Writer& writer;
    StackNamer& namer;
    Nanoseconds start;  // On the monotonic clock.
  };

  WatchedProcess(std::unique_ptr<process::SharedSegment> segment, Context context);

  // It has exited, been killed, or become another program.
  bool has_ended() const { return segment_->users() == 0; }

  // Lets the process go on, if it is waiting for a snapshot.
  void answer_request();

  void take_interval_snapshot();
  void take_named_snapshot(const std::string& name);

  // Writes its peak and its exit, and returns what its user should know of them.
  std::vector<std::string> finish();

  std::int64_t peak_bytes() const { return heap_.peak_bytes; }

 private:
  // A snapshot whose stacks are still the process's own.
  struct Capture {
    Snapshot snapshot;
    std::vector<Sums> sums;
  };

  struct Memory {
    std::optional<std::int64_t> resident;
    std::optional<std::int64_t> highest_resident;
    std::int64_t highest_anonymous = 0;
  };

  Nanoseconds elapsed_at(std::int64_t monotonic_time) const;
  void read_memory();
  template <typename Read>
  Capture capture(Snapshot::Kind kind, shared::AllocatorReading reading, const Read& read);
  Capture capture_now(Snapshot::Kind kind);
  void write_peak();
  void name_new_stacks(std::size_t count);
  void write(Capture capture);

  std::unique_ptr<process::SharedSegment> segment_;
  shared::ProcessHeap& heap_;
  Context context_;
  std::optional<std::size_t> index_;  // In the file, once it is there.
  Memory memory_;
  std::optional<std::int64_t> resident_at_exit_;
  std::int64_t written_peak_ = 0;
  std::vector<Stack> stacks_{kNoStack};  // The file's stack for each of the process's.
  std::vector<Sums> written_;
};

}  // namespace causal::heap
