// A loop waits if a turn of it leaves nothing changed: only another thread can then end it. One that pauses may also
// count its turns.
#include "symbols/spin_loops.h"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <vector>

#include "symbols/scope.h"
#include "symbols/spin_step.h"

namespace causal::symbols {
namespace {

using namespace std::string_view_literals;
using Cycle = std::vector<SpinStep>;

constexpr std::size_t kMostSteps = 30;  // Which also leaves a bit of Locations for every stack slot.
constexpr int kMostBranches = 4;
constexpr int kMostBranchesWithoutPause = 2;

constexpr std::array kPollingFunctions{
    "sched_yield"sv,
    "pthread_yield"sv,
    "thrd_yield"sv,
    "pthread_spin_lock"sv,
    // Open MPI, and the transports under it.
    "opal_progress"sv,
    "ompi_request_default_wait%"sv,
    "ompi_request_wait_completion"sv,
    "ompi_sync_wait_mt"sv,
    "mca_btl_%_component_progress"sv,
    "ucp_worker_progress"sv,
    // MPICH and its relatives.
    "MPID_Progress_wait"sv,
    "MPID_Progress_test"sv,
    "MPIDI_progress_test"sv,
    "MPIDI_CH3I_Progress"sv,
    "MPIDI_CH3i_Progress_wait"sv,
    "MPIR_Wait_state"sv,
    "MPIR_Waitall_state"sv,
    // LLVM's and Intel's OpenMP. GCC's loops are small enough to recognise.
    "__kmp_wait_%"sv,
    "__kmp_yield"sv,
    "kmp_flag_%::wait"sv,
};

// A slot that the cycle writes is one more register. False if it writes any other memory.
bool promote_stack_slots(Cycle& cycle) {
  std::map<std::int64_t, Locations> slots;
  for (const SpinStep& step : cycle) {
    if (!step.stores) continue;
    if (!step.stack_slot) return false;
    slots.try_emplace(*step.stack_slot, kFlags << (slots.size() + 1));
  }
  for (SpinStep& step : cycle) {
    const auto slot = step.stack_slot ? slots.find(*step.stack_slot) : slots.end();
    if (slot == slots.end()) continue;
    if (step.loads) step.reads |= slot->second;
    if (step.stores) step.writes |= slot->second;
    step.loads = false;
  }
  return true;
}

// Which locations hold, before a step, a value that builds on the last turn's, or one that comes from memory.
struct Values {
  Locations carried = 0;
  Locations polled = 0;

