#include "heap/tracker.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "glibc/single_threaded.h"
#include "heap/allocator.h"
#include "heap/attachment.h"
#include "heap/fallback_walker.h"
#include "heap/handshake.h"
#include "heap/sampler.h"
#include "heap/stack_table.h"
#include "heap/table_file.h"
#include "heap/tally.h"
#include "heap/thread_state.h"
#include "loader/loaded_modules.h"

namespace causal::heap {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;
using Addresses = std::span<const std::uintptr_t>;

// It lives in memory that a fork wipes, by whatever call. So a child starts afresh, with no lock held,
// and the blocks that it inherits stay its parent's.
class Tracker {
 public:
  // Null if this process, or this thread, cannot be recorded.
  ThreadState* state_of_this_thread() {
    const bool is_known = this_thread.state != nullptr && this_thread.image == image_;
    return is_known ? this_thread.state : admit_this_thread();
  }

  [[gnu::always_inline]] void track(ThreadState& thread, void* address, std::size_t size) {
    if (period_ != 0) this_thread.gap = draw_gap(thread.random, period_);
    if (address == nullptr) return;
    const TallyOfStack found = unpack(identify_stack(thread));
    const std::size_t usable = allocator.usable_size != nullptr ? std::max(allocator.usable_size(address), size) : size;
    const Block block{size, static_cast<std::uint32_t>(std::min<std::size_t>(usable - size, UINT32_MAX)), found.stack};
    if (found.tally == nullptr || !store(thread, address, block)) return void(++heap_->lost_blocks);

    const std::int64_t live = count<+1>(thread, *found.tally, block);
    for (std::int64_t peak = heap_->peak_bytes.load(kRelaxed); live > peak;) {
      if (heap_->peak_bytes.compare_exchange_weak(peak, live)) {
        heap_->peak_time.store(shared::monotonic_time(), kRelaxed);
        break;
      }
    }
    if (is_reading_due(live)) [[unlikely]]
      consider_reading(thread, live);
  }

  std::optional<Block> remove(void* address) { return blocks_.remove(reinterpret_cast<std::uintptr_t>(address)); }

  bool store(ThreadState& thread, void* address, Block block) {
    const BlockTable::Insertion insertion = blocks_.insert(reinterpret_cast<std::uintptr_t>(address), block, memory_);
    if (insertion == BlockTable::Insertion::kReplaced) count_as_freed(thread, block);
    return insertion != BlockTable::Insertion::kNoMemory;
  }

  void count_as_freed(ThreadState& thread, Block block) {
    if (const std::uint64_t number = tally_of(thread, block.stack)) count<-1>(thread, tallies_[number - 1], block);
  }

  void forget_libraries() { ++unloads_; }

  void ask_launcher(shared::Request::Kind kind, const char* name, std::int64_t own_time) {
    const std::lock_guard hold(asking_);
    take_reading();
    if (!is_abandoned_ && heap_->is_watched != 0)
      is_abandoned_ = !shared::ask(*session, heap_->request, kind, name, own_time);
  }

  // By then the allocator has been constructed too, and may be asked for its totals.
  void finish_loading() {
    if (const char* file = hidden_allocator()) copy_path(heap_->hidden_allocator, file);
    is_loaded_ = true;
  }

  // A child of vfork shares all of this, and must leave it alone.
  bool is_own_process() const { return pid_ == getpid(); }

  static inline shared::Session* session = nullptr;

 private:
  struct TallyOfStack {
    shared::Tally* tally;
    shared::StackId stack;
  };

  // A thread's caches hold both halves of a TallyOfStack in one word, which is zero only if there is no tally.
  static constexpr std::uint64_t kCached = std::uint64_t{1} << 63;
  static constexpr std::uint32_t kWalksBeforeMemo = 256;
  // Remembering costs a second walk, which a program whose stacks seldom recur must not pay each time.
  static constexpr std::uint32_t kWalksPerMemory = 4;

  TallyOfStack unpack(std::uint64_t word) const {
    if (word == 0) return {};
    return {&tallies_[static_cast<std::uint32_t>(word)],
            shared::StackId{static_cast<std::uint32_t>((word - kCached) >> 32)}};
  }

