// sources: launcher/tools/heap/reader.cpp launcher/tools/heap/analysis.cpp launcher/tools/heap/sites.cpp
// sources: launcher/tools/heap/growth.cpp launcher/tools/heap/figures.cpp launcher/tools/heap/*_report.cpp
// sources: launcher/tools/heap/wrappers.cpp launcher/symbols/scope.cpp
// sources: launcher/tools/heap/exports.cpp launcher/base/exports/*.cpp launcher/base/files/*.cpp
// sources: launcher/base/json/*.cpp launcher/base/terminal/*.cpp
// libraries: -lfmt -lz
// seeds: tests/launcher/tools/heap
#include <sstream>

#include "base/error.h"
#include "tools/heap/reader.h"
#include "tools/heap/renderings.h"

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
    export_moment(analysis, peak, {"/dev/null", "/dev/null"});
  } catch (const causal::Error&) {
  }
  return 0;
}
