// What the hooks keep in thread-local storage. It needs no constructor and no destructor.
#pragma once

#include <atomic>
#include <cstdint>

namespace causal::heap {

struct ThreadState;

enum class Activity : std::uint8_t {
  kProgram,
  kRecording,  // Calls that arrive now, from the allocator or a signal handler, are passed on unrecorded.
  kSettingUp,  // The loader allocates on our behalf, from the ScratchPool.
};

struct ThisThread {
  std::uint64_t gap;  // Bytes that may be allocated before a hook must look closer; 0 unless sampling or off.
  Activity activity;
  std::uint64_t image;  // The process image that `state` belongs to. A forked child finds that it is another's.
  ThreadState* state;
};

inline constinit thread_local ThisThread this_thread{};

// Sets the thread's activity for a scope.
class Doing {
 public:
  explicit Doing(Activity activity) : previous_(this_thread.activity) { set(activity); }
  ~Doing() { set(previous_); }
  Doing(const Doing&) = delete;
  Doing& operator=(const Doing&) = delete;

 private:
  static void set(Activity activity) {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    this_thread.activity = activity;
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }

  Activity previous_;
};

}  // namespace causal::heap
