// Writes a command's result. It replaces only a file of the same kind, and only once the new one is whole.
#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <string_view>

#include "base/files/descriptor.h"

namespace causal {

struct FileKind {
  std::string name;                                         // Completes "FILE exists and is not ...".
  std::function<bool(const std::string& path)> recognises;  // Asked of a regular file that is not empty.
};

bool is_standard_output(const std::string& path);

// Standard output, a pipe and a device are written directly. A file is written as a draft beside it.
class OutputFile {
 public:
  // Throws Error if the path holds another kind of file, or cannot be written; so make it before any long work.
  // The file gets no permission beyond `mode`, nor beyond those of the file that it replaces.
  OutputFile(std::string path, const FileKind& kind, mode_t mode = 0666);
  // Removes a draft that was not committed.
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  int descriptor() const { return descriptor_.number(); }
  // Each throws Error. Writing may go on after a commit, for a file that is read while it grows.
  void write(std::string_view content) const;
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::string path_, target_, draft_;
  Descriptor descriptor_;
};

// The three steps at once.
void write_output(const std::string& path, const FileKind& kind, std::string_view content, mode_t mode = 0666);

}  // namespace causal
