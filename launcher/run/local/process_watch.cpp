#include "run/local/process_watch.h"

#include <poll.h>
#include <sys/signalfd.h>

#include <array>

#include "run/local/clock.h"

namespace causal::run {

ProcessWatch::ProcessWatch(std::function<bool()> is_alive) : is_alive_(std::move(is_alive)) {
  std::signal(SIGPIPE, SIG_IGN);  // The launcher's own writes raise these, and must fail instead.
  std::signal(SIGXFSZ, SIG_IGN);
  sigset_t ending;
  sigemptyset(&ending);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaddset(&ending, signal);
  sigprocmask(SIG_BLOCK, &ending, &original_mask_);
  signals_ = Descriptor(signalfd(-1, &ending, SFD_CLOEXEC | SFD_NONBLOCK));
}

ProcessWatch::~ProcessWatch() { sigprocmask(SIG_SETMASK, &original_mask_, nullptr); }

bool ProcessWatch::wait_until(Instant time) {
  constexpr Duration kTimeBetweenChecks = 40ms;
  const Duration wait = std::max(time - real_time(), 0ns);
  const timespec span{wait / 1s, (wait % 1s).count()};
  std::array<pollfd, 2> watched{{{signals_.number(), POLLIN}, {other_, POLLIN}}};
  signalfd_siginfo signal{};
  if (ppoll(watched.data(), watched.size(), &span, nullptr) > 0 && watched[0].revents != 0)
    is_interrupted_ = read(signals_.number(), &signal, sizeof signal) > 0 || is_interrupted_;
  if (real_time() >= next_look_) {
    next_look_ = real_time() + kTimeBetweenChecks;
    has_ended_ = !is_alive_();
  }
  return !has_ended_ && !is_interrupted_;
}

}  // namespace causal::run
