#include "glibc/find_object.h"

#include "glibc/object_table.h"

namespace causal::glibc {

// glibc's `struct dl_find_object`, which older headers lack.
struct FoundByGlibc {
  unsigned long long flags;
  Object object;
  unsigned long long reserved[7];
};

extern "C" [[gnu::weak, gnu::visibility("default")]] int ask_glibc(const void*, FoundByGlibc*) asm("_dl_find_object");

namespace {

constinit ObjectTable table;

// Null if glibc needs no help.
ObjectTable* own_table() {
  if (ask_glibc != nullptr) return nullptr;
  if (table.is_empty()) table.add_loaded();
  return &table;
}

}  // namespace

std::optional<Object> find_object(const void* address) {
  if (const ObjectTable* own = own_table()) return own->find(address);
  FoundByGlibc found;
  return ask_glibc(address, &found) == 0 ? std::optional(found.object) : std::nullopt;
}

void note_opened_objects() {
  if (ObjectTable* own = own_table()) own->add_loaded();
}

int close_library(int (*dlclose)(void*), void* library) {
  ObjectTable* own = own_table();
  return own != nullptr ? own->close(dlclose, library) : dlclose(library);
}

}  // namespace causal::glibc
