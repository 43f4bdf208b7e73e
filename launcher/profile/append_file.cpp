#include "profile/append_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "base/error.h"

namespace causal::profile {
namespace {

constexpr int kPipePatienceMs = 2000;

// While it lives, a closed pipe or a file size limit fails the write and does not end the process.
class WriteSignalsHeld {
 public:
  WriteSignalsHeld() {
    sigemptyset(&held_);
    sigaddset(&held_, SIGPIPE);
    sigaddset(&held_, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &held_, &before_);
  }
  ~WriteSignalsHeld() {
    const timespec at_once{};
    while (sigtimedwait(&held_, nullptr, &at_once) > 0) {
    }
    pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }
  WriteSignalsHeld(const WriteSignalsHeld&) = delete;
  WriteSignalsHeld& operator=(const WriteSignalsHeld&) = delete;

 private:
  sigset_t held_{};
  sigset_t before_{};
};

const char* remedy_for(int error) {
  switch (error) {
    case ENOENT: return "Create its directory, or name another file with -o FILE.";
    case ENXIO: return "If it is a pipe, start its reader first; or name another file with -o FILE.";
    default: return "Name a file that you can write with -o FILE.";
  }
}

}  // namespace

AppendFile::AppendFile(std::string path) : path_(std::move(path)) {
  // The shared lock tells a creator that its empty file is in use. If the creator was quicker, start again.
  for (int attempts = 3;; descriptor_ = {}) {
    open();
    struct stat status {};
    regular_ = fstat(descriptor_.number(), &status) == 0 && S_ISREG(status.st_mode);
    if (!regular_) return;
    const bool being_removed = flock(descriptor_.number(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (--attempts == 0 || (!being_removed && fstat(descriptor_.number(), &status) == 0 && status.st_nlink > 0)) return;
    usleep(10'000);
  }
}

void AppendFile::open() {
  // Only a regular file is opened for reading too: a pipe would become its own reader.
  struct stat status {};
  const bool special = stat(path_.c_str(), &status) == 0 && !S_ISREG(status.st_mode);
  const int flags = (special ? O_WRONLY : O_RDWR) | O_CREAT | O_APPEND | O_CLOEXEC | O_NONBLOCK | O_NOCTTY;
  descriptor_ = Descriptor(::open(path_.c_str(), flags | O_EXCL, 0666));
  created_ = static_cast<bool>(descriptor_);
  if (!created_ && errno == EEXIST) descriptor_ = Descriptor(::open(path_.c_str(), flags, 0666));
  if (descriptor_) return;
  const int error = errno;
  throw Error(fmt::format("cannot write the profile {}: {}", path_, std::strerror(error)), remedy_for(error));
}

AppendFile::~AppendFile() {
  const bool shared = !created_ || (flock(descriptor_.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK);
  struct stat ours {};
  struct stat named {};
  if (!shared && fstat(descriptor_.number(), &ours) == 0 && ours.st_size == 0 && stat(path_.c_str(), &named) == 0 &&
      named.st_ino == ours.st_ino) {
    unlink(path_.c_str());
  }
}

bool AppendFile::ends_in_a_torn_line() const {
  struct stat status {};
  char last = '\n';
  return regular_ && fstat(descriptor_.number(), &status) == 0 && status.st_size > 0 &&
         pread(descriptor_.number(), &last, 1, status.st_size - 1) == 1 && last != '\n';
}

int AppendFile::append(std::string_view lines) const {
  const std::string text = (ends_in_a_torn_line() ? "\n" : "") + std::string(lines);
  const WriteSignalsHeld held;
  for (std::string_view rest = text; !rest.empty();) {
    const ssize_t written = write(descriptor_.number(), rest.data(), rest.size());
    if (written > 0) {
      rest.remove_prefix(written);
    } else if (written == 0) {
      return ENOSPC;
    } else if (errno == EAGAIN) {
      pollfd room{descriptor_.number(), POLLOUT, 0};
      if (poll(&room, 1, kPipePatienceMs) == 0) return EAGAIN;
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

}  // namespace causal::profile
