#include "tools/split_lock/evidence.h"

#include <algorithm>

namespace causal::split_lock {
namespace {

using counters::Address;
using counters::CodePoint;
using counters::Sample;

constexpr std::size_t kMostOperands = 4;
constexpr std::uint64_t kLeastAgreeingSamples = 3;
// A thread has only four debug registers, so no suspect keeps one for long.
constexpr std::chrono::milliseconds kWatchTime{100};

}  // namespace

std::optional<CodePoint> Evidence::add(const Sample& sample, std::chrono::nanoseconds time, std::uint64_t weight) {
  CodePoint here = code_point(spaces_, sample.process, sample.mode, sample.code);
  const Neighbours near = sample.registers.empty() ? Neighbours{} : finder_.at(here);
  if (const LockedAccess* access = near.ending_here) {
    const Address code{raw(sample.code) - access->length};
    const auto target = access->overwrites_address ? std::nullopt : access->target(code, sample.registers);
    const bool splits = target && access->splits(*target);
    if (splits || (!target && access->size > 1 && near.starting_here == nullptr)) {
      const CodePoint point{here.mode, here.file, here.offset - access->length};
      Suspect& suspect = charge(point, access, sample, weight);
      if (splits) ++suspect.splitting_samples;
      if (splits && (suspect.confirmed || !access->end_is_reached_otherwise)) confirm(suspect, sample.process, *target);
      suspect.confirmed = suspect.confirmed || method_ == Method::kCounter;
      if (!suspect.confirmed && !access->segmented) watch(suspect, sample, time, code);
      return suspect.confirmed ? std::optional(point) : std::nullopt;
    }
  }
  // Where split locks trap, the thread is found about to run the instruction.
  if (const LockedAccess* access = near.starting_here) {
    if (const auto target = access->target(sample.code, sample.registers); target && access->splits(*target)) {
      confirm(charge(here, access, sample, weight), sample.process, *target);
      return here;
    }
  }
  if (method_ == Method::kCounter) {
    charge(here, nullptr, sample, weight).confirmed = true;
    return here;
  }
  if (!near.readable) ++unreadable_;
  return std::nullopt;
}

Evidence::Suspect& Evidence::charge(const CodePoint& point, const LockedAccess* access, const Sample& sample,
                                    std::uint64_t weight) {
  Suspect& suspect = suspects_[point];
  if (access != nullptr) suspect.access = access;
  ++suspect.samples;
  suspect.places[{sample.thread, sample.cpu}] += {1, weight};
  if (auto chain = callers_.of(sample); !chain.empty()) ++suspect.chains[std::move(chain)];
  return suspect;
}

void Evidence::confirm(Suspect& suspect, pid_t process, Address operand) {
  suspect.confirmed = true;
  const auto is_known = [&](const Operand& known) { return known.address == operand; };
  if (suspect.operands.size() == kMostOperands ||
      std::any_of(suspect.operands.begin(), suspect.operands.end(), is_known)) {
    return;
  }
  const counters::Mapping* mapping = spaces_.find(process, operand);
  suspect.operands.push_back(
      {operand, locator_.variable_at(spaces_, process, operand), mapping != nullptr ? mapping_label(*mapping) : ""});
}

void Evidence::watch(Suspect& suspect, const Sample& sample, std::chrono::nanoseconds time, Address code) {
  // The thread came by while it was watched: either the breakpoint has the truth, or the lock was jumped over.
  if (suspect.breakpoint && sample.thread == suspect.watched_thread && time > suspect.watched_since)
    suspect.cleared = true;
  // A lock that has not split yet may do so later, so it is looked at again, ever more rarely.
  if (suspect.samples < suspect.next_watch || suspect.breakpoint) return;
  suspect.next_watch = suspect.samples + 1 + suspect.samples / 8;
  suspect.watched_thread = sample.thread;
  suspect.breakpoint = Breakpoint::set(sample.thread, code);
  suspect.watched_since = std::chrono::steady_clock::now().time_since_epoch();
}

void Evidence::read_breakpoint(Suspect& suspect) {
  for (const Sample& execution : suspect.breakpoint->take()) {
    const auto target = suspect.access->target(execution.code, execution.registers);
    if (target && suspect.access->splits(*target)) confirm(suspect, execution.process, *target);
    suspect.cleared = true;
  }
  const bool expired = std::chrono::steady_clock::now().time_since_epoch() - suspect.watched_since > kWatchTime;
  if (suspect.confirmed || suspect.breakpoint->is_spent() || expired) suspect.breakpoint.reset();
}

void Evidence::poll() {
  for (auto& [point, suspect] : suspects_) {
    if (suspect.breakpoint) read_breakpoint(suspect);
  }
}

std::vector<Finding> Evidence::findings() {
  std::vector<Finding> findings;
  for (const auto& [point, suspect] : suspects_) {
    if (!suspect.confirmed && (suspect.cleared || suspect.splitting_samples < kLeastAgreeingSamples)) continue;
    Finding finding{.site = locator_.site_at(point),
                    .mode = point.mode,
                    .confirmed = suspect.confirmed,

                    .operands = suspect.operands};
    if (suspect.access != nullptr) {
      finding.instruction = suspect.access->instruction;
      finding.size = suspect.access->size;
    }
    for (const auto& [place, tally] : suspect.places) {
      finding.threads[place.thread] += tally.samples;
      finding.tally += tally;
    }
    for (const auto& [points, samples] : suspect.chains) {
      Chain& chain = finding.chains.emplace_back(Chain{samples});
      for (const CodePoint& caller : points) chain.callers.push_back(locator_.site_at(caller));
    }
    std::stable_sort(finding.chains.begin(), finding.chains.end(),
                     [](const Chain& a, const Chain& b) { return a.samples > b.samples; });
    findings.push_back(std::move(finding));
  }
  std::stable_sort(findings.begin(), findings.end(),
                   [](const Finding& a, const Finding& b) { return a.tally.weight > b.tally.weight; });
  return findings;
}

std::uint64_t Evidence::unexamined() const {
  std::uint64_t samples = unreadable_;
  for (const auto& [point, suspect] : suspects_) {
    if (!suspect.confirmed && !suspect.cleared) samples += suspect.samples - suspect.splitting_samples;
  }
  return samples;
}

std::map<counters::Place, Tally> Evidence::hits() const {
  std::map<counters::Place, Tally> hits;
  for (const auto& [point, suspect] : suspects_) {
    if (!suspect.confirmed) continue;
    for (const auto& [place, tally] : suspect.places) hits[place] += tally;
  }
  return hits;
}

}  // namespace causal::split_lock
