// A regular file, mapped for reading.
#pragma once

#include <string>

#include "symbols/byte_reader.h"

namespace causal::symbols {

class MappedFile {
 public:
  // Throws Error if it cannot be read.
  explicit MappedFile(const std::string& path);
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  Bytes bytes() const { return bytes_; }

  // Open until close_descriptor, and never inherited by a program that we start.
  int descriptor() const { return descriptor_; }
  void close_descriptor();

 private:
  int descriptor_;
  Bytes bytes_;
};

}  // namespace causal::symbols
