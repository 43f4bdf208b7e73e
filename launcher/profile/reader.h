// Reads our profiles and both of Coz's formats, in one pass. Damaged records are skipped and noted, never guessed at.
#pragma once

#include <istream>
#include <memory>
#include <string>
#include <vector>

#include "profile/profile.h"
#include "profile/window.h"

namespace causal::profile {

class Reader {
 public:
  // With `only_runs`, records of runs with other ids are passed over. So is what lies outside `window`.
  explicit Reader(std::vector<std::string> only_runs = {}, Window window = {});
  ~Reader();

  // Each pools one more profile, or throws Error if it is none. The path "-" is standard input.
  void read_file(const std::string& path);
  void read(std::istream& stream, const std::string& name);

  Profile finish() &&;

 private:
  class Assembler;
  std::unique_ptr<Assembler> assembler_;
};

// Whether the stream is blank or opens with the records of a profile, so that a run may append to it.
bool begins_as_profile(std::istream& stream);

}  // namespace causal::profile
