// Finds the targets that a sample counts for, its stack, and why it has no line if it has none.
#pragma once

#include "run/local/code_map.h"
#include "run/local/origins.h"

namespace causal::run {

struct Attribution {
  protocol::StackKind kind = protocol::StackKind::kOutOfScope;
  Sample sample;
  const OpenBinary* binary = nullptr;  // The one that the sample's whereabouts name.
  std::optional<Wait> wait;            // In place of the sample, if its thread waited or spun for another.
};

class Attributor {
 public:
  Attributor(const Options& options, const protocol::Orders& orders, CodeMap& code, Targets& targets)
      : options_(options), orders_(orders), code_(code), targets_(targets), origins_(options, code, targets) {}

  Attribution attribute(const protocol::Sample& sample);

  // Of a thread, a process or a binary.
  bool has_found(const Place& fixed) const { return origins_.has_found(fixed); }

 private:
  using KnownFrames = std::vector<const CodeMap::Known*>;

  void count(TargetId target, std::span<const protocol::CodeAddress> frames, Sample& sample);
  static std::vector<const profile::Frame*> stack_of(const protocol::Sample& sample, const KnownFrames& known);
  Wait wait_of(const protocol::Sample& sample, const KnownFrames& known);
  void locate(const protocol::Sample& sample, const KnownFrames& known, Attribution& attribution);

  const Options& options_;
  const protocol::Orders& orders_;
  CodeMap& code_;
  Targets& targets_;
  Origins origins_;
};

}  // namespace causal::run
