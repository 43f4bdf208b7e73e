#include "loader/objects.h"

#include <sys/auxv.h>

#include <atomic>

#include "glibc/find_object.h"

namespace causal::loader {
namespace {

constinit std::atomic<const link_map*> last_initial{nullptr};

}  // namespace

const link_map* object_at(const void* address) {
  const std::optional<glibc::Object> found = glibc::find_object(address);
  return found ? found->map : nullptr;
}

const link_map& own_object() { return *object_at(&last_initial); }

const link_map& first_object() {
  const link_map* object = &own_object();
  while (object->l_prev != nullptr) object = object->l_prev;
  return *object;
}

const link_map& last_initial_object() {
  const link_map* object = last_initial.load();
  if (object != nullptr) return *object;
  object = &own_object();
  while (object->l_next != nullptr) object = object->l_next;
  last_initial.store(object);
  return *object;
}

// What the loader calls an object's start is that of a single segment if there are gaps between them.
const void* first_page_of(const link_map& object) {
  if (*object.l_name == '\0') return reinterpret_cast<const void*>(getauxval(AT_PHDR) / kFirstPage * kFirstPage);
  const auto* bias = reinterpret_cast<const void*>(object.l_addr);
  if (object_at(bias) == &object) return bias;
  const std::optional<glibc::Object> found = glibc::find_object(object.l_ld);
  return found ? found->start : bias;
}

bool is_built_by_go(const link_map& object) {
  constexpr std::uint32_t kGoBuildId = 4;
  const void* page = first_page_of(object);
  for (const Elf64_Phdr& segment : page != nullptr ? segments_in(page) : Segments{}) {
    const Bytes contents(reinterpret_cast<const std::uint8_t*>(object.l_addr + segment.p_vaddr), segment.p_filesz);
    if (segment.p_type == PT_NOTE && !note_among(contents, 4, "Go", kGoBuildId).empty()) return true;
  }
  return false;
}

const link_map* newly_opened_object(const void* return_address) {
  if (object_at(return_address) == nullptr) glibc::note_opened_objects();
  const link_map* opened = object_at(return_address);
  for (const link_map* initial = &last_initial_object(); initial != nullptr; initial = initial->l_prev) {
    if (initial == opened) return nullptr;
  }
  return opened;
}

}  // namespace causal::loader
