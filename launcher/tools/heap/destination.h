// Where a run's heap file goes. An earlier recording stays as it is until the new one is whole: meanwhile that grows
// beside it, as FILE.new.
#pragma once

#include <optional>
#include <string>

#include "base/files/output_file.h"

namespace causal::heap {

class Destination {
 public:
  // Throws Error if the file cannot be written, is in use, or is not a heap file.
  explicit Destination(const std::string& path);
  // Removes the new file if nothing was written to it.
  ~Destination();
  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;

  int descriptor() const { return file_->descriptor(); }
  // Where the new recording is now.
  const std::string& path() const { return growing_; }

  // Does nothing if there was no earlier recording. Throws Error.
  void replace_earlier();

 private:
  std::string wanted_;
  std::string growing_;
  std::optional<OutputFile> file_;
};

// FILE.new while a run is writing that, or else FILE.
std::string newest_recording(const std::string& path);

}  // namespace causal::heap
