// Quotes a line's source in the profile, by which a later report finds the line again after it has moved.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "profile/records.h"

namespace causal::run {

class SourceQuotes {
 public:
  // Fills in `text` and `file_hash`, as far as the file can be read.
  void add_to(profile::Samples& samples);

 private:
  struct Source {
    std::string hash;
    std::vector<std::string> lines;
  };

  std::map<std::string, Source> sources_;
};

}  // namespace causal::run
