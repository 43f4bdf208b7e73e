#include "glibc/object_table.h"

#include <algorithm>
#include <span>

// Weak, so that the loader does not become one of the libraries that we need.
#pragma weak _r_debug

namespace causal::glibc {
namespace {

// Calls `visit` for each object, with the lock that keeps the loader's list as it is.
template <class Visit>
void for_each_loaded(Visit visit) {
  const auto call = [](dl_phdr_info* info, std::size_t, void* function) {
    for (const link_map* map = _r_debug.r_map; map != nullptr; map = map->l_next) {
      if (map->l_name == info->dlpi_name && map->l_addr == info->dlpi_addr)
        (*static_cast<Visit*>(function))(*map, *info);
    }
    return 0;
  };
  dl_iterate_phdr(call, &visit);
}

bool is_loaded(const link_map* wanted, const void* start, const void* end) {
  for (const link_map* map = _r_debug.r_map; map != nullptr; map = map->l_next) {
    if (map == wanted) return start <= map->l_ld && map->l_ld < end;
  }
  return false;
}

// glibc unloads iconv's modules without calling dlclose, so their entries would outlive them.
bool is_iconv_module(const char* path) {
  constexpr char kFolder[] = "/gconv/";
  for (std::size_t matched = 0; *path != '\0'; ++path) {
    matched = *path == kFolder[matched] ? matched + 1 : *path == '/';
    if (kFolder[matched] == '\0') return true;
  }
  return false;
}

Object describe(const link_map& map, const dl_phdr_info& info) {
  constexpr std::uintptr_t kSmallestPage = 4096;
  std::uintptr_t start = UINTPTR_MAX, end = 0, header = 0;
  for (const Elf64_Phdr& segment : std::span(info.dlpi_phdr, info.dlpi_phnum)) {
    const std::uintptr_t address = info.dlpi_addr + segment.p_vaddr;
    if (segment.p_type == PT_GNU_EH_FRAME) header = address;
    if (segment.p_type != PT_LOAD) continue;
    start = std::min(start, address / kSmallestPage * kSmallestPage);
    end = std::max(end, address + segment.p_memsz);
  }
  const auto bytes_at = [](std::uintptr_t address) { return reinterpret_cast<const std::uint8_t*>(address); };
  return {bytes_at(start), bytes_at(end), &map, bytes_at(header)};
}

}  // namespace

void ObjectTable::add_loaded() {
  const bool is_first = is_empty();
  for_each_loaded([&](const link_map& map, const dl_phdr_info& info) {
    if (&map == _r_debug.r_map) drop_unloaded();
    if (!is_iconv_module(map.l_name)) add(describe(map, info));
  });
  if (is_first) initial_ = used_.load();
}

int ObjectTable::close(int (*dlclose)(void*), void* library) {
  ++closing_;
  const int result = dlclose(library);
  // Nothing is added here: another thread's dlopen may yet fail, and unload what the list shows.
  for_each_loaded([&](const link_map& map, const dl_phdr_info&) {
    if (&map == _r_debug.r_map) drop_unloaded();
  });
  --closing_;
  return result;
}

void ObjectTable::add(const Object& object) {
  const std::size_t used = used_;
  std::size_t place = used;
  for (std::size_t i = used; i-- > 0;) {
    if (entries_[i].end == nullptr) place = i;
    if (entries_[i].end == object.end && entries_[i].map == object.map) return;
  }
  if (place == kCapacity) return;
  Entry& entry = entries_[place];
  entry.start = object.start;
  entry.map = object.map;
  entry.eh_frame_header = object.eh_frame_header;
  entry.end = object.end;
  used_ = std::max(used, place + 1);
}

void ObjectTable::drop_unloaded() {
  for (std::size_t i = initial_; i < used_; ++i) {
    Entry& entry = entries_[i];
    if (!is_loaded(entry.map, entry.start, entry.end)) entry.end = nullptr;
  }
}

std::optional<Object> ObjectTable::find(const void* address) const {
  for (const Entry& entry : std::span(entries_, closing_ > 0 ? initial_ : used_)) {
    const std::uint8_t* end = entry.end;
    if (address >= end || address < entry.start) continue;
    const Object object{entry.start, end, entry.map, entry.eh_frame_header};
    if (entry.end == end) return object;
  }
  return std::nullopt;
}

}  // namespace causal::glibc
