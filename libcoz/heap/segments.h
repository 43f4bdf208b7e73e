// The whole contract between `causal heap` and the library that it injects. All of it starts as zeros.
// There is a Session, and one sparse table file of which each process takes pieces as it needs them.
// The program can damage any of it, so the launcher copies what it reads and then checks it.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "heap/chunked_table.h"
#include "heap/sums.h"
#include "loader/module_table.h"
#include "protocol/shared_memory.h"

namespace causal::heap::shared {

inline constexpr char kSessionVariable[] = "CAUSAL_HEAP_SESSION";    // The address of the Session.
inline constexpr std::uint64_t kLayout = 0x33'70'61'65'68'7a'6f'63;  // Changes whenever this file's layout does.

using Name = std::array<char, 256>;
using Path = std::array<char, 1024>;
using Word = std::atomic<std::uint32_t>;

// The asker fills it in, raises `asked` and rings the doorbell. The launcher then makes `answered` equal.
struct Request {
  enum Kind : std::uint32_t { kSnapshot, kSnapshotAtOwnTime, kExiting };
  Word asked;
  Word answered;
  std::uint32_t kind;
  std::int64_t own_time;
  Name name;
};

// One for the run. The launcher writes the plain fields before it starts the program.
struct Session {
  std::uint64_t layout;
  std::uint64_t sample_bytes;
  std::int32_t launcher;
  std::uint64_t pid_namespace;  // The inode of the launcher's.
  protocol::MemoryAddress table_file;
  std::uint64_t table_file_size;
  std::atomic<std::uint64_t> table_bytes_taken;  // After the file's first piece. No piece is ever given out twice.
  // The offset of the newest ProcessHeap that the launcher has not seen, or 0. It heads a list of them all.
  std::atomic<std::uint64_t> latest_arrival;
  Word closed;    // Nobody will answer any more.
  Word doorbell;  // Raised to wake the launcher.
  Word unrecorded_processes;
  Request outside;  // Of `causal heap --snapshot`.
  loader::ModuleTable modules;
};

// Index into ProcessHeap::stacks, which is a tree. Stack 0 is the root, and also stands for any that did not fit.
enum class StackId : std::uint32_t {};

struct StackNode {
  StackId caller;
  loader::ModuleId module;  // kUnknownModule for code that is in no file.
  std::uint64_t address;    // Inside the calling instruction, as the module's file states it.
};

// What one thread has allocated and freed of one stack's blocks. Only that thread writes it.
// Before its first change after a new peak, or after the launcher makes a cut, it saves its sums as they were.
// So the heap at either moment can be read later, and neither costs a copy of the whole table.
struct alignas(64) Tally {
  Sums now;
  std::atomic<std::int64_t> peak_seen;
  Sums at_peak;
  Word cut_seen;
  std::atomic<StackId> stack;
  Sums at_cut;
};

// The allocator's own totals, and how much of them our blocks explain, at one moment.
struct AllocatorReading {
  std::int64_t time;  // CLOCK_MONOTONIC; 0 if there has been none.
  std::int64_t in_use;
  std::int64_t held;
  std::int64_t attributed;
};

enum class AllocatorKind : std::uint32_t { kOther, kGlibc, kJemalloc, kTcmalloc };

using Stacks = ChunkedTable<StackNode, 12, 22>;
using Tallies = ChunkedTable<Tally, 10, 20>;

// One for each process image: a fork or an exec starts a new one, empty. The process writes all but `cut`.
struct ProcessHeap {
  std::uint64_t earlier_arrival;
  Word is_watched;  // All becomes zeros again when the launcher has done with the process.
  std::int32_t pid;
  std::int32_t parent;
  std::uint32_t has_foreign_pid;  // Its ids are those of another namespace, and mean nothing to the launcher.
  std::uint64_t program_inode;    // Of /proc/self/exe, or 0.
  AllocatorKind allocator;
  Path program;
  Path hidden_allocator;  // The file whose malloc comes before ours, if one does. Written a little later.

  Request request;
  AllocatorReading latest_reading;
  AllocatorReading highest_reading;
  std::atomic<std::int64_t> private_bytes;  // Of our tables in the process.
  Word lost_blocks;                         // No memory could be had to record them.
  Word lost_stacks;

  alignas(64) std::atomic<std::int64_t> live_bytes;
  alignas(64) std::atomic<std::int64_t> peak_bytes;
  std::atomic<std::int64_t> peak_time;
  Word cut;  // The launcher raises it before it reads the tallies.

  alignas(64) Stacks stacks;
  Tallies tallies;
};

inline constexpr std::uint64_t kProcessHeapSize = piece_size(sizeof(ProcessHeap));

}  // namespace causal::heap::shared
