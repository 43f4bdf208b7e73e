#pragma once

#include <fcntl.h>
#include <zlib.h>

#include <memory>
#include <string>

namespace causal {

using GzipFile = std::unique_ptr<gzFile_s, int (*)(gzFile)>;

// For reading; zlib passes a file that is not gzipped through. Null, with errno set, if it cannot be opened.
inline GzipFile read_gzip(const std::string& path) { return {gzopen(path.c_str(), "re"), gzclose}; }

// For writing, through a copy of the descriptor.
inline GzipFile write_gzip(int descriptor) { return {gzdopen(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), "w"), gzclose}; }

// The start of a file, unpacked if it is gzipped.
inline std::string unpacked_start_of(const std::string& path) {
  std::string bytes(1 << 20, '\0');
  const GzipFile file = read_gzip(path);
  bytes.resize(file ? gzfread(bytes.data(), 1, bytes.size(), file.get()) : 0);
  return bytes;
}

}  // namespace causal
