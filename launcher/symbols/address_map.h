// Finds the range around an address, among ranges that may nest or overlap.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "symbols/address.h"

namespace causal::symbols {

template <typename Value>
class AddressMap {
 public:
  struct Entry {
    AddressRange range;
    Value value;
    FileAddress reach{};  // The highest end among this entry and those before it.
  };

  AddressMap() = default;
  explicit AddressMap(std::vector<Entry> entries) : entries_(std::move(entries)) {
    const auto by_begin = [](const Entry& a, const Entry& b) { return a.range.begin < b.range.begin; };
    if (!std::is_sorted(entries_.begin(), entries_.end(), by_begin)) {
      std::stable_sort(entries_.begin(), entries_.end(), by_begin);
    }
    FileAddress reach{};
    for (Entry& entry : entries_) entry.reach = reach = std::max(reach, entry.range.end);
  }

  // The range that begins last. Of several that begin together, the one given first: linkers keep the first copy.
  const Entry* find(FileAddress address) const {
    const Entry* found = nullptr;
    for (std::size_t i = count_up_to(address); i > 0 && entries_[i - 1].reach > address; --i) {
      const Entry& entry = entries_[i - 1];
      if (found != nullptr && entry.range.begin != found->range.begin) break;
      if (entry.range.contains(address)) found = &entry;
    }
    return found;
  }

  std::span<const Entry> beginning_at(FileAddress address) const {
    const std::size_t last = count_up_to(address);
    std::size_t first = last;
    while (first > 0 && entries_[first - 1].range.begin == address) --first;
    return entries().subspan(first, last - first);
  }

  std::span<const Entry> entries() const { return entries_; }

 private:
  std::size_t count_up_to(FileAddress address) const {
    return std::partition_point(entries_.begin(), entries_.end(),
                                [&](const Entry& entry) { return entry.range.begin <= address; }) -
           entries_.begin();
  }

  std::vector<Entry> entries_;
};

}  // namespace causal::symbols
