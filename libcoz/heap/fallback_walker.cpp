#include "heap/fallback_walker.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstring>

#include "glibc/single_threaded.h"
#include "heap/hook_paths.h"
#include "heap/symbol_lookup.h"

#if defined(__x86_64__)
#define UNW_LOCAL_ONLY
#include <libunwind.h>

// libunwind's names are macros for symbols that have the processor in them.
#define SYMBOL_TEXT(symbol) #symbol
#define FIND(library, name) reinterpret_cast<decltype(&(name))>(dlsym(library, SYMBOL_TEXT(name)))
#endif

namespace causal::heap {
namespace {

constexpr std::uintptr_t kPage = 4096;

// The kernel reads the mask before it rejects the operation, so this tests an address and changes nothing.
bool is_readable(std::uintptr_t address) {
  constexpr int kNoSuchOperation = -1;
  return address >= kPage && syscall(SYS_rt_sigprocmask, kNoSuchOperation, address, nullptr, 8) != 0 && errno == EINVAL;
}

}  // namespace

unwind::StackBounds probe_stack_bounds(std::uintptr_t sp) {
  constexpr std::uintptr_t kReach = 8 * kPage;
  std::uintptr_t high = sp / kPage * kPage + kPage;
  while (high - sp < kReach && is_readable(high)) high += kPage;
  return {sp, high};
}

// Only on x86-64 does libunwind make every read through an accessor, where it can be checked.
#if defined(__x86_64__)

namespace {

constinit std::atomic<bool> is_loaded = false;
// Memory that is known to be readable during this thread's walk.
constinit thread_local unwind::StackBounds live_stack{};
constinit thread_local std::uintptr_t readable_page = 0;
int (*next_mincore)(void*, std::size_t, unsigned char*);
decltype(&unw_tdep_getcontext) get_context;
decltype(&unw_init_local) start_cursor;
decltype(&unw_step) step;
decltype(&unw_get_reg) get_register;

// In place of libunwind's own check, which writes each address to a pipe.
int read_word(unw_addr_space_t, unw_word_t address, unw_word_t* value, int is_write, void*) {
  const bool is_on_stack = address >= live_stack.low && address <= live_stack.high - sizeof *value;
  const bool is_on_known_page = readable_page != 0 && address - readable_page <= kPage - sizeof *value;
  if (is_write != 0) return -UNW_EINVAL;
  if (!is_on_stack && !is_on_known_page) {
    if (!is_readable(address)) return -UNW_EINVAL;
    readable_page = address / kPage * kPage;
  }
  std::memcpy(value, reinterpret_cast<const void*>(address), sizeof *value);
  return 0;
}

}  // namespace

// libunwind tries this call as it starts, to choose a check that read_word replaces. System-call filters kill for it.
HOOK int mincore(void* start, std::size_t length, unsigned char* pages) noexcept {
  if (this_thread.activity == Activity::kSettingUp) return 0;
  return next_mincore != nullptr ? next_mincore(start, length, pages)
                                 : static_cast<int>(syscall(SYS_mincore, start, length, pages));
}

void load_fallback_walker() {
  next_mincore = reinterpret_cast<decltype(next_mincore)>(next_definition("mincore"));
  constexpr char kLibrary[] = "libunwind.so.8";
  // With other threads, descriptors cannot be told apart, and the loader's locks may be held.
  if (!glibc::is_single_threaded()) return;
  const ScratchPool::Use scratch;
  // A copy that the program has loaded is not ours to change.
  if (dlopen(kLibrary, RTLD_LAZY | RTLD_NOLOAD) != nullptr) return;
  void* const library = dlopen(kLibrary, RTLD_NOW | RTLD_LOCAL);  // Local, so that exceptions never bind to it.
  if (library == nullptr) return;
  const auto* space = FIND(library, unw_local_addr_space);
  const auto get_accessors = FIND(library, unw_get_accessors);
  const auto set_caching = FIND(library, unw_set_caching_policy);
  get_context = FIND(library, unw_tdep_getcontext);
  start_cursor = FIND(library, unw_init_local);
  step = FIND(library, unw_step);
  get_register = FIND(library, unw_get_reg);
  if (!space || !get_accessors || !set_caching || !get_context || !start_cursor || !step || !get_register) return;

  // Its first call opens that pipe, on the two lowest free descriptors.
  int lowest[2];
  if (pipe2(lowest, O_CLOEXEC) != 0) return;
  for (const int descriptor : lowest) close(descriptor);
  set_caching(*space, UNW_CACHE_NONE);  // The cache's lock is taken before the loader's, and could deadlock with it.
  get_accessors(*space)->access_mem = read_word;
  for (const int descriptor : lowest) close(descriptor);
  is_loaded = true;
}

void drop_fallback_walker() { is_loaded = false; }

std::size_t walk_with_fallback(unwind::StackBounds bounds, std::span<std::uintptr_t> addresses) {
  constexpr std::uintptr_t kRoomNeeded = 32 << 10;
  const std::uintptr_t sp = unwind::current_registers().sp;
  if (!is_loaded || sp < bounds.low + kRoomNeeded || sp >= bounds.high) return 0;
  live_stack = {sp, bounds.high};
  readable_page = 0;
  unw_context_t context;
  unw_cursor_t cursor;
  if (get_context(&context) != 0 || start_cursor(&cursor, &context) != 0) return 0;
  std::size_t depth = 0;
  for (unw_word_t pc = 0; depth < addresses.size() && step(&cursor) > 0;) {
    if (get_register(&cursor, UNW_REG_IP, &pc) != 0 || pc == 0) break;
    addresses[depth++] = pc - 1;
  }
  return depth;
}

#else

void load_fallback_walker() {}
void drop_fallback_walker() {}
std::size_t walk_with_fallback(unwind::StackBounds, std::span<std::uintptr_t>) { return 0; }

#endif

}  // namespace causal::heap
