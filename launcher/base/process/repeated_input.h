// Gives each of several runs of a program the same standard input.
//
// A file is rewound. A pipe or a socket is copied to a private temporary file as the program reads it, and played again
// from there; nothing is taken from it unless the program does read. A terminal is left alone.
#pragma once

#include <atomic>
#include <cstdio>
#include <memory>
#include <thread>

#include "base/files/descriptor.h"

namespace causal::process {

class RepeatedInput {
 public:
  RepeatedInput();
  ~RepeatedInput() { end_run(); }

  // The descriptor from which the next run must read. Throws Error if the input could not be kept.
  int begin_run();
  // False if the run had to take input from its source, whose pace may then have been the run's.
  bool end_run();

 private:
  void feed(Descriptor pipe);
  bool replay(int pipe);
  bool is_read_from(int pipe, off_t& passed);
  bool write_all(int pipe, const char* data, std::size_t size) const;
  bool await(int descriptor, short events, int milliseconds = -1) const;
  void keep(const char* data, std::size_t size);

  bool is_stream_ = false;
  off_t file_start_ = -1;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> copy_{nullptr, std::fclose};
  off_t copied_ = 0;
  bool is_complete_ = false;
  const char* failure_ = nullptr;
  bool took_from_source_ = false;
  Descriptor reader_, stop_;
  std::thread feeder_;
};

}  // namespace causal::process
