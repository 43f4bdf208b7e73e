// clang-format off
// sources: launcher/heap/reader.cpp launcher/heap/analysis.cpp launcher/heap/sites.cpp launcher/heap/growth.cpp launcher/heap/figures.cpp launcher/heap/json_report.cpp launcher/heap/json_text.cpp launcher/heap/text_report.cpp launcher/heap/pprof.cpp launcher/heap/folded.cpp launcher/cli/terminal.cpp
// libraries: -lfmt -lz
// seeds: tests/launcher/heap
// clang-format on
#include <sstream>

#include "cli/error.h"
#include "heap/reader.h"
#include "heap/renderings.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace causal::heap;
  std::istringstream input(std::string(data, data + size));
  const auto next_line = [&]() -> std::optional<std::string> {
    std::string line;
    return std::getline(input, line) ? std::optional(line) : std::nullopt;
  };
  try {
    const Analysis analysis(parse_recording(next_line, "input"));
    const std::size_t process = analysis.main_process();
    overview_text(analysis, process);
    const Moment peak = analysis.find("peak", process);
    const Difference difference = analysis.difference(analysis.find("0", process), peak);
    to_json(analysis, process, difference);
    difference_text(analysis, difference);
    to_pprof(analysis, peak);
    to_folded(analysis, peak);
  } catch (const causal::Error&) {
  }
  return 0;
}
