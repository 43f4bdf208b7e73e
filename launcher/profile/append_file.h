// A file that several processes append whole lines to. It may also be a pipe or a device.
#pragma once

#include <string>
#include <string_view>

#include "base/files/descriptor.h"

namespace causal::profile {

class AppendFile {
 public:
  // Throws Error if the file cannot be written. It never waits for a pipe's reader.
  explicit AppendFile(std::string path);
  // Removes the file if it was created here, is still empty, and no other AppendFile has it open.
  ~AppendFile();
  AppendFile(const AppendFile&) = delete;
  AppendFile& operator=(const AppendFile&) = delete;

  bool is_regular() const { return regular_; }

  // One write, which starts on a new line even after a torn one. Returns 0, or why it failed as an errno.
  int append(std::string_view lines) const;

 private:
  void open();
  bool ends_in_a_torn_line() const;

  std::string path_;
  Descriptor descriptor_;
  bool created_ = false;
  bool regular_ = false;
};

}  // namespace causal::profile