  [[gnu::noinline]] ThreadState* admit_this_thread() {
    {
      const std::lock_guard hold(starting_);
      if (pid_ == 0) start();
    }
    this_thread.state = nullptr;
    if (heap_ == nullptr) this_thread.gap = UINT64_MAX;
    if (heap_ == nullptr || !is_own_process()) return nullptr;
    this_thread.image = image_;
    this_thread.state = threads_.acquire(memory_);
    if (this_thread.state != nullptr) this_thread.gap = draw_gap(this_thread.state->random, period_);
    return this_thread.state;
  }

  void start() {
    pid_ = getpid();
    if (is_loaded_ && !glibc::is_single_threaded()) drop_fallback_walker();
    const Claim claim = claim_process_heap(*session);
    heap_ = claim.heap;
    image_ = claim.offset;
    period_ = session->sample_bytes;
    live_blocks = &blocks_;
  }

  // The memo takes every walk to start at the same instruction, so this has one caller.
  [[gnu::always_inline]] std::uint64_t identify_stack(ThreadState& thread) {
    if (const std::uint32_t unloads = unloads_.load(kRelaxed); unloads != thread.unloads_seen) [[unlikely]] {
      thread.forget_stacks(memory_);
      thread.unloads_seen = unloads;
    }
    const unwind::Registers here = unwind::current_registers();
    if (const std::uint64_t known = thread.memo != nullptr ? thread.memo->find(here.sp) : 0) [[likely]]
      return known;
    return identify_by_walking(thread, here.pc, here.sp, here.fp);
  }

  [[gnu::noinline]] std::uint64_t identify_by_walking(ThreadState& thread, std::uintptr_t pc, std::uintptr_t sp,
                                                      std::uintptr_t fp) {
    const unwind::Registers from{pc, sp, fp};
    const std::uint64_t word = tally_for(thread, walk(thread, from));
    if (++thread.walks < kWalksBeforeMemo || thread.walks % kWalksPerMemory != 0) return word;
    if (thread.memo == nullptr && (thread.memo = memory_.take<StackMemo>()) == nullptr) return word;
    const std::span slots(thread.addresses);
    thread.memo->remember(
        sp, slots.first(unwind::find_deciding_slots(from, thread.bounds, slots.data(), StackMemo::kMostSlots)), word);
    return word;
  }

  Addresses walk(ThreadState& thread, const unwind::Registers& here) {
    const bool is_own_stack = here.sp >= thread.bounds.low && here.sp < thread.bounds.high;
    const unwind::Walk walk =
        unwind::walk_stack(here, is_own_stack ? thread.bounds : probe_stack_bounds(here.sp), thread.addresses.data(),
                           thread.addresses.size(), unwind::WithoutTables::kTrustFramePointer);
    const Addresses stack(thread.addresses.data(), walk.depth);
    if (walk.complete || walk.depth == thread.addresses.size()) [[likely]]
      return stack;
    return walk_further(thread, stack);
  }

  // libunwind is slow, so it is not asked again about a frame at which it got no further than we did.
  [[gnu::noinline]] Addresses walk_further(ThreadState& thread, Addresses partial) {
    const std::uintptr_t last = partial.back();
    if (thread.dead_ends.find(last) != 0) return partial;
    const std::span spare = std::span(thread.addresses).subspan(partial.size());
    const Addresses whole = spare.first(walk_with_fallback(thread.bounds, spare));
    if (whole.empty()) return partial;
    const auto joint = std::find(whole.begin(), whole.end(), last);
    if (whole.end() - joint > 1) return whole;
    if (whole.size() < spare.size()) thread.dead_ends.insert(last, 1, memory_);
    return partial;
  }

  std::uint64_t tally_for(ThreadState& thread, Addresses addresses) {
    std::uint64_t hash = 0;
    // A sum, so that no multiplication waits for the one before. Each depth has a key of its own.
    std::uint64_t key = 0;
    for (const std::uintptr_t address : addresses) hash += mix(key += 0xd1b54a32d192ed03, address);
    if (const std::uint64_t known = thread.tallies_by_hash.find(hash)) [[likely]]
      return known;
    const shared::StackId stack = stacks_.intern(addresses, session->modules, *heap_, memory_);
    const std::uint64_t number = tally_of(thread, stack);
    heap_->private_bytes.store(memory_.size(), kRelaxed);
    if (number == 0) return 0;
    const std::uint64_t word = kCached | static_cast<std::uint64_t>(stack) << 32 | (number - 1);
    thread.tallies_by_hash.insert(hash, word, memory_);
    return word;
  }

