// Sees each library that the program opens, before its constructors run. loader/objects.h tells how.
#include "loader/deep_binding.h"
#include "loader/dynamic_section.h"
#include "loader/objects.h"
#include "runtime/hooks/next.h"
#include "runtime/sampling/modules.h"
#include "runtime/sampling/process.h"

extern "C" [[gnu::visibility("hidden")]] causal::runtime::Next __start_causal_next[], __stop_causal_next[];

namespace causal::runtime {
namespace {

void* next_definition(const char* name) {
  for (Next* next = __start_causal_next; next != __stop_causal_next; ++next) {
    if (loader::is_same_name(next->name, name)) return next->as<void>();
  }
  return nullptr;
}

}  // namespace

CAUSAL_EXPORT(void, __gmon_start__) {
  const link_map* object = loader::newly_opened_object(__builtin_return_address(0));
  if (object == nullptr || !join_run() || process.sandboxed.get()) return;
  loader::route_through_wrappers(*object, next_definition);
  register_opened_module(*object);
}

}  // namespace causal::runtime
