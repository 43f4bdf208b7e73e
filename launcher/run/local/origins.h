// The targets that are no code: a sample's class of wait, its thread, its process and its binary.
#pragma once

#include "run/local/code_map.h"

namespace causal::run {

struct Origin {
  const profile::Frame* process = nullptr;
  const profile::Frame* thread = nullptr;
  std::vector<TargetId> targets;
};

// What threads of one pool have in common: their name, less the number at its end.
std::string pool_name(std::string_view thread_name);

class Origins {
 public:
  Origins(const Options& options, CodeMap& code, Targets& targets)
      : options_(options), code_(code), targets_(targets) {}

  // `stack` is the sample's, outermost first.
  Origin find(const protocol::Sample& sample, std::span<const profile::Frame* const> stack);

  bool has_found(const Place& fixed) const { return found_places_.contains(fixed.text); }

 private:
  struct Known {
    const profile::Frame* frame = nullptr;
    std::optional<TargetId> target;
  };

  template <class Name>
  const Known& look_up(const protocol::Sample& sample, profile::TargetKind kind, Name name);
  std::string path_of(protocol::ModuleId module);

  const Options& options_;
  CodeMap& code_;
  Targets& targets_;
  std::map<std::pair<profile::TargetKind, protocol::CodeAddress>, Known> known_;
  std::map<std::uint64_t, int> nameless_samples_;  // By the key of their thread.
  std::set<std::string> found_places_;
};

}  // namespace causal::run
