#include "tools/heap/rescope.h"

#include <set>

namespace causal::heap {

void rescope(Recording& recording, const symbols::Scope& scope) {
  const bool only_narrows = scope.binaries.empty() && scope.sources.empty();
  if (only_narrows && scope.excluded.empty()) return;
  symbols::Scope wanted = scope;
  if (only_narrows) wanted.binaries = wanted.sources = {"%"};
  std::set<std::string_view> programs;
  for (const Process& process : recording.processes) programs.insert(process.program);
  std::map<std::string_view, bool> binaries;
  for (Frame& frame : recording.frames) {
    const auto [binary, is_new] = binaries.try_emplace(frame.binary);
    if (is_new) binary->second = wanted.may_include_binary(frame.binary, programs.contains(frame.binary));
    const bool has_source = frame.file.empty() ? scope.sources.empty() : wanted.includes_source(frame.file);
    frame.user = binary->second && has_source && (frame.user || !only_narrows);
  }
}

}  // namespace causal::heap
