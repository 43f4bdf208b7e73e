#include "tools/heap/destination.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <filesystem>

#include "base/error.h"
#include "base/files/descriptor.h"
#include "tools/heap/reader.h"

namespace causal::heap {
namespace {

namespace fs = std::filesystem;

// A link stays a link.
fs::path real_path(const std::string& path) {
  std::error_code ignored;
  return fs::is_symlink(path, ignored) && fs::exists(path, ignored) ? fs::canonical(path, ignored) : fs::path(path);
}

std::string beside(const std::string& path) { return real_path(path).string() + ".new"; }

bool is_file(const std::string& path) {
  std::error_code ignored;
  return !is_standard_output(path) && path != "/dev/stderr" && fs::is_regular_file(path, ignored);
}

bool is_being_written(const std::string& path) {
  if (!is_file(path)) return false;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct flock wanted = {.l_type = F_RDLCK};
  return fcntl(file.number(), F_OFD_GETLK, &wanted) == 0 && wanted.l_type != F_UNLCK;
}

}  // namespace

Destination::Destination(const std::string& path) : wanted_(path), growing_(path) {
  // Runs that start together take turns, so that one of them sees the other's lock.
  const Descriptor folder(open((real_path(path).parent_path() / ".").c_str(), O_DIRECTORY | O_CLOEXEC));
  for (int tries = 0; tries < 100 && flock(folder.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; ++tries)
    usleep(10'000);
  if (is_being_written(path) || is_being_written(beside(path)))
    throw Error(fmt::format("another run is writing {}", path), "Name another file with -o.");

  const FileKind kind{"a heap file", is_heap_file};
  file_.emplace(path, kind);
  if (std::error_code ignored; is_file(path) && !fs::is_empty(path, ignored)) {
    growing_ = beside(path);
    file_.emplace(growing_, kind, static_cast<mode_t>(fs::status(path, ignored).permissions()));
  }
  file_->commit();
  const struct flock whole = {.l_type = F_WRLCK};
  if (is_file(growing_)) fcntl(descriptor(), F_OFD_SETLK, &whole);
}

Destination::~Destination() {
  if (std::error_code ignored; is_file(growing_) && fs::is_empty(growing_, ignored))
    fs::remove(real_path(growing_), ignored);
}

void Destination::replace_earlier() {
  if (growing_ == wanted_) return;
  std::error_code failure;
  fs::rename(growing_, real_path(wanted_), failure);
  if (failure) {
    throw Error(fmt::format("cannot replace {}: {}", wanted_, failure.message()),
                fmt::format("Look for the new recording in {}.", growing_));
  }
  growing_ = wanted_;
}

std::string newest_recording(const std::string& path) { return is_being_written(beside(path)) ? beside(path) : path; }

}  // namespace causal::heap
