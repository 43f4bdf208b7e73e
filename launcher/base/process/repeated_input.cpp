#include "base/process/repeated_input.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <array>
#include <csignal>
#include <cstring>

#include "base/error.h"

namespace causal::process {
namespace {

constexpr off_t kMostKept = off_t{4} << 30;
constexpr std::size_t kChunk = 64 << 10;
constexpr std::size_t kBait = 4096;  // Any pipe has room for this much.

[[noreturn]] void refuse(const char* reason) {
  throw Error(fmt::format("standard input cannot be given to another run: {}", reason),
              "Save it in a file, and give that with `< FILE`.");
}

}  // namespace

RepeatedInput::RepeatedInput() {
  struct stat status {};
  if (fstat(STDIN_FILENO, &status) != 0) return;
  is_stream_ = S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode);
  if (S_ISREG(status.st_mode) || S_ISBLK(status.st_mode)) file_start_ = lseek(STDIN_FILENO, 0, SEEK_CUR);
}

int RepeatedInput::begin_run() {
  if (file_start_ >= 0) lseek(STDIN_FILENO, file_start_, SEEK_SET);
  if (!is_stream_) return STDIN_FILENO;
  if (failure_ != nullptr) refuse(failure_);
  int ends[2];
  stop_ = Descriptor(eventfd(0, EFD_CLOEXEC));
  if (!stop_ || pipe2(ends, O_CLOEXEC) != 0) refuse(std::strerror(errno));
  reader_ = Descriptor(ends[0]);
  fcntl(ends[1], F_SETFL, O_NONBLOCK);
  took_from_source_ = false;
  sigset_t all, previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  feeder_ = std::thread(&RepeatedInput::feed, this, Descriptor(ends[1]));
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  return reader_.number();
}

bool RepeatedInput::end_run() {
  if (!feeder_.joinable()) return true;
  eventfd_write(stop_.number(), 1);
  feeder_.join();
  reader_ = {};
  return !took_from_source_;
}

// False once the run is over.
bool RepeatedInput::await(int descriptor, short events, int milliseconds) const {
  pollfd entries[] = {{stop_.number(), POLLIN}, {descriptor, events}};
  poll(entries, 2, milliseconds);
  return entries[0].revents == 0;
}

bool RepeatedInput::write_all(int pipe, const char* data, std::size_t size) const {
  while (size > 0 && await(pipe, POLLOUT)) {
    const ssize_t written = std::max<ssize_t>(write(pipe, data, size), 0);
    data += written;
    size -= written;
  }
  return size == 0;
}

void RepeatedInput::keep(const char* data, std::size_t size) {
  took_from_source_ = true;
  if (failure_ != nullptr) return;
  if (!copy_) copy_.reset(std::tmpfile());
  if (copied_ > kMostKept) {
    failure_ = "it is larger than 4 GB";
  } else if (!copy_ || pwrite(fileno(copy_.get()), data, size, copied_) != static_cast<ssize_t>(size)) {
    failure_ = "there is no room for a copy of it in /tmp";
  } else {
    fcntl(fileno(copy_.get()), F_SETFD, FD_CLOEXEC);
    copied_ += static_cast<off_t>(size);
  }
}

bool RepeatedInput::replay(int pipe) {
  for (off_t at = 0; at < copied_;) {
    if (!await(pipe, POLLOUT)) return false;
    if (splice(fileno(copy_.get()), &at, pipe, nullptr, kChunk, SPLICE_F_NONBLOCK) < 0 && errno != EAGAIN) return false;
  }
  return true;
}

// Shows the program the start of the input without taking it, and waits until the program has read from that.
// `passed` is then how much of the source the program has been given already.
bool RepeatedInput::is_read_from(int pipe, off_t& passed) {
  if (!await(STDIN_FILENO, POLLIN)) return false;
  passed = tee(STDIN_FILENO, pipe, kBait, SPLICE_F_NONBLOCK);
  if (passed < 0) {
    std::array<char, kBait> bait{};
    passed = recv(STDIN_FILENO, bait.data(), bait.size(), MSG_PEEK);
    if (passed <= 0 || !write_all(pipe, bait.data(), passed)) return false;
  }
  for (int pause = 1, unread = 0; passed > 0; pause = std::min(2 * pause, 50)) {
    const bool goes_on = await(-1, 0, pause);
    if (ioctl(pipe, FIONREAD, &unread) != 0 || unread < passed) return true;
    if (!goes_on) break;
  }
  return false;
}

// The program finds the end of its input when this returns.
void RepeatedInput::feed(Descriptor pipe) {
  off_t passed = 0;
  if (copied_ == 0 ? !is_read_from(pipe.number(), passed) : !replay(pipe.number())) return;
  // A program that stopped reading before the end will do so again, and what lies beyond is not ours to take.
  for (int unread = 1; passed == 0 && !is_complete_ && unread > 0;) {
    if (!await(-1, 0, 1) || ioctl(pipe.number(), FIONREAD, &unread) != 0) return;
  }
  std::array<char, kChunk> chunk{};
  while (!is_complete_ && (passed > 0 || await(STDIN_FILENO, POLLIN))) {
    const ssize_t size = read(STDIN_FILENO, chunk.data(), passed > 0 ? passed : chunk.size());
    is_complete_ = size == 0 || (size < 0 && errno != EAGAIN);
    if (size <= 0) continue;
    keep(chunk.data(), size);
    if (passed > 0) {
      passed -= size;
    } else if (!write_all(pipe.number(), chunk.data(), size)) {
      return;
    }
  }
}

}  // namespace causal::process
