#include "runtime/sampling/thread_kind.h"

#include <sys/prctl.h>

#include "kernel/system_call.h"
#include "runtime/sampling/modules.h"

namespace causal::runtime {
namespace {

constinit std::uint64_t usual_name = 0;

// Returns its hash.
std::uint64_t read_name(protocol::ThreadKind& kind) {
  kernel(SYS_prctl, PR_GET_NAME, kind.name);
  std::uint64_t hash = 0;
  for (const char letter : kind.name) hash = delay::mix(hash, static_cast<unsigned char>(letter));
  return hash;
}

}  // namespace

void learn_usual_thread_name() {
  protocol::ThreadKind kind;
  usual_name = read_name(kind);
}

protocol::ThreadKind kind_of(const Thread& thread) {
  protocol::ThreadKind kind;
  std::uint64_t key = read_name(kind);
  if (key == usual_name) {
    kind = {};
    key = thread.id == process.id ? 0 : delay::mix(thread.role, 1);
  }
  kind.key = delay::mix(key, static_cast<std::uint64_t>(own_executable()));
  return kind;
}

}  // namespace causal::runtime