  // One more than its index, or 0 if there is no room.
  std::uint64_t tally_of(ThreadState& thread, shared::StackId stack) {
    const std::uint64_t known = thread.tallies_by_stack.find(static_cast<std::uint64_t>(stack));
    return known != 0 ? known : add_tally(thread, stack);
  }

  [[gnu::noinline]] std::uint64_t add_tally(ThreadState& thread, shared::StackId stack) {
    const std::size_t index = tallies_.append(heap_->tallies, [&](shared::Tally& tally) { tally.stack = stack; });
    if (index == shared::Tallies::kCapacity) return 0;
    thread.tallies_by_stack.insert(static_cast<std::uint64_t>(stack), index + 1, memory_);
    return index + 1;
  }

  // Returns the process's live bytes. That counter is all that threads share, and is what makes the peak exact.
  template <int kSign>
  std::int64_t count(ThreadState& thread, shared::Tally& tally, Block block) {
    const Weight weight = weight_of(block.size, block.size + block.slack, period_);
    shared::preserve(tally, heap_->peak_bytes.load(kRelaxed), heap_->cut.load(kRelaxed));
    Sums& sums = tally.now;
    sums[kLiveBytes] += kSign * weight.bytes;
    sums[kLiveBlocks] += kSign * weight.blocks;
    sums[kLiveUsable] += kSign * weight.usable;
    sums[kLiveVariance] += kSign * weight.variance;
    if constexpr (kSign > 0) {
      sums[kAllocatedBytes] += weight.bytes;
      sums[kAllocatedBlocks] += weight.blocks;
      sums[kAllocatedVariance] += weight.variance;
    }
    const std::int64_t overhead =
        period_ == 0 ? block_overhead() : block_overhead() * weight.blocks / kPartsOfSampledBlock;
    thread.footprint.store(thread.footprint.load(kRelaxed) + kSign * (weight.usable + overhead), kRelaxed);
    if (!glibc::is_single_threaded())
      return heap_->live_bytes.fetch_add(kSign * weight.bytes, kRelaxed) + kSign * weight.bytes;
    const std::int64_t live = heap_->live_bytes.load(kRelaxed) + kSign * weight.bytes;
    heap_->live_bytes.store(live, kRelaxed);
    return live;
  }

  // The allocator's totals can be read only from inside. That is done after each cut, and as the heap changes size.
  bool is_reading_due(std::int64_t live) const {
    const std::int64_t last = live_when_considered_.load(kRelaxed);
    return std::abs(live - last) > last / 32 + (64 << 10) ||
           heap_->cut.load(kRelaxed) != cut_when_considered_.load(kRelaxed);
  }

  [[gnu::noinline]] void consider_reading(ThreadState& thread, std::int64_t live) {
    live_when_considered_.store(live, kRelaxed);
    cut_when_considered_.store(heap_->cut, kRelaxed);
    // glibc apart, an allocator that is calling malloc, as through pthread_create, may be holding its own locks.
    const auto is_allocator = [](std::uintptr_t code) { return is_part_of_allocator(reinterpret_cast<void*>(code)); };
    const Addresses stack =
        allocator.kind == shared::AllocatorKind::kGlibc ? Addresses{} : walk(thread, unwind::current_registers());
    if (std::none_of(stack.begin(), stack.end(), is_allocator)) take_reading();
  }

  // glibc walks all its free blocks to answer, so readings are spaced to take a small share of the time.
  void take_reading() {
    constexpr std::int64_t kRestPerWork = 200;
    constexpr std::int64_t kAllowance = 2'000'000 * kRestPerWork;
    heap_->private_bytes.store(memory_.size(), kRelaxed);
    shared::AllocatorReading reading{.time = shared::monotonic_time()};
    if (!is_loaded_ || reading.time < rested_at_.load(kRelaxed) - kAllowance || !reading_.try_lock()) return;
    if (read_allocator_totals(reading)) {
      reading.attributed = threads_.total_footprint();
      heap_->latest_reading = reading;
      if (reading.attributed >= heap_->highest_reading.attributed) heap_->highest_reading = reading;
    }
    rested_at_ = std::max(rested_at_.load(), reading.time) + (shared::monotonic_time() - reading.time) * kRestPerWork;
    reading_.unlock();
  }

  static inline std::atomic<bool> is_loaded_ = false;

