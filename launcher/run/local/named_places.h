// Finds the lines and functions that the user named as progress points, in each binary as it is met.
#pragma once

#include "run/local/breakpoints.h"

namespace causal::run {

// A sentence and a space that offer the functions whose names are near to this one. Empty if there are none.
std::string close_names(const std::string& name, const std::vector<OpenBinary*>& binaries);

class NamedPlaces {
 public:
  NamedPlaces(const Options& options, Breakpoints& breakpoints) : options_(options), breakpoints_(breakpoints) {}

  // A library that is out of scope serves only until a binary in scope has the place.
  void add(protocol::ModuleId id, OpenBinary& file);
  // Sets the breakpoints of those that can now be found. Throws Error if there are too few.
  void arm();

  // Where a visit to the place begins, in the binaries in scope that have been met.
  std::vector<protocol::CodeAddress> addresses_of(const Place& place) const;
  // The same for a function, without its inlined copies. It reads no debug information, and so is quick.
  std::vector<protocol::CodeAddress> symbols_named(const std::string& function) const;
  std::vector<OpenBinary*> binaries() const;

  bool has_found(const ProgressPlace& place) const { return searches_.contains(&place) && searches_.at(&place).point; }
  bool has_found_all_in_scope() const;

 private:
  struct Search {
    std::vector<protocol::CodeAddress> in_scope, out_of_scope;
    bool is_final = false;             // It was found in scope.
    std::optional<std::size_t> point;  // Once it is counted.
  };

  const Options& options_;
  Breakpoints& breakpoints_;
  std::map<protocol::ModuleId, OpenBinary*> modules_;
  std::map<const ProgressPlace*, Search> searches_;
};

}  // namespace causal::run
