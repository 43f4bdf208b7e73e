#include "heap/allocator.h"

#include <link.h>

#include <cerrno>
#include <mutex>

#include "glibc/find_object.h"
#include "heap/operator_hooks.h"
#include "heap/own_free_hooks.h"
#include "heap/spin_lock.h"
#include "heap/symbol_lookup.h"
#include "loader/objects.h"

namespace causal::heap {
namespace {

constinit SpinLock resolving{};
constinit std::atomic<bool> resolved = false;

// glibc's `struct mallinfo2`. Before 2.33 it has only totals that wrap at 4 GB, so none are read there.
struct GlibcTotals {
  std::size_t arena, ordblks, smblks, hblks, hblkhd, usmblks, fsmblks, uordblks, fordblks, keepcost;
};

GlibcTotals (*glibc_totals)();
int (*jemalloc_control)(const char*, void*, std::size_t*, void*, std::size_t);
int (*tcmalloc_property)(const char*, std::size_t*);

// True if the function belongs to the allocator, and not to a library behind it.
template <typename Function>
bool find_next(Function*& function, const char* name) {
  void* const address = next_definition(name);
  function = reinterpret_cast<Function*>(address);
  return is_part_of_allocator(address);
}

shared::AllocatorKind identify() {
  using Kind = shared::AllocatorKind;
  if (find_next(jemalloc_control, "mallctl")) return Kind::kJemalloc;
  if (find_next(tcmalloc_property, "MallocExtension_GetNumericProperty")) return Kind::kTcmalloc;
  const char* (*libc_version)() = nullptr;
  find_next(glibc_totals, "mallinfo2");
  return find_next(libc_version, "gnu_get_libc_version") ? Kind::kGlibc : Kind::kOther;
}

bool read_jemalloc(const char* name, std::size_t& value) {
  std::size_t size = sizeof value;
  return jemalloc_control(name, &value, &size, nullptr, 0) == 0;
}

}  // namespace

void resolve_allocator() {
  if (resolved.load(std::memory_order_acquire)) return;
  const std::lock_guard hold(resolving);
  if (resolved) return;
  find_next(allocator.malloc, "malloc");
  find_next(allocator.free, "free");
  find_next(allocator.calloc, "calloc");
  find_next(allocator.realloc, "realloc");
  find_next(allocator.posix_memalign, "posix_memalign");
  find_next(allocator.aligned_alloc, "aligned_alloc");
  find_next(allocator.memalign, "memalign");
  find_next(allocator.valloc, "valloc");
  allocator.has_own_pvalloc = find_next(allocator.pvalloc, "pvalloc");
  if (!find_next(allocator.usable_size, "malloc_usable_size")) allocator.usable_size = nullptr;
  find_next(allocator.dlclose, "dlclose");
  allocator.kind = identify();
  resolve_own_frees();
  if (const std::optional<glibc::Object> object = glibc::find_object(resolve_operators())) {
    allocator.operators_start = reinterpret_cast<std::uintptr_t>(object->start);
    allocator.operators_size = object->end - object->start;
  }
  resolved.store(true, std::memory_order_release);
}

bool is_part_of_allocator(const void* code) {
  return code != nullptr &&
         loader::object_at(code) == loader::object_at(reinterpret_cast<const void*>(allocator.malloc));
}

const char* hidden_allocator() {
  const link_map* const first = first_definer("malloc");
  if (first == &loader::own_object()) return nullptr;
  return *first->l_name != '\0' ? first->l_name : program_invocation_name;
}

bool read_allocator_totals(shared::AllocatorReading& reading) {
  std::size_t in_use = 0;
  std::size_t held = 0;
  switch (allocator.kind) {
    case shared::AllocatorKind::kGlibc: {
      if (glibc_totals == nullptr) return false;
      const GlibcTotals totals = glibc_totals();
      in_use = totals.uordblks + totals.hblkhd;
      held = totals.arena + totals.hblkhd;
      break;
    }
    case shared::AllocatorKind::kJemalloc: {
      std::uint64_t refresh = 1;
      jemalloc_control("epoch", nullptr, nullptr, &refresh, sizeof refresh);
      if (!read_jemalloc("stats.allocated", in_use) || !read_jemalloc("stats.mapped", held)) return false;
      break;
    }
    case shared::AllocatorKind::kTcmalloc:
      if (tcmalloc_property("generic.current_allocated_bytes", &in_use) == 0) return false;
      tcmalloc_property("generic.heap_size", &held);
      break;
    case shared::AllocatorKind::kOther: return false;
  }
  reading.in_use = static_cast<std::int64_t>(in_use);
  reading.held = static_cast<std::int64_t>(held);
  return true;
}

}  // namespace causal::heap
