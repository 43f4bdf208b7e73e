#pragma once

#include <zlib.h>

#include <memory>

namespace causal::heap {

using GzipFile = std::unique_ptr<gzFile_s, int (*)(gzFile)>;

// Null, with errno set, if it cannot be opened.
inline GzipFile open_gzip(const char* path, const char* mode) { return {gzopen(path, mode), gzclose}; }

}  // namespace causal::heap
