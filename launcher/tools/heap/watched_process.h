// Takes the snapshots of one process image from its tables, trusting nothing in it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "heap/segments.h"
#include "tools/heap/stack_namer.h"
#include "tools/heap/table_store.h"
#include "tools/heap/writer.h"

namespace causal::heap {

// A string of shared memory, which may lack its terminator.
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

  // `heap` is among the pieces.
  WatchedProcess(TableStore::Pieces pieces, shared::ProcessHeap& heap, Context context);

  // Its id as we know it, or nothing for a process of another PID namespace.
  std::optional<int> pid() const { return pid_; }
  std::string program() const { return text_of(heap_.program); }

  // It has exited, been killed, or become another program.
  bool has_ended() const;
  void note_replaced() { is_gone_ = true; }

  // Lets the process go on, if it is waiting for a snapshot.
  void answer_request();

  void take_interval_snapshot();
  void take_named_snapshot(const std::string& name);

  // Writes its peak and its exit, and returns what its user should know of them.
  std::vector<std::string> finish();

  std::int64_t peak_bytes() const { return heap_.peak_bytes; }
  bool has_named_snapshot() const { return has_named_snapshot_; }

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
  template <typename Table>
  std::size_t map_entries(const Table& table, shared::TableView<Table>& view);
  void read_memory();
  template <typename Read>
  Capture capture(Snapshot::Kind kind, shared::AllocatorReading reading, const Read& read);
  Capture capture_now(Snapshot::Kind kind);
  void write_peak();
  void name_new_stacks(std::size_t count);
  void write(Capture capture);

  TableStore::Pieces pieces_;
  shared::ProcessHeap& heap_;
  shared::TableView<shared::Stacks> nodes_{};
  shared::TableView<shared::Tallies> tallies_{};
  Context context_;
  std::optional<int> pid_;
  bool is_gone_ = false;
  bool has_named_snapshot_ = false;
  bool pools_python_objects_ = false;
  bool lacks_room_ = false;
  std::optional<Nanoseconds> exit_announced_;
  std::optional<std::size_t> index_;  // In the file, once it is there.
  Memory memory_;
  std::optional<std::int64_t> resident_at_exit_;
  std::int64_t written_peak_ = 0;
  std::vector<Stack> stacks_{kNoStack};  // The file's stack for each of the process's.
  std::vector<Sums> written_;
};

}  // namespace causal::heap
