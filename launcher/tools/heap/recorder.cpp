#include "tools/heap/recorder.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <map>

#include "base/error.h"
#include "base/files/installation.h"
#include "base/process/shared_memory.h"
#include "base/terminal/terminal.h"
#include "heap/handshake.h"
#include "injection/injection.h"
#include "tools/heap/daemon_watch.h"
#include "tools/heap/reader.h"
#include "tools/heap/watched_process.h"

namespace causal::heap {
namespace {

using namespace std::chrono_literals;

Nanoseconds now() { return Nanoseconds(shared::monotonic_time()); }

class Recorder {
 public:
  explicit Recorder(const Plan& plan) : plan_(plan), writer_(plan.output) {
    session_.layout = shared::kLayout;
    session_.sample_bytes = plan.sample_bytes;
    session_.launcher = getpid();
    session_.pid_namespace = shared::inode_of(shared::kOwnPidNamespace);
  }

  ~Recorder() { session_.closed = 1; }
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  Result run(process::Launch launch) {
    launch.settings.push_back(setting_);
    const auto wall_time = std::chrono::system_clock::now().time_since_epoch();
    start_ = now();
    process::Child child(launch);
    writer_.begin({plan_.command, wall_time, plan_.sample_bytes, memory_.address_text()});
    result_.exit = watch(child);

    session_.closed = 1;
    admit_processes();
    for (WatchedProcess& process : processes_) finish(process);
    if (const std::uint32_t count = session_.unrecorded_processes; count != 0) {
      note(
          fmt::format("{} processes could not be recorded. They met a limit that `ulimit -v`, `ulimit -f` or "
                      "`ulimit -n` prints, or a sandbox that forbids mremap.",
                      count));
    } else if (result_.processes == 0) {
      note(
          "No process loaded the heap library, so no heap was seen. Check that the program is dynamically linked, and "
          "that nothing clears LD_PRELOAD.");
    }
    writer_.finish(result_.exit.signal);
    if (!has_failed_at_once()) writer_.destination().replace_earlier();
    result_.file = writer_.destination().path();
    return result_;
  }

 private:
  // As on a mistyped argument. Such a run must not cost the recording before it.
  bool has_failed_at_once() const {
    constexpr Nanoseconds kAtOnce = 2s;
    const bool has_failed = result_.exit.code != 0 || result_.exit.signal != 0;
    return result_.processes == 0 || (has_failed && !has_named_snapshot_ && program_ended_ - start_ < kAtOnce);
  }

  // The doorbell is the one thing waited on, so signals and the program's death are noticed within a nap.
  process::Exit watch(process::Child& child) {
    constexpr Nanoseconds kLongestNap = 20ms;
    Nanoseconds next_snapshot = start_ + interval();
    Nanoseconds last_ring = start_;
    for (;;) {
      const std::uint32_t rings = session_.doorbell;
      const std::optional<process::Exit> exit = child.wait_for(0ns);
      if (exit && program_ended_ == 0ns) {
        program_ended_ = now();
        if (exit->signal != 0) terminal::print_note(death_note(exit->signal));
      }
      serve();
      if (exit && (child.interrupted() || !daemons_.should_wait(now(), processes_, memory_.is_in_use()))) return *exit;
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

  void admit_processes() {
    std::map<std::uint64_t, std::pair<TableStore::Pieces, shared::ProcessHeap*>> oldest_first;
    for (std::uint64_t offset = session_.latest_arrival.exchange(0); offset != 0 && !oldest_first.contains(offset);) {
      TableStore::Pieces pieces(tables_);
      auto* const heap = static_cast<shared::ProcessHeap*>(pieces.map(offset, shared::kProcessHeapSize));
      if (heap == nullptr) {
        ++session_.unrecorded_processes;
        break;
      }
      oldest_first.try_emplace(std::exchange(offset, heap->earlier_arrival), std::move(pieces), heap);
    }
    for (auto& [offset, arrival] : oldest_first) {
      WatchedProcess process(std::move(arrival.first), *arrival.second, {writer_, namer_, start_});
      for (WatchedProcess& earlier : processes_) {
        if (process.pid() && earlier.pid() == process.pid()) earlier.note_replaced();
      }
      processes_.push_back(std::move(process));
    }
  }

  void finish(WatchedProcess& process) {
    for (const std::string& text : process.finish()) note(text);
    for (const std::string& text : namer_.take_warnings()) note(text);
    daemons_.note_ended(process);
    ++result_.processes;
    has_named_snapshot_ = has_named_snapshot_ || process.has_named_snapshot();
    result_.peak_bytes = std::max(result_.peak_bytes, process.peak_bytes());
  }

  void note(const std::string& text) {
    if (std::count(result_.notes.begin(), result_.notes.end(), text) != 0) return;
    result_.notes.push_back(text);
    writer_.add_note(text);
  }

  const Plan& plan_;
  Writer writer_;
  process::SharedMemory memory_{sizeof(shared::Session)};
  shared::Session& session_ = *static_cast<shared::Session*>(memory_.data());
  StackNamer namer_{writer_, session_.modules, plan_.scope};
  TableStore tables_{session_};
  std::string setting_ = fmt::format("{}={}", shared::kSessionVariable, memory_.address_text());
  DaemonWatch daemons_{setting_};
  std::list<WatchedProcess> processes_;
  Nanoseconds start_{};
  Nanoseconds program_ended_{};
  bool has_named_snapshot_ = false;
  Result result_;
};

}  // namespace

Result record(const Plan& plan) {
  const std::string path = process::find_program(plan.command.front());
  const symbols::Executable executable = symbols::inspect_executable(path);
  if (const auto obstacle = injection::obstacle(path, executable)) throw Error(obstacle->cause, obstacle->remedy);
  const injection::Preload preload(installed_file("lib/libcausal-heap.so"));
  return Recorder(plan).run({path, plan.command, preload.settings(executable)});
}

}  // namespace causal::heap
