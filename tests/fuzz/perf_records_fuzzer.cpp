// sources: launcher/counters/records.cpp launcher/counters/address_spaces.cpp launcher/counters/machine.cpp
// sources: launcher/base/proc/*.cpp launcher/base/files/small_file.cpp
// libraries: -lfmt
#include <cstdlib>

#include "counters/address_spaces.h"
#include "counters/records.h"

using namespace causal::counters;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const SampleLayout layout{(data[0] & 1) != 0, std::uint64_t{data[0]} >> 2U, (data[0] & 2U) * 4};
  std::vector<Record> records;
  parse_records({data + 1, size - 1}, layout, records);

  // Every mapping goes to one process that is known already, so that /proc is never read.
  AddressSpaces spaces;
  spaces.apply({{}, Executed{1}});
  for (const Record& record : records) {
    const auto* mapped = std::get_if<Mapped>(&record.body);
    if (mapped == nullptr || mapped->mapping.begin >= mapped->mapping.end) continue;
    spaces.apply({{}, Mapped{1, mapped->mapping}});
    const Mapping* found = spaces.find(1, Address{raw(mapped->mapping.end) - 1});
    if (found == nullptr || found->begin != mapped->mapping.begin) std::abort();
  }
  return 0;
}
