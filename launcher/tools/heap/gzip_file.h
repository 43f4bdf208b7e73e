#pragma once

#include <fcntl.h>
#include <zlib.h>

#include <memory>
#include <string>

namespace causal::heap {

using GzipFile = std::unique_ptr<gzFile_s, int (*)(gzFile)>;

// For reading; zlib passes a file that is not gzipped through. Null, with errno set, if it cannot be opened.
inline GzipFile read_gzip(const std::string& path) { return {gzopen(path.c_str(), "re"), gzclose}; }

// For writing, through a copy of the descriptor.
inline GzipFile write_gzip(int descriptor) { return {gzdopen(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), "w"), gzclose}; }

}  // namespace causal::heap
