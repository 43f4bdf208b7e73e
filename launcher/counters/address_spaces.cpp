#include "counters/address_spaces.h"

#include "base/proc/processes.h"

namespace causal::counters {

Mapping mapping_from(const proc::Mapping& listed) {
  Mapping mapping;
  mapping.begin = Address{listed.begin};
  mapping.end = Address{listed.end};
  mapping.offset = listed.offset;
  mapping.executable = listed.executable;
  mapping.name = listed.name;
  return mapping;
}

std::string mapping_label(const Mapping& mapping) { return mapping.name.empty() ? "anonymous" : mapping.name; }

void AddressSpaces::Space::insert(const Mapping& mapping) {
  if (mapping.begin >= mapping.end) return;
  auto at = mappings.lower_bound(mapping.begin);
  if (at != mappings.begin() && std::prev(at)->second.end > mapping.begin) --at;
  while (at != mappings.end() && at->first < mapping.end) {
    Mapping old = std::move(at->second);
    at = mappings.erase(at);
    if (old.begin < mapping.begin) mappings.emplace(old.begin, old).first->second.end = mapping.begin;
    if (old.end > mapping.end) {
      old.offset += raw(mapping.end) - raw(old.begin);
      old.begin = mapping.end;
      mappings.emplace(mapping.end, std::move(old));
      break;
    }
  }
  mappings.emplace(mapping.begin, mapping);
}

void AddressSpaces::apply(const Record& record) {
  if (const auto* mapped = std::get_if<Mapped>(&record.body)) {
    adopt(mapped->process);
    spaces_[mapped->process].insert(mapped->mapping);
  } else if (const auto* executed = std::get_if<Executed>(&record.body)) {
    spaces_[executed->process] = {};
  } else if (const auto* forked = std::get_if<Forked>(&record.body)) {
    adopt(forked->parent);
    Space& parent = spaces_[forked->parent];
    if (forked->process == forked->parent) {
      ++parent.threads;
    } else {
      spaces_[forked->process] = {parent.mappings};
    }
  } else if (const auto* exited = std::get_if<Exited>(&record.body)) {
    const auto space = spaces_.find(exited->process);
    if (space != spaces_.end() && --space->second.threads <= 0) spaces_.erase(space);
  }
}

void AddressSpaces::adopt(pid_t process) {
  const auto [space, is_new] = spaces_.try_emplace(process);
  if (!is_new) return;
  for (const proc::Mapping& listed : proc::mappings_of(process)) space->second.insert(mapping_from(listed));
  space->second.threads = static_cast<int>(proc::threads_of(process).size());
}

const Mapping* AddressSpaces::find(pid_t process, Address address) const {
  const auto space = spaces_.find(process);
  if (space == spaces_.end()) return nullptr;
  const auto after = space->second.mappings.upper_bound(address);
  if (after == space->second.mappings.begin()) return nullptr;
  const Mapping& mapping = std::prev(after)->second;
  return address < mapping.end ? &mapping : nullptr;
}

std::vector<const Mapping*> AddressSpaces::code_of(pid_t process) const {
  std::vector<const Mapping*> code;
  if (const auto space = spaces_.find(process); space != spaces_.end()) {
    for (const auto& [begin, mapping] : space->second.mappings) {
      if (mapping.executable) code.push_back(&mapping);
    }
  }
  return code;
}

}  // namespace causal::counters
