#include "tools/tlb/huge_pages.h"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <sstream>

#include "base/files/small_file.h"
#include "base/proc/processes.h"
#include "counters/address_spaces.h"
#include "counters/machine.h"

namespace causal::tlb {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::uint64_t kLargeBytes = 2 << 20;
// Reading smaps walks the page tables and holds up the process's own mmap calls, so it gets a small share of the time.
constexpr int kRestPerReading = 20;

std::uint64_t resident(const std::vector<LargeMapping>& mappings) {
  std::uint64_t bytes = 0;
  for (const LargeMapping& mapping : mappings) bytes += mapping.resident_bytes;
  return bytes;
}

void add_field(const std::string& line, LargeMapping& mapping) {
  const std::size_t colon = line.find(':');
  if (colon == std::string::npos) return;
  const std::string_view name(line.data(), colon);
  const std::uint64_t number = std::strtoull(line.c_str() + colon + 1, nullptr, 10);
  const bool reserved = name == "Shared_Hugetlb" || name == "Private_Hugetlb";  // Rss leaves these out.
  if (reserved || name == "Rss") mapping.resident_bytes += number * 1024;
  if (reserved || name == "AnonHugePages" || name == "ShmemPmdMapped" || name == "FilePmdMapped") {
    mapping.huge_bytes += number * 1024;
  }
  if (name == "THPeligible") mapping.eligible = number != 0;
}

}  // namespace

std::vector<LargeMapping> large_mappings(pid_t process, const std::string& smaps) {
  std::vector<LargeMapping> mappings;
  std::istringstream lines(smaps);
  for (std::string line; std::getline(lines, line);) {
    const bool is_field = line.find(':') < line.find(' ');
    if (const auto mapping = is_field ? std::nullopt : proc::parse_mapping(line)) {
      mappings.push_back({process, counters::mapping_from(*mapping)});
    } else if (!mappings.empty()) {
      add_field(line, mappings.back());
    }
  }
  std::erase_if(mappings, [](const LargeMapping& mapping) { return mapping.resident_bytes < kLargeBytes; });
  return mappings;
}

std::string transparent_huge_page_mode() {
  const std::string choices = read_small_file("/sys/kernel/mm/transparent_hugepage/enabled");
  const std::size_t open = choices.find('[');
  return open == std::string::npos ? "" : choices.substr(open + 1, choices.find(']') - open - 1);
}

void CoverageWatch::poll() {
  if (Clock::now() < next_reading_) return;
  const std::clock_t start = std::clock();  // CPU time, so that being preempted does not put off the next reading.
  std::string smaps;
  while (smaps.empty() && !waiting_.empty()) {
    const auto next = waiting_.upper_bound(last_read_);
    last_read_ = waiting_.extract(next != waiting_.end() ? next : waiting_.begin()).value();
    smaps = read_small_file(fmt::format("/proc/{}/smaps", last_read_));
  }
  std::vector<LargeMapping> mappings = large_mappings(last_read_, smaps);
  if (!mappings.empty() && resident(mappings) >= resident(largest_[last_read_])) {
    largest_[last_read_] = std::move(mappings);
  }
  next_reading_ = Clock::now() + std::chrono::microseconds(std::clock() - start) * kRestPerReading;
}

std::vector<LargeMapping> CoverageWatch::largest() const {
  std::vector<LargeMapping> all;
  for (const auto& [process, mappings] : largest_) all.insert(all.end(), mappings.begin(), mappings.end());
  std::stable_sort(all.begin(), all.end(),
                   [](const auto& a, const auto& b) { return a.resident_bytes > b.resident_bytes; });
  return all;
}

}  // namespace causal::tlb
