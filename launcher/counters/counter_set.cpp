#include "counters/counter_set.h"

#include <sys/ioctl.h>

#include <cerrno>
#include <map>

#include "counters/opening.h"

namespace causal::counters {
namespace {

constexpr Place kSelf{.thread = 0};

// A group cannot span kinds of core, so each kind has its own leader.
using Leaders = std::map<std::vector<int>, int>;

Opened open_member(const Encoding& encoding, const Place& place, const Modes& modes, Leaders& leaders) {
  perf_event_attr attributes = attributes_for(encoding, place, modes);
  // Each member is read by its own descriptor: not every kernel allows a group read of inherited events.
  attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  const auto leader = leaders.find(encoding.cpus);
  const bool leads = leader == leaders.end();
  attributes.disabled = leads;  // The group starts when it is whole.
  Opened opened = open_event(attributes, place, leads ? -1 : leader->second);
  if (leads && opened.descriptor) leaders[encoding.cpus] = opened.descriptor.number();
  return opened;
}

void start(const Leaders& leaders) {
  for (const auto& [cpus, leader] : leaders) ioctl(leader, PERF_EVENT_IOC_ENABLE, 0);
}

Reading read_one(const Descriptor& descriptor) {
  Reading reading;
  return ::read(descriptor.number(), &reading, sizeof reading) == sizeof reading ? reading : Reading{};
}

}  // namespace

Plan::Plan(const std::vector<Group>& groups) {
  for (const Group& group : groups) {
    std::vector<std::size_t> members;
    for (const Event& event : group) {
      admit(event);
      if (reasons_.back().empty()) members.push_back(events_.size() - 1);
    }
    if (members.size() > 1 && runs_together(members)) {
      groups_.push_back(members);
    } else {
      for (const std::size_t member : members) groups_.push_back({member});
    }
  }
}

void Plan::admit(const Event& event) {
  Event usable{event.name, {}, event.partial};
  std::string reason = "this processor does not offer the event";
  for (const Encoding& encoding : event.encodings) {
    const Opened opened = open_event(attributes_for(encoding, kSelf, {}), kSelf);
    if (opened.descriptor) {
      usable.encodings.push_back(encoding);
    } else {
      reason = refusal_reason(opened.failure, encoding, kSelf, {});
      usable.partial = true;
    }
  }
  reasons_.push_back(usable.encodings.empty() ? reason : "");
  events_.push_back(std::move(usable));
}

// A group can open and still never run, as when the NMI watchdog holds one of the counters that it needs.
bool Plan::runs_together(const std::vector<std::size_t>& members) const {
  Leaders leaders;
  std::vector<Descriptor> descriptors;
  for (const std::size_t member : members) {
    for (const Encoding& encoding : events_[member].encodings) {
      descriptors.push_back(open_member(encoding, kSelf, {}, leaders).descriptor);
      if (!descriptors.back()) return false;
    }
  }
  start(leaders);
  std::uint64_t running = 0;
  for (const Descriptor& descriptor : descriptors) running += read_one(descriptor).running;
  return running > 0;
}

CounterSet::CounterSet(const Plan& plan, const std::vector<Place>& places, const Modes& modes) {
  for (std::size_t event = 0; event < plan.events_.size(); ++event) {
    counters_.push_back(
        {std::vector<std::vector<Descriptor>>(places.size()), plan.reasons_[event], plan.events_[event].partial});
  }
  for (std::size_t index = 0; index < places.size(); ++index) {
    const Place& place = places[index];
    for (const auto& group : plan.groups_) {
      Leaders leaders;
      for (const std::size_t member : group) {
        for (const Encoding& encoding : plan.events_[member].encodings) {
          if (!encoding.exists_on(place.cpu)) continue;
          Opened opened = open_member(encoding, place, modes, leaders);
          if (opened.descriptor) {
            counters_[member].places[index].push_back(std::move(opened.descriptor));
          } else if (opened.failure != ESRCH) {  // A thread that has just ended takes nothing from the sum.
            counters_[member].reason = refusal_reason(opened.failure, encoding, place, modes);
          }
        }
      }
      if (!modes.from_exec) start(leaders);
    }
  }
}

Snapshot CounterSet::read() const {
  Snapshot snapshot;
  for (const Counter& counter : counters_) {
    std::vector<Reading>& places = snapshot.emplace_back();
    for (const auto& descriptors : counter.places) {
      std::vector<Reading> kinds;
      kinds.reserve(descriptors.size());
      for (const Descriptor& descriptor : descriptors) kinds.push_back(read_one(descriptor));
      places.push_back(across_core_kinds(kinds));
    }
  }
  return snapshot;
}

std::vector<Count> CounterSet::between(const Snapshot& earlier, const Snapshot& later,
                                       std::optional<std::size_t> place) const {
  std::vector<Count> counts;
  for (std::size_t event = 0; event < counters_.size(); ++event) {
    const Counter& counter = counters_[event];
    std::vector<Reading> changes;
    for (std::size_t index = place.value_or(0); index < (place ? *place + 1 : counter.places.size()); ++index) {
      if (counter.places[index].empty()) continue;
      changes.push_back(earlier.empty() ? later[event][index] : later[event][index] - earlier[event][index]);
    }
    counts.push_back(!counter.reason.empty() ? Count::unavailable(counter.reason)
                     : changes.empty()       ? Count::unavailable("the thread has ended, or the core lacks the event")
                                             : estimate(changes, counter.partial));
  }
  return counts;
}

std::vector<Count> CounterSet::totals() const {
  std::vector<Count> counts = between({}, read(), std::nullopt);
  for (Count& count : counts) {
    if (count.value && !count.running) count = Count::unavailable("the target never ran while it was counted");
  }
  return counts;
}

}  // namespace causal::counters
