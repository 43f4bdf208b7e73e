#include "tools/tlb/attribution.h"

#include <fmt/format.h>

#include <algorithm>

namespace causal::tlb {
namespace {

using counters::Address;
using counters::Mode;

// A leaf function such as memset leaves its return address in the link register, or on top of the stack.
#if defined(__aarch64__)
constexpr counters::SampleLayout kCallerLayout{.register_mask = 1ULL << 30};
#else
constexpr counters::SampleLayout kCallerLayout{.stack_bytes = sizeof(std::uint64_t)};
#endif

void sort_by_events(auto& counts) {
  std::stable_sort(counts.begin(), counts.end(), [](const auto& a, const auto& b) { return a.events > b.events; });
}

}  // namespace

Attribution::Attribution(const counters::Event& event, std::uint64_t period, const counters::Watch& watch)
    : result_{event.name, period},
      sampler_(event, {period, kCallerLayout, watch.ring_pages()}, watch.places(), watch.modes()) {
  result_.reason = sampler_.reason();
}

void Attribution::poll(const std::function<void(pid_t)>& seen) {
  sampler_.drain([&](const counters::Sample& sample, auto /*time*/) {
    add(sample);
    seen(sample.process);
  });
}

void Attribution::add(const counters::Sample& sample) {
  const counters::AddressSpaces& spaces = sampler_.spaces();
  Origin origin{code_point(spaces, sample.process, sample.mode, sample.code)};
  const std::vector<std::uint64_t>& words = sample.registers.empty() ? sample.stack : sample.registers;
  const Address back{(words.empty() ? 0 : words.front()) - 1};
  const counters::Mapping* caller = spaces.find(sample.process, back);
  if (caller != nullptr && caller->executable) origin.caller = code_point(spaces, sample.process, Mode::kUser, back);
  origins_[origin] += result_.period;
  result_.events += result_.period;
  if (sample.data == Address{}) return;

  const counters::Mapping* mapping = spaces.find(sample.process, sample.data);
  const bool anonymous = mapping != nullptr && mapping->name.empty();
  mappings_[{mapping != nullptr ? mapping_label(*mapping) : "unknown", anonymous ? sample.process : 0,
             anonymous ? mapping->begin : Address{}}] += result_.period;
}

void Attribution::stop() {
  sampler_.finish([&](const counters::Sample& sample, auto /*time*/) { add(sample); });
}

Attributed Attribution::result(counters::Locator& locator, std::vector<std::string>& notes) {
  for (const std::string& note : sampler_.notes()) notes.push_back(note);

  std::map<std::pair<std::string, std::string>, SiteCount> lines;
  for (const auto& [origin, events] : origins_) {
    SiteCount count{locator.site_at(origin.code)};
    if (!count.site.in_own_source && !origin.caller.file.empty() && origin.caller.file != origin.code.file) {
      if (counters::Site caller = locator.site_at(origin.caller); caller.in_own_source) {
        count = {std::move(caller), origin.code.file.empty()
                                        ? mode_name(origin.code.mode)
                                        : std::filesystem::path(origin.code.file).filename().string()};
      }
    }
    lines.try_emplace({count.site.location, count.via}, count).first->second.events += events;
  }
  for (auto& [key, count] : lines) result_.sites.push_back(std::move(count));
  for (const auto& [key, events] : mappings_) {
    const auto& [name, process, begin] = key;
    result_.mappings.push_back(
        {process == 0 ? name : fmt::format("{} at {:#x} in {}", name, raw(begin), process), events});
  }
  sort_by_events(result_.sites);
  sort_by_events(result_.mappings);
  return std::move(result_);
}

}  // namespace causal::tlb
