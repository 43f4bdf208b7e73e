#include "counters/remarks.h"

#include <algorithm>

#include "counters/count.h"

namespace causal::counters {

void Remarks::add(const std::string& name, const std::string& reason, bool scaled, std::optional<double> running) {
  if (reason.empty() && running.value_or(1) >= kWholeShare) return;
  auto& names = names_by_remark_[!reason.empty() ? " unavailable: " + reason
                                 : scaled        ? " counted for part of the time, and scaled (~)"
                                                 : " counted on some kinds of core only"];
  if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
}

std::vector<std::string> Remarks::notes() const {
  std::vector<std::string> notes;
  for (const auto& [remark, names] : names_by_remark_) {
    std::string& note = notes.emplace_back();
    for (const std::string& name : names) note += (note.empty() ? "" : ", ") + name;
    note += remark;
  }
  return notes;
}

}  // namespace causal::counters
