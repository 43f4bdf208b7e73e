#include "symbols/mapped_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "base/error.h"

namespace causal::symbols {

// O_NONBLOCK, because opening a named pipe would otherwise wait for a writer.
MappedFile::MappedFile(const std::string& path)
    : MappedFile(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK), path) {}

MappedFile::MappedFile(int descriptor, const std::string& path) : descriptor_(descriptor) {
  const auto failure = [&](const char* reason) {
    return Error(fmt::format("cannot read {}: {}", path, reason), "Check the path and the file's permissions.");
  };
  if (!descriptor_ || fstat(descriptor_.number(), &status_) != 0) throw failure(std::strerror(errno));
  if (!S_ISREG(status_.st_mode)) throw failure("it is not a regular file");
  if (status_.st_size == 0) return;
  const auto size = static_cast<std::size_t>(status_.st_size);
  const void* data = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor_.number(), 0);
  if (data == MAP_FAILED) throw failure(std::strerror(errno));
  bytes_ = {static_cast<const std::uint8_t*>(data), size};
}

MappedFile::MappedFile(MappedFile&& other) noexcept
    : descriptor_(std::move(other.descriptor_)),
      status_(other.status_),
      is_copy_(other.is_copy_),
      bytes_(std::exchange(other.bytes_, {})) {}

std::optional<MappedFile> MappedFile::copy_of(Bytes bytes) try {
  const int descriptor = memfd_create("module", MFD_CLOEXEC);
  const bool is_whole = write(descriptor, bytes.data(), bytes.size()) == std::ssize(bytes);
  MappedFile copy(descriptor, "a copy");
  copy.is_copy_ = true;
  return is_whole ? std::optional(std::move(copy)) : std::nullopt;
} catch (const Error&) {
  return std::nullopt;
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<std::uint8_t*>(bytes_.data()), bytes_.size());
}

}  // namespace causal::symbols
