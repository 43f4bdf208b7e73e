// Finds the lines and functions that the user named as progress points, in each binary as it is met.
#pragma once

#include "run/local/breakpoints.h"

namespace causal::run {

class NamedPlaces {
 public:
  NamedPlaces(const Options& options, Breakpoints& breakpoints) : options_(options), breakpoints_(breakpoints) {}

  void add(protocol::ModuleId id, OpenBinary& file) { modules_.emplace(id, &file); }
  // Sets the breakpoints of those that can now be found. Throws Error if there are too few.
  void arm();

  // Where a visit to the place begins, in the binaries met so far.
  std::vector<protocol::CodeAddress> addresses_of(const Place& place) const;
  bool has_found(const Place& progress) const { return armed_.contains(progress.text); }
  bool has_found_all() const { return armed_.size() >= options_.progress.size(); }

 private:
  const Options& options_;
  Breakpoints& breakpoints_;
  std::map<protocol::ModuleId, OpenBinary*> modules_;
  std::set<std::string> armed_;
};

}  // namespace causal::run