  shared::ProcessHeap* heap_;
  std::uint64_t period_;
  std::uint64_t image_;
  pid_t pid_;
  std::atomic<std::uint32_t> unloads_;
  std::atomic<std::uint32_t> cut_when_considered_;
  std::atomic<std::int64_t> live_when_considered_;
  std::atomic<std::int64_t> rested_at_;
  SpinLock starting_;
  SpinLock asking_;
  SpinLock reading_;
  bool is_abandoned_;
  PrivateMemory memory_;
  ThreadStates threads_;
  TableWriter<shared::Tallies> tallies_;
  StackTable stacks_;
  BlockTable blocks_;
};

constinit std::atomic<Tracker*> tracker = nullptr;

[[gnu::noinline]] Tracker* make_tracker() {
  static constinit SpinLock making{};
  static constinit bool has_tried = false;
  // Before libc has set the environment up, it is too early to tell.
  if (environ == nullptr) return nullptr;
  const std::lock_guard hold(making);
  if (!std::exchange(has_tried, true) && (Tracker::session = join_session()) != nullptr) {
    void* memory = mmap(nullptr, sizeof(Tracker), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory != MAP_FAILED && madvise(memory, sizeof(Tracker), MADV_WIPEONFORK) == 0) {
      tracker = static_cast<Tracker*>(memory);
    } else {
      ++Tracker::session->unrecorded_processes;
    }
  }
  if (tracker == nullptr) this_thread.gap = UINT64_MAX;
  return tracker;
}

// Calls `action(tracker, thread)`, unless this thread is not being recorded or is in the middle of a record.
template <typename Action>
[[gnu::always_inline]] inline void record(const Action& action) {
  if (this_thread.activity != Activity::kProgram) return;
  const Doing recording(Activity::kRecording);
  const int saved_errno = errno;
  Tracker* process = tracker.load(std::memory_order_acquire);
  if (process == nullptr) [[unlikely]]
    process = make_tracker();
  if (ThreadState* thread = process != nullptr ? process->state_of_this_thread() : nullptr) action(*process, *thread);
  errno = saved_errno;
}

[[gnu::constructor]] void on_load() {
  resolve_allocator();
  record([](Tracker& process, ThreadState&) {
    loader::enter_initial_modules(Tracker::session->modules);
    load_fallback_walker();
    process.finish_loading();
  });
}

// The launcher reads the resident size now, and the last sums once the process has gone.
[[gnu::destructor]] void on_exit() {
  if (tracker == nullptr || !tracker.load()->is_own_process()) return;
  record([](Tracker& process, ThreadState&) { process.ask_launcher(shared::Request::kExiting, "", 0); });
}

}  // namespace

void track(void* block, std::size_t size) {
  record([&](Tracker & process, ThreadState & thread) __attribute__((always_inline)) {
    // A thread's first block is tested against a gap that has only just been drawn.
    if (!passes_unsampled(this_thread.gap, size)) process.track(thread, block, size);
  });
}

void untrack(void* block) {
  record([&](Tracker& process, ThreadState& thread) {
    if (const std::optional<Block> removed = process.remove(block)) process.count_as_freed(thread, *removed);
  });
}

std::optional<Block> set_aside(void* block) {
  std::optional<Block> removed;
  record([&](Tracker& process, ThreadState&) { removed = process.remove(block); });
  return removed;
}

void count_as_freed(Block block) {
  record([&](Tracker& process, ThreadState& thread) { process.count_as_freed(thread, block); });
}

void put_back(void* address, Block block) {
  record([&](Tracker& process, ThreadState& thread) {
    if (!process.store(thread, address, block)) process.count_as_freed(thread, block);
  });
}

void note_library_opened(const link_map& library) {
  record([&](Tracker&, ThreadState&) { loader::enter_opened_module(Tracker::session->modules, library); });
}

void note_library_unloaded() {
  loader::forget_unloaded_modules();
  unwind::forget_cached_rules();
  record([](Tracker& process, ThreadState&) { process.forget_libraries(); });
}

extern "C" [[gnu::visibility("default")]] void _causal_heap_snapshot(const char* name, int has_time,
                                                                     std::int64_t time) {
  record([&](Tracker& process, ThreadState&) {
    using Request = shared::Request;
    process.ask_launcher(has_time != 0 ? Request::kSnapshotAtOwnTime : Request::kSnapshot, name != nullptr ? name : "",
                         time);
  });
}

}  // namespace causal::heap
