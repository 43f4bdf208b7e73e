#include "tools/heap/daemon_watch.h"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "base/files/small_file.h"
#include "base/proc/processes.h"
#include "base/terminal/terminal.h"

namespace causal::heap {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

bool is_users(const std::string& program) {
  static const symbols::Scope all_but_the_systems;
  return all_but_the_systems.may_include_binary(program, false);
}

// Until an exec has set the new program up, the end of its environment, the last field but one, is 0.
bool is_in_exec(const fs::path& folder) {
  const std::string stat = read_small_file(folder / "stat");
  return stat.substr(0, stat.rfind(' ')).ends_with(" 0");
}

struct Leftovers {
  std::vector<int> processes;
  bool may_be_more = false;  // Some process was in the middle of an exec.
};

Leftovers processes_with(const std::string& setting) {
  Leftovers found;
  std::error_code failure;
  for (fs::directory_iterator entry("/proc", failure); !failure && entry != fs::end(entry); entry.increment(failure)) {
    const int id = std::atoi(entry->path().filename().c_str());
    // Kernel threads, zombies and other users' processes show no executable.
    if (std::error_code hidden; id == 0 || fs::read_symlink(entry->path() / "exe", hidden).empty()) continue;
    const auto environment = [&] { return read_small_file(entry->path() / "environ"); };
    std::string entries = environment();
    if (entries.empty()) {
      found.may_be_more = found.may_be_more || is_in_exec(entry->path());
      entries = environment();
    }
    if (entries.find(setting + '\0') != std::string::npos) found.processes.push_back(id);
  }
  return found;
}

}  // namespace

void DaemonWatch::note_ended(const WatchedProcess& process) {
  has_run_users_program_ = has_run_users_program_ || is_users(process.program());
  if (process.peak_bytes() < largest_peak_) return;
  largest_peak_ = process.peak_bytes();
  largest_program_ = process.program();
}

bool DaemonWatch::follows(Nanoseconds now, int id, const std::string& program, std::int64_t peak_bytes) {
  constexpr std::int64_t kMostForAHelper = 16 << 20;
  // Where none of the programs is the user's, as with a packaged server, one of the system's is what was asked about.
  const bool stands_out = has_run_users_program_
                              ? peak_bytes > std::max(largest_peak_, kMostForAHelper)
                              : peak_bytes > largest_peak_ || program == largest_program_ || getsid(id) != getsid(0);
  if (!stands_out && !is_users(program) && !followed_.contains(program)) return false;
  followed_.insert(program);
  last_followed_ = now;
  if (now - *first_asked_ > 1s && !std::exchange(has_said_so_, true)) {
    terminal::print_note(
        fmt::format("the program has ended, but its process {} ({}) still runs and is being recorded; "
                    "Ctrl-C ends the recording and leaves it running",
                    id, program));
  }
  return true;
}

bool DaemonWatch::should_wait(Nanoseconds now, const std::list<WatchedProcess>& live, bool is_session_mapped) {
  constexpr Nanoseconds kRollCallInterval = 20ms;
  constexpr Nanoseconds kGrace = 300ms;  // A shell that has just forked may be about to exec.
  if (!first_asked_) first_asked_ = last_followed_ = now;
  if (now < next_roll_call_) return true;
  next_roll_call_ = now + kRollCallInterval;
  for (const WatchedProcess& process : live) {
    if (process.pid() && follows(now, *process.pid(), process.program(), process.peak_bytes())) return true;
  }
  const Leftovers left = processes_with(setting_);
  for (const int id : left.processes) {
    if (follows(now, id, proc::executable_of(id), 0)) return true;
  }
  return (is_session_mapped || !left.processes.empty() || left.may_be_more) && now - last_followed_ < kGrace;
}

}  // namespace causal::heap
