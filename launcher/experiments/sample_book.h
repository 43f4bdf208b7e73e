// Adds up the samples for the profile, and for saying where the time went when it was out of scope.
#pragma once

#include "experiments/unattributed_time.h"
#include "profile/writer.h"

namespace causal::experiments {

class SampleBook {
 public:
  explicit SampleBook(const Targets& targets) : targets_(targets) {}

  void add(const session::Sample& sample, const Attribution& attribution);
  void add_time(Duration real);

  // What a target does while a point is not being reached, as before a server's first request, says nothing of that
  // point's cost. So what is added after `begin_slice` counts as a baseline only for the points that it measured.
  void begin_slice();
  void keep_as_baseline(const std::set<std::string>& points);

  // Its source is quoted in the profile, by which a later report finds the line again.
  void mark_tried(TargetId target) { tried_.insert(target); }

  // By these a report tells one build from another.
  void add_binary(profile::Binary binary) { binaries_.push_back(std::move(binary)); }

  // Writes what has been added since the last call.
  void flush(profile::Writer& writer);

  Duration in_scope() const { return in_scope_; }
  // By the binary that it was in, which is null for code in no file.
  const std::map<const OpenBinary*, Duration>& out_of_scope() const { return out_of_scope_; }

 private:
  struct Source {
    std::string hash;
    std::vector<std::string> lines;
  };

  void quote_source(profile::Samples& samples, std::map<std::string, Source>& sources) const;

  const Targets& targets_;
  std::map<TargetId, profile::Samples> samples_;
  profile::Runtime runtime_;
  std::vector<profile::Binary> binaries_;
  UnattributedTime unattributed_;
  std::map<TargetId, Duration> slice_samples_;
  Duration slice_time_{};
  std::set<TargetId> tried_, quoted_;
  Duration in_scope_{};
  std::map<const OpenBinary*, Duration> out_of_scope_;
};

}  // namespace causal::experiments
