// A regular file, mapped for reading.
#pragma once

#include <sys/stat.h>

#include <optional>
#include <string>

#include "base/files/descriptor.h"
#include "symbols/byte_reader.h"

namespace causal::symbols {

class MappedFile {
 public:
  // Throws Error if it cannot be read.
  explicit MappedFile(const std::string& path);
  ~MappedFile();
  MappedFile(MappedFile&& other) noexcept;

  // A file in memory, which nobody else can change. Nothing if there is no room.
  static std::optional<MappedFile> copy_of(Bytes bytes);

  Bytes bytes() const { return bytes_; }
  const struct stat& status() const { return status_; }  // As it was when it was opened.
  bool is_copy() const { return is_copy_; }

  // Open until close_descriptor, and never inherited by a program that we start.
  int descriptor() const { return descriptor_.number(); }
  void close_descriptor() { descriptor_ = {}; }

 private:
  MappedFile(int descriptor, const std::string& path);

  Descriptor descriptor_;
  struct stat status_ {};
  bool is_copy_ = false;
  Bytes bytes_;
};

}  // namespace causal::symbols
