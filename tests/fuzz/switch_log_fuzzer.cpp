// sources:
#include <cstdlib>
#include <cstring>

#include "runtime/sampling/switch_log.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  std::uint16_t heads[4] = {};
  std::uint64_t data[32] = {};
  if (size < sizeof heads) return 0;
  std::memcpy(heads, bytes, sizeof heads);
  std::memcpy(data, bytes + sizeof heads, std::min(size - sizeof heads, sizeof data));
  perf_event_mmap_page header{};
  causal::runtime::SwitchLog log({&header, data, sizeof data});
  for (const std::uint16_t head : heads) {
    header.data_head = head;
    log.drain([](const auto& absence) {
      if (absence.until < absence.from) std::abort();
    });
    if (log.has_news()) std::abort();
  }
  return 0;
}
