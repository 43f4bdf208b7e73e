#include "heap/watched_process.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "cli/amounts.h"
#include "heap/figures.h"
#include "heap/handshake.h"
#include "heap/tally.h"

namespace causal::heap {
namespace {

using Kind = Snapshot::Kind;

std::int64_t plausible(std::int64_t value) { return std::clamp<std::int64_t>(value, 0, std::int64_t{1} << 60); }

std::size_t count_of(const shared::Word& count, const auto& table) {
  return std::min<std::size_t>(count, table.size());
}

std::string allocator_name(shared::AllocatorKind kind) {
  switch (kind) {
    case shared::AllocatorKind::kGlibc: return "glibc";
    case shared::AllocatorKind::kJemalloc: return "jemalloc";
    case shared::AllocatorKind::kTcmalloc: return "tcmalloc";
    default: return "other";
  }
}

}  // namespace

WatchedProcess::WatchedProcess(std::unique_ptr<process::SharedSegment> segment, Context context)
    : segment_(std::move(segment)), heap_(*static_cast<shared::ProcessHeap*>(segment_->data())), context_(context) {}

Nanoseconds WatchedProcess::elapsed_at(std::int64_t monotonic_time) const {
  const std::int64_t start = context_.start.count();
  return Nanoseconds(std::clamp(monotonic_time, start, shared::monotonic_time()) - start);
}

void WatchedProcess::read_memory() {
  Memory now = memory_;
  now.resident.reset();
  std::ifstream status(fmt::format("/proc/{}/status", heap_.pid));
  for (std::string line; std::getline(status, line);) {
    const auto bytes = [&] { return std::atoll(line.c_str() + line.find(':') + 1) * 1024; };
    if (line.starts_with("VmRSS:")) now.resident = bytes();
    if (line.starts_with("VmHWM:")) now.highest_resident = bytes();
    if (line.starts_with("RssAnon:")) now.highest_anonymous = std::max<std::int64_t>(now.highest_anonymous, bytes());
  }
  // Asked afterwards: by then the id may be another program's.
  memory_.resident.reset();
  if (!has_ended()) memory_ = now;
}

template <typename Read>
WatchedProcess::Capture WatchedProcess::capture(Kind kind, shared::AllocatorReading reading, const Read& read) {
  Capture capture{{.kind = kind, .elapsed = elapsed_at(shared::monotonic_time())}};
  const std::size_t tally_count = count_of(heap_.tally_count, heap_.tallies);
  capture.sums.resize(std::max({count_of(heap_.stack_count, heap_.stacks), written_.size(), std::size_t{1}}));
  for (std::size_t i = 0; i < tally_count; ++i) {
    const Sums sums = read(heap_.tallies[i]);
    const auto stack = static_cast<std::size_t>(heap_.tallies[i].stack.load());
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
  const std::string program = text_of(heap_.program);
  std::map<std::uint32_t, std::string> paths;
  while (stacks_.size() < count) {
    const shared::StackNode node = heap_.stacks[stacks_.size()];
    const auto caller = static_cast<std::size_t>(node.caller);
    const auto [path, is_new] = paths.try_emplace(node.module);
    if (is_new && node.module - 1 < heap_.modules.size()) path->second = text_of(heap_.modules[node.module - 1]);
    stacks_.push_back(
        context_.namer.extend(caller < stacks_.size() ? stacks_[caller] : kNoStack,
                              {path->second, path->second == program, symbols::FileAddress{node.address}}));
  }
}

void WatchedProcess::write(Capture capture) {
  if (!index_) {
    index_ =
        context_.writer.add_process({heap_.pid, heap_.parent, text_of(heap_.program), allocator_name(heap_.allocator)});
  }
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
  } else {
    named = capture_now(Kind::kNamed);
    named->snapshot.own_name = text_of(request.name);
    if (request.kind == shared::Request::kSnapshotAtOwnTime) named->snapshot.own_time = Nanoseconds(request.own_time);
  }
  shared::answer(request, asked);
  if (named) write(std::move(*named));
}

void WatchedProcess::take_interval_snapshot() {
  if (heap_.described == 0) return;
  write(capture_now(Kind::kInterval));
  // The launcher may be killed along with the program, so each markedly higher peak is written at once.
  if (heap_.peak_bytes > written_peak_ + written_peak_ / 4) write_peak();
}

void WatchedProcess::take_named_snapshot(const std::string& name) {
  if (heap_.described == 0) return;
  Capture named = capture_now(Kind::kNamed);
  named.snapshot.own_name = name;
  write(std::move(named));
}

std::vector<std::string> WatchedProcess::finish() {
  if (heap_.described == 0) return {};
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
  } else if (memory_.highest_anonymous > 2 * explained + profiler_bytes + kStacksAndGlobals) {
    notes.push_back(
        fmt::format("Most of the memory of {} cannot be seen: {} was resident, but malloc held only {}. The rest is "
                    "mapped directly, "
                    "as by a built-in allocator or a garbage collector, or is stacks and globals. Build with the "
                    "system's allocator to see more.",
                    program, cli::bytes_text(memory_.highest_anonymous), cli::bytes_text(explained)));
  }
  if (heap_.lost_blocks != 0 || heap_.stack_count >= heap_.stacks.size()) {
    notes.push_back(
        fmt::format("The tables for {} filled up or could not grow, so some blocks are missing or have no stack. "
                    "Record with --sample.",
                    program));
  }
  if (!has_ended()) {
    notes.push_back(
        fmt::format("A process of {} outlived the program, and its exit snapshot is of that moment. Keep it in the "
                    "foreground to follow it.",
                    program));
  }
  return notes;
}

}  // namespace causal::heap
