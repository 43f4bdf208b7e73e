#include "base/files/output_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <random>

#include "base/error.h"

namespace causal {
namespace {

namespace fs = std::filesystem;

// A link stays a link, even one to a file that does not exist yet.
fs::path follow_links(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code ignored;
  for (int n = 0; n < kMostLinks && fs::is_symlink(path, ignored); ++n)
    path = path.parent_path() / fs::read_symlink(path, ignored);
  return path;
}

}  // namespace

bool is_standard_output(const std::string& path) { return path == "-" || path == "/dev/stdout"; }

OutputFile::OutputFile(std::string path, const FileKind& kind, mode_t mode) : path_(std::move(path)) {
  struct stat old {};
  const bool exists = stat(path_.c_str(), &old) == 0;
  if (is_standard_output(path_) || path_ == "/dev/stderr") {
    descriptor_ = Descriptor(fcntl(is_standard_output(path_) ? STDOUT_FILENO : STDERR_FILENO, F_DUPFD_CLOEXEC, 0));
  } else if (exists && !S_ISREG(old.st_mode)) {
    descriptor_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY));
  } else {
    if (exists && old.st_size > 0 && !kind.recognises(path_)) {
      throw Error(fmt::format("{} exists and is not {}, so it was left as it is", path_, kind.name),
                  "Name another output, or remove the file first.");
    }
    if (exists && access(path_.c_str(), W_OK) != 0) fail();
    target_ = follow_links(path_);
    draft_ = fs::path(target_).parent_path() / fmt::format(".causal-draft-{:08x}", std::random_device()());
    descriptor_ =
        Descriptor(open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? mode & old.st_mode : mode));
  }
  if (!descriptor_) fail();
}

OutputFile::~OutputFile() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

void OutputFile::write(std::string_view content) const {
  std::fflush(stdout);  // It may be the same file.
  while (!content.empty()) {
    const ssize_t written = ::write(descriptor_.number(), content.data(), content.size());
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) content.remove_prefix(written);
  }
}

void OutputFile::commit() {
  if (!draft_.empty() && rename(draft_.c_str(), target_.c_str()) != 0) fail();
  draft_.clear();
}

void OutputFile::fail() const {
  throw Error(fmt::format("cannot write {}: {}", path_, std::strerror(errno)),
              "Name a file in a folder that you can write to, on a disk that has room.");
}

void write_output(const std::string& path, const FileKind& kind, std::string_view content, mode_t mode) {
  OutputFile file(path, kind, mode);
  file.write(content);
  file.commit();
}

}  // namespace causal
