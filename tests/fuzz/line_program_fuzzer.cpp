// sources: launcher/symbols/line_program.cpp
#include <algorithm>
#include <cstdlib>

#include "symbols/line_program.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  using namespace causal::symbols;
  const Bytes bytes(data, size);
  const LineProgram program({bytes, bytes, bytes}, 0, "/src");
  for (std::size_t i = 0; i < program.file_count(); ++i) program.file_path(i);
  for (const LineSequence& rows : program.decode()) {
    const auto by_address = [](const LineRow& a, const LineRow& b) { return a.address < b.address; };
    if (rows.size() < 2 || !std::is_sorted(rows.begin(), rows.end(), by_address)) std::abort();
  }
  return 0;
} catch (const causal::symbols::Malformed&) {
  return 0;
}
