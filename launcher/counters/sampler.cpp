#include "counters/sampler.h"

#include <fmt/format.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "counters/opening.h"

namespace causal::counters {
namespace {

constexpr std::chrono::microseconds kWritingTime{500};

}  // namespace

Sampler::Sampler(const Event& event, const Sampling& sampling, const std::vector<Place>& places, const Modes& modes)
    : name_(event.name) {
  // An inherited event can have a ring only if it is bound to one CPU.
  const std::vector<int> every_cpu = online_cpus();
  for (const Place& place : places) {
    for (const int cpu : place.cpu < 0 ? every_cpu : std::vector{place.cpu}) {
      if (reason_.empty()) open(event, sampling, {place.thread, cpu, place.cgroup}, modes);
    }
  }
  if (reason_.empty() && sources_.empty()) reason_ = "the process has ended, or its cores lack the event";
  for (std::size_t pages = sampling.pages; reason_.empty() && !map_rings(pages, sampling.layout); pages /= 2) {
    if (pages <= 1) reason_ = "the kernel will not lock memory for samples; raise kernel.perf_event_mlock_kb";
  }
  if (!reason_.empty()) {
    rings_.clear();
    sources_.clear();
  }
  if (modes.from_exec) return;
  for (const Source& source : sources_) ioctl(source.descriptor.number(), PERF_EVENT_IOC_ENABLE, 0);
}

void Sampler::open(const Event& event, const Sampling& sampling, const Place& place, const Modes& modes) {
  for (const Encoding& encoding : event.encodings) {
    if (!encoding.exists_on(place.cpu)) continue;
    perf_event_attr attributes = attributes_for(encoding, place, modes);
    set_sampling(attributes, sampling.period, sampling.layout);
    attributes.disabled = 1;
    attributes.context_switch = sampling.switches;
    attributes.mmap = attributes.mmap_data = attributes.comm = attributes.comm_exec = attributes.task = 1;
    Opened opened = open_event(attributes, place);
    if (opened.descriptor) {
      sources_.push_back({std::move(opened.descriptor), place.cpu});
    } else if (opened.failure != ESRCH) {
      reason_ = refusal_reason(opened.failure, encoding, place, modes);
    }
  }
}

bool Sampler::map_rings(std::size_t pages, const SampleLayout& layout) {
  rings_.clear();
  std::map<int, int> owners;
  for (const Source& source : sources_) {
    if (!owners.try_emplace(source.cpu, source.descriptor.number()).second) continue;
    std::optional<Ring> ring = Ring::map(source.descriptor, pages, layout);
    if (!ring) return false;
    rings_.push_back(std::move(*ring));
  }
  for (const Source& source : sources_) {
    const int owner = owners[source.cpu];
    if (owner != source.descriptor.number() &&
        ioctl(source.descriptor.number(), PERF_EVENT_IOC_SET_OUTPUT, owner) != 0) {
      reason_ = refusal_reason(errno, {}, {}, {});
    }
  }
  return true;
}

void Sampler::drain(const Consumer& consume) {
  deliver(std::chrono::steady_clock::now().time_since_epoch() - kWritingTime, consume);
}

void Sampler::finish(const Consumer& consume) {
  for (const Source& source : sources_) ioctl(source.descriptor.number(), PERF_EVENT_IOC_DISABLE, 0);
  deliver(std::chrono::nanoseconds::max(), consume);
}

void Sampler::deliver(std::chrono::nanoseconds until, const Consumer& consume) {
  for (Ring& ring : rings_) ring.drain(pending_);
  const auto earlier = [](const Record& a, const Record& b) { return a.time < b.time; };
  if (!std::is_sorted(pending_.begin(), pending_.end(), earlier)) {
    std::stable_sort(pending_.begin(), pending_.end(), earlier);
  }
  auto record = pending_.begin();
  for (; record != pending_.end() && record->time <= until; ++record) {
    const std::chrono::nanoseconds last = std::exchange(last_record_[record->cpu], record->time);
    if (auto* sample = std::get_if<Sample>(&record->body)) {
      if (last.count() != 0) sample->since_last = record->time - last;
      spaces_.adopt(sample->process);
      consume(*sample, record->time);
    } else if (const auto* lost = std::get_if<Lost>(&record->body)) {
      lost_ += lost->records;
      last_record_.clear();
    } else if (std::holds_alternative<Throttled>(record->body)) {
      throttled_ = true;
    } else {
      spaces_.apply(*record);
    }
  }
  pending_.erase(pending_.begin(), record);
}

std::vector<std::string> Sampler::notes() const {
  std::vector<std::string> notes;
  if (lost_ != 0) {
    notes.push_back(
        fmt::format("{} records of {} were lost, so its sites are undercounted; raise --mmap-pages or "
                    "the sampling period",
                    lost_, name_));
  }
  if (throttled_) {
    notes.push_back(
        fmt::format("the kernel throttled the sampling of {}, so its sites are undercounted; see "
                    "kernel.perf_event_max_sample_rate",
                    name_));
  }
  return notes;
}

}  // namespace causal::counters
