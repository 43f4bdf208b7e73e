#include "counters/address_spaces.h"

#include <fmt/core.h>

#include <sstream>

#include "counters/machine.h"
#include "process/procfs.h"

namespace causal::counters {

std::optional<Mapping> parse_mapping(const std::string& line) {
  std::istringstream fields(line);
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  char dash = 0;
  std::string permissions;
  std::string device;
  std::string inode;
  Mapping mapping;
  fields >> std::hex >> begin >> dash >> end >> permissions >> mapping.offset >> device >> inode;
  if (!fields || dash != '-') return std::nullopt;
  std::getline(fields >> std::ws, mapping.name);
  mapping.begin = Address{begin};
  mapping.end = Address{end};
  mapping.executable = permissions.find('x') != std::string::npos;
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
  std::istringstream lines(process::read_small_file(fmt::format("/proc/{}/maps", process)));
  for (std::string line; std::getline(lines, line);) {
    if (const auto mapping = parse_mapping(line)) space->second.insert(*mapping);
  }
  space->second.threads = static_cast<int>(threads_of(process).size());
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