  void apply(const SpinStep& step) {
    const Locations inputs = step.reads | step.address_reads;
    carried = (inputs & carried) != 0 ? carried | step.writes : carried & ~step.writes;
    polled = step.loads || (inputs & polled) != 0 ? polled | step.writes : polled & ~step.writes;
  }
};

// Whatever is written is suspect at first. As many turns as there are steps clear all but true recurrences.
Values steady_values(const Cycle& cycle) {
  Values values;
  for (const SpinStep& step : cycle) values.carried |= step.writes;
  for (std::size_t turn = 0; turn < cycle.size(); ++turn) {
    for (const SpinStep& step : cycle) values.apply(step);
  }
  return values;
}

// A load or a store that no branch depends on is the loop's work.
bool all_memory_decides_a_branch(const Cycle& cycle) {
  Locations needed = 0;
  std::vector<bool> decides(cycle.size());
  for (std::size_t turn = 0; turn < cycle.size(); ++turn) {
    for (std::size_t i = cycle.size(); i-- > 0;) {
      const SpinStep& step = cycle[i];
      if (step.flow != SpinStep::Flow::kBranch && (step.writes & needed) == 0) continue;
      decides[i] = true;
      needed = (needed & ~step.writes) | step.reads | step.address_reads;
    }
  }
  for (std::size_t i = 0; i < cycle.size(); ++i) {
    if ((cycle[i].loads || cycle[i].stores) && !decides[i]) return false;
  }
  return true;
}

// The steps that adjoin the first one.
AddressRange extent_of(const Cycle& cycle) {
  AddressRange extent = cycle.front().range;
  for (std::size_t pass = 0; pass < cycle.size(); ++pass) {
    for (const SpinStep& step : cycle) {
      if (step.range.begin == extent.end) extent.end = step.range.end;
      if (step.range.end == extent.begin) extent.begin = step.range.begin;
    }
  }
  return extent;
}

bool only_waits(Cycle cycle) {
  if (!promote_stack_slots(cycle)) return false;
  const auto count = [&](auto test) { return std::count_if(cycle.begin(), cycle.end(), test); };
  const bool pauses = count([](const SpinStep& step) { return step.pauses; }) > 0;
  Values values = steady_values(cycle);
  bool polls = false;
  for (const SpinStep& step : cycle) {
    const bool builds = (step.reads & values.carried) != 0;
    const bool uses_memory = step.loads || (step.reads & values.polled) != 0;
    const bool counts = pauses && !uses_memory && std::has_single_bit(step.reads & values.carried);
    const bool is_arithmetic = builds && !counts && (!pauses || (step.writes & ~kFlags) != 0);
    const bool walks_memory = (step.address_reads & values.carried) != 0;
    const bool updates_memory = step.exchanges && (step.reads & (values.carried | values.polled)) != 0;
    if (is_arithmetic || walks_memory || updates_memory) return false;
    polls = polls || (step.flow == SpinStep::Flow::kBranch && uses_memory);
    values.apply(step);
  }
  const auto branches = count([](const SpinStep& step) { return step.flow == SpinStep::Flow::kBranch; });
  // A test-and-test-and-set lock waits in its inner loop: time at the exchange is the cost of taking it.
  if (branches > 1 && count([](const SpinStep& step) { return step.exchanges; }) > 0) return false;
  if (pauses) return true;

  // A working loop may have a path, never taken, that skips all of its work. Such a path has gaps and many branches.
  const AddressRange extent = extent_of(cycle);
  const bool has_gaps = count([&](const SpinStep& step) { return !extent.contains(step.range.begin); }) > 0;
  return polls && (branches == 1 || (branches <= kMostBranchesWithoutPause && !has_gaps)) &&
         all_memory_decides_a_branch(cycle);
}

std::optional<SpinStep> step_at(const Binary& binary, FileAddress address) {
  return binary.processor() == Processor::kArm64 ? arm64_spin_step(binary, address) : x86_spin_step(binary, address);
}

// Follows each short path from the address back to itself, so that the size of the function does not matter.
class CycleSearch {
 public:
  CycleSearch(const Binary& binary, FileAddress start) : binary_(binary), start_(start) { follow(start, 0); }

  // The innermost loop, where the time goes. Empty if there is none.
  const Cycle& shortest() const { return shortest_; }

 private:
  void follow(FileAddress address, int branches) {
    if (!shortest_.empty() && path_.size() >= shortest_.size()) return;
    if (address == start_ && !path_.empty()) shortest_ = path_;
    const auto is_here = [&](const SpinStep& step) { return step.range.begin == address; };
    if (path_.size() == kMostSteps || std::any_of(path_.begin(), path_.end(), is_here)) return;
    const auto step = step_at(binary_, address);
    if (!step || (step->flow == SpinStep::Flow::kBranch && ++branches > kMostBranches)) return;
    path_.push_back(*step);
    if (step->flow != SpinStep::Flow::kNext) follow(step->target, branches);
    if (step->flow != SpinStep::Flow::kJump) follow(step->range.end, branches);
    path_.pop_back();
  }

  const Binary& binary_;
  const FileAddress start_;
  Cycle path_;
  Cycle shortest_;
};

}  // namespace

std::optional<AddressRange> spin_loop_at(Binary& binary, FileAddress address) {
  if (binary.processor() == Processor::kOther) return std::nullopt;
  const Cycle cycle = CycleSearch(binary, address).shortest();
  if (!cycle.empty()) return only_waits(cycle) ? std::optional(extent_of(cycle)) : std::nullopt;
  return binary.processor() == Processor::kX86_64 ? x86_pause_at(binary, address) : std::nullopt;
}

bool is_polling_function(std::string_view name) {
  return std::any_of(kPollingFunctions.begin(), kPollingFunctions.end(),
                     [&](std::string_view pattern) { return matches_pattern(pattern, name); });
}

}  // namespace causal::symbols
