#include "run/local/process_tree.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "base/error.h"
#include "base/proc/processes.h"
#include "base/terminal/terminal.h"

namespace causal::run {

bool ProcessTree::prepare(const std::string& command) {
  child_.reset();
  // The program's input and output stay its own.
  child_.emplace(process::Launch{"/bin/sh", {"sh", "-c", "exec </dev/null >&2\n" + command}});
  std::optional<process::Exit> exit;
  while (!exit) exit = child_->wait_for(1s);
  if (child_->interrupted()) exit_ = exit, is_interrupted_ = true;
  if (is_interrupted_ || (exit->code == 0 && exit->signal == 0)) return !is_interrupted_;
  throw Error(fmt::format("the prepare command `{}` failed", command),
              "What was measured until then is kept. Append `|| true` to it if its status does not matter.");
}

void ProcessTree::start(const process::Launch& launch) {
  exit_.reset();
  child_.reset();
  child_.emplace(launch);
  ++runs_;
}

bool ProcessTree::wait_until(Instant time) {
  const std::optional<process::Exit> exit = child_->wait_for(time - real_time());
  if (exit && !exit_) ended_ = next_roll_call_ = real_time();
  exit_ = exit;
  is_interrupted_ = is_interrupted_ || child_->interrupted();
  return !exit_ || has_worthy_descendants(real_time());
}

process::Exit ProcessTree::terminate() {
  const std::optional<process::Exit> own_exit = exit_;
  child_->send(SIGTERM);
  for (const int id : segments_.live_processes()) {
    if (id != child_->pid()) kill(id, SIGTERM);
  }
  wait_for_end(true, "was sent SIGTERM");
  return own_exit.value_or(process::Exit{});
}

process::Exit ProcessTree::wait_for_exit() {
  wait_for_end(false, "runs on at full speed");
  return *exit_;
}

// A program that turns itself into a daemon is followed. A helper that it merely left behind is not waited for.
bool ProcessTree::has_worthy_descendants(Instant time) {
  if (is_interrupted_ || !follows_daemons_ || !segments_.has_users()) return false;
  if (time < next_roll_call_) return true;
  const bool is_first_call = next_roll_call_ == ended_;
  const auto is_worthy = [&](int id) {
    const OpenBinary& file = binaries_.open(proc::executable_of(id), true);
    return file.in_scope && file.binary->has_debug_info();
  };
  // A child that was forked a moment ago may not have joined yet, or may be about to exec.
  constexpr Duration kGrace = 50ms;
  next_roll_call_ = time + (is_first_call ? kGrace : 1s);
  if (is_first_call) return true;
  const std::vector<int> processes = segments_.live_processes();
  if (std::none_of(processes.begin(), processes.end(), is_worthy)) return false;
  if (time - ended_ > 1s && !std::exchange(has_told_of_daemon_, true)) {
    terminal::print_note(
        "the program has ended, but processes that it started still run; Ctrl-C ends the profile and leaves them "
        "running");
  }
  return true;
}

// However long it takes: the program may be saving its data. Ctrl-C gives up on all but the launcher's own child.
void ProcessTree::wait_for_end(bool of_all, const char* state) {
  segments_.finish();
  Instant remark = real_time() + 1s;
  while (!exit_ || (of_all && segments_.has_users() && !child_->interrupted())) {
    exit_ = child_->wait_for(remark == Instant::max() ? 50ms : 5ms);
    if (real_time() < remark) continue;
    remark = Instant::max();
    const std::vector<int> left = exit_ ? segments_.live_processes() : std::vector{child_->pid()};
    terminal::show_status("");
    terminal::print_note(fmt::format("waiting for the program to end; it {0}. To end it at once: kill -KILL {1}", state,
                                     fmt::join(left, " ")));
  }
}

}  // namespace causal::run
