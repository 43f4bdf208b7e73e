#include "heap/recorder.h"

#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <random>

#include "cli/error.h"
#include "heap/handshake.h"
#include "heap/watched_process.h"
#include "process/injection.h"

namespace causal::heap {
namespace {

using namespace std::chrono_literals;
using Segment = std::unique_ptr<process::SharedSegment>;

Nanoseconds now() { return Nanoseconds(shared::monotonic_time()); }

class Recorder {
 public:
  explicit Recorder(const Plan& plan) : plan_(plan), writer_(plan.output), namer_(writer_, plan.scope) {
    std::random_device entropy;
    session_.layout = shared::kLayout;
    session_.token = std::uint64_t{entropy()} << 32 | entropy();
    session_.sample_bytes = plan.sample_bytes;
    session_.launcher = getpid();
    session_name_ = fmt::format("{}:{}", session_segment_.id(), session_.token);
    for (std::size_t slot = 0; slot < offered_.size(); ++slot) offer(slot);
  }

  ~Recorder() { session_.closed = 1; }
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  Result run(process::Launch launch) {
    launch.settings.push_back(fmt::format("{}={}", shared::kSessionVariable, session_name_));
    const auto wall_time = std::chrono::system_clock::now().time_since_epoch();
    start_ = now();
    process::Child child(launch);
    writer_.begin({plan_.command, wall_time, plan_.sample_bytes, session_name_});
    result_.exit = watch(child);

    session_.closed = 1;
    admit_processes();
    for (WatchedProcess& process : processes_) finish(process);
    if (const std::uint32_t count = session_.unrecorded_processes; count != 0) {
      note(
          fmt::format("{} processes could not be recorded. They may have changed user, or met a limit that `ulimit -v` "
                      "or `ipcs -l` prints.",
                      count));
    } else if (result_.processes == 0) {
      note(
          "No process loaded the heap library, so no heap was seen. Check that the program is dynamically linked, and "
          "that nothing clears LD_PRELOAD.");
    }
    writer_.finish();
    return result_;
  }

 private:
  // The doorbell is the one thing waited on, so signals and the program's death are noticed within a nap.
  process::Exit watch(process::Child& child) {
    constexpr Nanoseconds kLongestNap = 20ms;
    Nanoseconds next_snapshot = start_ + interval();
    Nanoseconds last_ring = start_;
    for (;;) {
      const std::uint32_t rings = session_.doorbell;
      if (const std::optional<process::Exit> exit = child.wait_for(0ns)) return *exit;
      serve();
      if (now() >= next_snapshot) {
        for (WatchedProcess& process : processes_) process.take_interval_snapshot();
        next_snapshot = now() + interval();
      }
      writer_.flush();
      // A ring often announces an exit, so naps start short after one.
      const Nanoseconds nap = std::min({next_snapshot - now(), (now() - last_ring) / 4 + 200us, kLongestNap});
      if (nap > 0ns) shared::sleep_while(session_.doorbell, rings, nap.count());
      if (session_.doorbell != rings) last_ring = now();
    }
  }

  Nanoseconds interval() const {
    return plan_.interval.value_or(std::clamp<Nanoseconds>((now() - start_) / 20, 20ms, 10s));
  }

  void serve() {
    admit_processes();
    for (WatchedProcess& process : processes_) process.answer_request();
    if (const std::uint32_t asked = session_.outside.asked; asked != session_.outside.answered) {
      for (WatchedProcess& process : processes_) process.take_named_snapshot(text_of(session_.outside.name));
      writer_.flush();
      shared::answer(session_.outside, asked);
    }
    processes_.remove_if([this](WatchedProcess& process) {
      const bool has_ended = process.has_ended();
      if (has_ended) finish(process);
      return has_ended;
    });
  }

  void offer(std::size_t slot) {
    offered_[slot] = std::make_unique<process::SharedSegment>(sizeof(shared::ProcessHeap));
    session_.offers[slot] = offered_[slot]->id() + 1;
    ++session_.offers_made;
    shared::wake(session_.offers_made);
  }

  void admit_processes() {
    for (std::size_t slot = 0; slot < offered_.size(); ++slot) {
      if (offered_[slot] && session_.offers[slot] != 0) continue;
      if (offered_[slot])
        processes_.emplace_back(std::move(offered_[slot]), WatchedProcess::Context{writer_, namer_, start_});
      try {
        offer(slot);
      } catch (const Error&) {
        session_.offers[slot] = shared::kNoMoreHeaps;  // Until a process ends and leaves room.
      }
    }
  }

  void finish(WatchedProcess& process) {
    for (const std::string& text : process.finish()) note(text);
    for (const std::string& text : namer_.take_warnings()) note(text);
    ++result_.processes;
    result_.peak_bytes = std::max(result_.peak_bytes, process.peak_bytes());
  }

  void note(const std::string& text) {
    if (std::count(result_.notes.begin(), result_.notes.end(), text) != 0) return;
    result_.notes.push_back(text);
    writer_.add_note(text);
  }

  const Plan& plan_;
  Writer writer_;
  StackNamer namer_;
  process::SharedSegment session_segment_{sizeof(shared::Session)};
  shared::Session& session_ = *static_cast<shared::Session*>(session_segment_.data());
  std::string session_name_;
  std::array<Segment, std::tuple_size_v<decltype(shared::Session::offers)>> offered_;
  std::list<WatchedProcess> processes_;
  Nanoseconds start_{};
  Result result_;
};

}  // namespace

Result record(const Plan& plan) {
  const std::string path = process::find_program(plan.command.front());
  const symbols::Executable executable = symbols::inspect_executable(path);
  if (const auto obstacle = process::injection_obstacle(path, executable))
    throw Error(obstacle->cause, obstacle->remedy);
  const process::Preload preload(process::installed_file("lib/libcausal-heap.so"));
  return Recorder(plan).run({path, plan.command, preload.settings(executable)});
}

}  // namespace causal::heap
