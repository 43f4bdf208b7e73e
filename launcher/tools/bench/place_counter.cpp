#include "tools/bench/place_counter.h"

#include <fmt/format.h>
#include <linux/hw_breakpoint.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cstring>
#include <random>

#include "base/error.h"
#include "base/perf/access.h"
#include "counters/opening.h"
#include "run/local/breakpoints.h"

namespace causal::bench {
namespace {

// A trap takes from one to several microseconds.
constexpr double kMostHarmlessVisitsPerSecond = 20'000;

}  // namespace

PlaceCounter::PlaceCounter(const std::vector<std::string>& places, std::size_t commands)
    : socket_name_(fmt::format("causal-places-{}-{:x}", getpid(), std::random_device()())),
      listener_(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)),
      troubles_(places.size()),
      most_idle_runs_(2 * commands) {
  if (const auto refusal = perf::refusal())
    throw Error("--progress needs perf events, which are refused: " + refusal->cause, refusal->remedy);
  for (const std::string& place : places) places_.push_back(run::Place::parse(place));
  sockaddr_un name{.sun_family = AF_UNIX};
  socket_name_.copy(name.sun_path + 1, sizeof name.sun_path - 1);
  if (bind(listener(), reinterpret_cast<const sockaddr*>(&name), sizeof name) != 0 ||
      listen(listener(), SOMAXCONN) != 0)
    throw Error(fmt::format("cannot make a socket: {}", std::strerror(errno)),
                "Check the limits that `ulimit -a` shows.");
}

const PlaceCounter::Entries& PlaceCounter::entries_in(const proc::Mapping& mapping, bool is_executable) {
  std::error_code gone;
  const auto [entry, is_new] =
      entries_.try_emplace({mapping.name, std::filesystem::last_write_time(mapping.name, gone), mapping.offset});
  Entries& entries = entry->second;
  if (!is_new) return entries;
  const auto start = std::chrono::steady_clock::now();
  entries.by_place.resize(places_.size());
  try {
    const symbols::Scope scope;
    const bool is_users = scope.may_include_binary(mapping.name, is_executable);
    symbols::Binary binary(mapping.name, is_users ? symbols::Reading::kDebugInfo : symbols::Reading::kSymbolsOnly);
    entries.is_in_scope = scope.includes_binary(binary, is_executable);
    const std::optional<symbols::FileAddress> first = binary.address_of_offset(mapping.offset);
    for (std::size_t place = 0; first && place < places_.size(); ++place) {
      for (const symbols::FileAddress address : run::entries_of(places_[place], binary))
        entries.by_place[place].push_back(symbols::bytes_between(*first, address));
    }
  } catch (const Error&) {
    entries.is_in_scope = false;  // A file that cannot be read has no places.
  }
  searching_ += std::chrono::steady_clock::now() - start;
  return entries;
}

void PlaceCounter::set_breakpoint(std::size_t place, bool is_in_scope, int process, std::uint64_t address) {
  const counters::Place where{.thread = process};
  perf_event_attr attributes = counters::attributes_for({PERF_TYPE_BREAKPOINT}, where, {});
  attributes.bp_type = HW_BREAKPOINT_X;
  attributes.bp_addr = address;
  attributes.bp_len = protocol::kInstructionBreakpointLength;
  attributes.remove_on_exec = 1;
  counters::Opened opened = counters::open_event(attributes, where);
  attributes.remove_on_exec = 0;  // Before Linux 5.13.
  if (opened.failure == EINVAL) opened = counters::open_event(attributes, where);
  if (opened.descriptor) return events_.push_back({place, is_in_scope, process, std::move(opened.descriptor)});
  troubles_[place] = opened.failure == ENOSPC
                         ? "the four debug registers do not suffice; each inlined copy takes one"
                         : fmt::format("its breakpoint cannot be set: {}", std::strerror(opened.failure));
}

void PlaceCounter::admit_process() {
  const Descriptor waiting(accept4(listener(), nullptr, nullptr, SOCK_CLOEXEC));
  ucred peer{};
  socklen_t length = sizeof peer;
  if (getsockopt(waiting.number(), SOL_SOCKET, SO_PEERCRED, &peer, &length) != 0 || peer.uid != geteuid()) return;
  const std::string executable = proc::executable_of(peer.pid);
  const std::vector<proc::Mapping> mappings = proc::mappings_of(peer.pid);
  for (std::size_t place = 0; place < places_.size(); ++place) {
    std::map<bool, std::vector<std::uint64_t>> by_scope;
    for (const proc::Mapping& mapping : mappings) {
      if (!mapping.executable || !mapping.name.starts_with('/') || mapping.name.ends_with("/libcausal-tally.so"))
        continue;
      const Entries& entries = entries_in(mapping, mapping.name == executable);
      for (const std::uint64_t offset : entries.by_place[place]) {
        if (offset < mapping.end - mapping.begin) by_scope[entries.is_in_scope].push_back(mapping.begin + offset);
      }
    }
    const bool is_in_scope = by_scope.contains(true);
    for (const std::uint64_t address : by_scope[is_in_scope]) set_breakpoint(place, is_in_scope, peer.pid, address);
  }
}

void PlaceCounter::begin_run() {
  std::erase_if(events_, [&](Event& event) {
    const std::uint64_t earlier = event.before;
    if (read(event.descriptor.number(), &event.before, sizeof event.before) < 0) return true;
    event.idle_runs = event.before == earlier ? event.idle_runs + 1 : 0;
    return event.idle_runs > most_idle_runs_ && kill(event.process, 0) != 0;
  });
  searching_ = {};
}

void PlaceCounter::record(const Run& run, Result& result) {
  for (std::size_t place = 0; place < places_.size(); ++place) {
    std::map<bool, std::uint64_t> by_scope;
    for (const Event& event : events_) {
      std::uint64_t count = 0;
      if (event.place == place && read(event.descriptor.number(), &count, sizeof count) > 0)
        by_scope[event.is_in_scope] += count - event.before;
    }
    const std::string name = "throughput " + places_[place].text;
    std::string trouble = troubles_[place];
    if (by_scope.empty() && trouble.empty())
      trouble = "no program has that place, nor a library that it links; check its spelling, and build with -g";
    const double rate =
        static_cast<double>(by_scope[by_scope.contains(true)]) / std::chrono::duration<double>(run.wall).count();
    result.record(name, Unit::kPerSecond, trouble.empty() ? std::optional(rate) : std::nullopt, trouble).is_of_work =
        true;
    if (rate > kMostHarmlessVisitsPerSecond) frequent_.insert(places_[place].text);
  }
}

std::vector<std::string> PlaceCounter::notes() const {
  std::vector<std::string> notes;
  notes.reserve(frequent_.size());
  for (const std::string& place : frequent_) {
    notes.push_back(
        fmt::format("{} is reached so often that its breakpoint slows the commands, and hides part of their "
                    "difference; `causal points` finds a rarer place",
                    place));
  }
  return notes;
}

}  // namespace causal::bench
