#include "tools/heap/watched_process.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "base/files/small_file.h"
#include "base/terminal/amounts.h"
#include "heap/handshake.h"
#include "heap/tally.h"
#include "tools/heap/figures.h"

namespace causal::heap {
namespace {

using Kind = Snapshot::Kind;

std::int64_t plausible(std::int64_t value) { return std::clamp<std::int64_t>(value, 0, std::int64_t{1} << 60); }

std::string allocator_name(shared::AllocatorKind kind) {
  switch (kind) {
    case shared::AllocatorKind::kGlibc: return "glibc";
    case shared::AllocatorKind::kJemalloc: return "jemalloc";
    case shared::AllocatorKind::kTcmalloc: return "tcmalloc";
    default: return "other";
  }
}

// False also if the process is gone, and its environment with it.
bool pools_python_objects(int process, const std::string& program) {
  if (!std::filesystem::path(program).filename().string().starts_with("python")) return false;
  const std::string environment = '\0' + read_small_file(fmt::format("/proc/{}/environ", process));
  return environment.size() > 1 && environment.find('\0' + std::string("PYTHONMALLOC=malloc")) == std::string::npos;
}

}  // namespace

WatchedProcess::WatchedProcess(TableStore::Pieces pieces, shared::ProcessHeap& heap, Context context)
    : pieces_(std::move(pieces)), heap_(heap), context_(context) {
  if (const int pid = heap.pid; heap.has_foreign_pid == 0 && pid > 0) pid_ = pid;
}

bool WatchedProcess::has_ended() const {
  if (is_gone_) return true;
  if (pid_) return kill(*pid_, 0) != 0 && errno == ESRCH;
  return exit_announced_ && elapsed_at(shared::monotonic_time()) - *exit_announced_ > std::chrono::seconds(1);
}

// Returns how many of the table's entries can be read.
template <typename Table>
std::size_t WatchedProcess::map_entries(const Table& table, shared::TableView<Table>& view) {
  const std::size_t count = table.count;
  const std::size_t mapped =
      view.reach(count, [&](std::size_t chunk) { return pieces_.map(table.offsets[chunk], Table::bytes_of(chunk)); });
  lacks_room_ = lacks_room_ || mapped < count;
  return mapped;
}

Nanoseconds WatchedProcess::elapsed_at(std::int64_t monotonic_time) const {
  const std::int64_t start = context_.start.count();
  return Nanoseconds(std::clamp(monotonic_time, start, shared::monotonic_time()) - start);
}

void WatchedProcess::read_memory() {
  if (!pid_) return;
  Memory now = memory_;
  now.resident.reset();
  bool is_zombie = false;
  std::ifstream status(fmt::format("/proc/{}/status", *pid_));
  for (std::string line; std::getline(status, line);) {
    const auto bytes = [&] { return std::atoll(line.c_str() + line.find(':') + 1) * 1024; };
    if (line.starts_with("VmRSS:")) now.resident = bytes();
    if (line.starts_with("VmHWM:"))
      now.highest_resident = std::max<std::int64_t>(now.highest_resident.value_or(0), bytes());
    if (line.starts_with("State:\tZ")) is_zombie = true;
    if (line == "Threads:\t1" && is_zombie) is_gone_ = true;
    if (line.starts_with("RssAnon:")) now.highest_anonymous = std::max<std::int64_t>(now.highest_anonymous, bytes());
  }
  // Asked afterwards: by then the id may be another program's.
  const std::uint64_t program = shared::inode_of(fmt::format("/proc/{}/exe", *pid_).c_str());
  if (program != 0 && heap_.program_inode != 0 && program != heap_.program_inode) is_gone_ = true;
  memory_.resident.reset();
  if (!has_ended()) memory_ = now;
}

template <typename Read>
WatchedProcess::Capture WatchedProcess::capture(Kind kind, shared::AllocatorReading reading, const Read& read) {
  Capture capture{{.kind = kind, .elapsed = elapsed_at(shared::monotonic_time())}};
  const std::size_t tally_count = map_entries(heap_.tallies, tallies_);
  capture.sums.resize(std::max({map_entries(heap_.stacks, nodes_), written_.size(), std::size_t{1}}));
  for (std::size_t i = 0; i < tally_count; ++i) {
    const Sums sums = read(tallies_[i]);
    const auto stack = static_cast<std::size_t>(tallies_[i].stack.load());
    capture.sums[stack < capture.sums.size() ? stack : 0] += sums;
  }
  Snapshot& snapshot = capture.snapshot;
  snapshot.profiler_bytes =
      plausible(heap_.private_bytes) +
      static_cast<std::int64_t>(tally_count * sizeof(shared::Tally) + capture.sums.size() * sizeof(shared::StackNode));
  if (reading.time != 0) {
    snapshot.allocator = {elapsed_at(reading.time), plausible(reading.in_use), plausible(reading.held),
                          plausible(reading.attributed)};
  }
  return capture;
}

WatchedProcess::Capture WatchedProcess::capture_now(Kind kind) {
  const std::uint32_t cut = ++heap_.cut;
  Capture now =
      capture(kind, heap_.latest_reading, [cut](const shared::Tally& tally) { return sums_at_cut(tally, cut); });
  read_memory();
  now.snapshot.resident = memory_.resident;
  return now;
}

void WatchedProcess::write_peak() {
  const std::int64_t peak = heap_.peak_bytes;
  Capture at_peak = capture(Kind::kPeak, heap_.highest_reading,
                            [peak](const shared::Tally& tally) { return sums_at_peak(tally, peak); });
  at_peak.snapshot.elapsed = elapsed_at(heap_.peak_time);
  at_peak.snapshot.resident = memory_.highest_resident;
  // Where a higher peak came meanwhile, the sums are of neither; but the heap is then at about its peak.
  if (heap_.peak_bytes != peak) at_peak = capture_now(Kind::kPeak);
  written_peak_ = plausible(peak);
  write(std::move(at_peak));
}

void WatchedProcess::name_new_stacks(std::size_t count) {
  while (stacks_.size() < count) {
    const shared::StackNode node = nodes_[stacks_.size()];
    const auto caller = static_cast<std::size_t>(node.caller);
    stacks_.push_back(context_.namer.extend(caller < stacks_.size() ? stacks_[caller] : kNoStack,
                                            {node.module, symbols::FileAddress{node.address}}));
  }
}

void WatchedProcess::write(Capture capture) {
  if (!index_) {
    pools_python_objects_ = pid_ && pools_python_objects(*pid_, text_of(heap_.program));
    index_ =
        context_.writer.add_process({heap_.pid, heap_.parent, text_of(heap_.program), allocator_name(heap_.allocator)});
  }
  has_named_snapshot_ = has_named_snapshot_ || capture.snapshot.kind == Kind::kNamed;
  name_new_stacks(capture.sums.size());
  written_.resize(capture.sums.size());
  for (std::size_t stack = 0; stack < written_.size(); ++stack) {
    Sums change = capture.sums[stack];
    change -= written_[stack];
    if (!change.is_zero()) capture.snapshot.changes[stacks_[stack]] += change;
  }
  written_ = std::move(capture.sums);
  context_.writer.add_snapshot(*index_, capture.snapshot);
}

void WatchedProcess::answer_request() {
  shared::Request& request = heap_.request;
  const std::uint32_t asked = request.asked;
  if (asked == request.answered) return;
  std::optional<Capture> named;
  if (request.kind == shared::Request::kExiting) {
    read_memory();
    resident_at_exit_ = memory_.resident;
    exit_announced_ = elapsed_at(shared::monotonic_time());
  } else {
    named = capture_now(Kind::kNamed);
    named->snapshot.own_name = text_of(request.name);
    if (request.kind == shared::Request::kSnapshotAtOwnTime) named->snapshot.own_time = Nanoseconds(request.own_time);
  }
  shared::answer(request, asked);
  if (named) write(std::move(*named));
}

void WatchedProcess::take_interval_snapshot() {
  Capture now = capture_now(Kind::kInterval);
  if (has_ended()) return;  // Its heap is that of the exit.
  write(std::move(now));
  // The launcher may be killed along with the program, so each markedly higher peak is written at once.
  if (heap_.peak_bytes > written_peak_ + written_peak_ / 4) write_peak();
}

void WatchedProcess::take_named_snapshot(const std::string& name) {
  Capture named = capture_now(Kind::kNamed);
  named.snapshot.own_name = name;
  write(std::move(named));
}

std::vector<std::string> WatchedProcess::finish() {
  Capture last = capture_now(Kind::kExit);
  if (!last.snapshot.resident) last.snapshot.resident = resident_at_exit_;
  const std::int64_t profiler_bytes = last.snapshot.profiler_bytes;
  write(std::move(last));
  write_peak();

  constexpr std::int64_t kStacksAndGlobals = 16 << 20;
  const std::string program = text_of(heap_.program);
  const std::int64_t explained = std::max(plausible(heap_.highest_reading.held), written_peak_);
  std::vector<std::string> notes;
  if (const std::string file = text_of(heap_.hidden_allocator); !file.empty()) {
    notes.push_back(fmt::format(
        "The allocator of {} cannot be seen: {} has a malloc of its own, which comes before any preloaded library. "
        "Link the allocator as a shared library, or build without it.",
        program, file));
  } else if (pools_python_objects_) {
    notes.emplace_back(
        "Python keeps its small objects in pools of its own, which cannot be seen. Set PYTHONMALLOC=malloc to see "
        "them.");
  } else if (memory_.highest_anonymous > 2 * explained + profiler_bytes + kStacksAndGlobals) {
    notes.push_back(
        fmt::format("Most of the memory of {} cannot be seen: {} was resident, but malloc held only {}. The rest is "
                    "mapped directly, "
                    "as by a built-in allocator or a garbage collector, or is stacks and globals. Build with the "
                    "system's allocator to see more.",
                    program, terminal::bytes_text(memory_.highest_anonymous), terminal::bytes_text(explained)));
  }
  if (heap_.lost_blocks != 0 || heap_.lost_stacks != 0 || lacks_room_) {
    notes.push_back(
        fmt::format("The tables for {} filled up or could not grow, so some blocks are missing or have no stack. "
                    "Record with --sample, or raise the limits that `ulimit -v` and `ulimit -f` print.",
                    program));
  }
  if (pid_ && !has_ended()) {
    notes.push_back(fmt::format(
        "A process of {} was still running when the recording ended, and its exit snapshot is of that moment.",
        program));
  }
  return notes;
}

}  // namespace causal::heap
