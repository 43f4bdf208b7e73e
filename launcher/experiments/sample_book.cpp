#include "experiments/sample_book.h"

#include <filesystem>
#include <sstream>
#include <utility>

#include "process/procfs.h"
#include "profile/source_hash.h"

namespace causal::experiments {
namespace {

constexpr std::uintmax_t kLargestSource = 32 << 20;
constexpr std::size_t kLongestQuote = 200;

}  // namespace

void SampleBook::add(const session::Sample& sample, const Attribution& attribution) {
  if (attribution.spinning) return;  // Waiting, as if it were blocked.
  const std::vector<TargetId>& targets = targets_.members(attribution.targets);
  runtime_.sampled += sample.weight;
  if (targets.empty()) {
    runtime_.unattributed += sample.weight;
    unattributed_.add(attribution.whereabouts, sample.weight);
  }
  (attribution.in_scope || !targets.empty() ? in_scope_ : out_of_scope_[attribution.whereabouts.binary]) +=
      sample.weight;
  for (const TargetId target : targets) {
    profile::Samples& samples = samples_[target];
    ++samples.count;
    samples.time += sample.weight;
    const bool waited = sample.wait != session::WaitClass::kNone && sample.blocked != 0;
    samples.waited = samples.waited.value_or(0ns) + (waited ? sample.weight : 0ns);
    slice_samples_[target] += sample.weight;
  }
}

void SampleBook::add_time(Duration real) {
  runtime_.time += real;
  slice_time_ += real;
}

void SampleBook::begin_slice() {
  slice_samples_.clear();
  slice_time_ = 0ns;
}

void SampleBook::keep_as_baseline(const std::set<std::string>& points) {
  std::vector<std::string>& names = runtime_.points;
  for (const std::string& point : points) {
    const std::size_t place = std::find(names.begin(), names.end(), point) - names.begin();
    if (place == names.size()) names.push_back(point);
    const auto add_to = [&](profile::ByPoint& times, Duration time) {
      times.resize(std::max(times.size(), place + 1));
      times[place] += time;
    };
    add_to(runtime_.baselines, slice_time_);
    for (const auto& [target, time] : slice_samples_) add_to(samples_[target].baseline_time, time);
  }
}

void SampleBook::quote_source(profile::Samples& samples, std::map<std::string, Source>& sources) const {
  const Place place = Place::parse(samples.target.location);
  if (!place.line) return;
  const auto [entry, is_new] = sources.try_emplace(place.line->file);
  Source& source = entry->second;
  std::error_code unreadable;
  if (is_new && std::filesystem::file_size(place.line->file, unreadable) <= kLargestSource) {
    const std::string content = process::read_small_file(place.line->file);
    if (!content.empty()) source.hash = profile::hash_of_source(content);
    std::istringstream text(content);
    for (std::string line; std::getline(text, line);) source.lines.push_back(std::move(line));
  }
  samples.file_hash = source.hash;
  if (place.line->line - 1 >= source.lines.size()) return;
  const std::string& line = source.lines[place.line->line - 1];
  const std::size_t begin = line.find_first_not_of(" \t\r");
  if (begin != std::string::npos)
    samples.text = line.substr(begin, std::min(line.find_last_not_of(" \t\r") + 1 - begin, kLongestQuote));
}

void SampleBook::flush(profile::Writer& writer) {
  for (const profile::Binary& binary : std::exchange(binaries_, {})) writer.write(binary);
  writer.write(unattributed_.take());
  std::vector<profile::Samples> records;
  std::map<std::string, Source> sources;
  for (auto& [target, samples] : samples_) {
    samples.target = targets_[target];
    if (tried_.contains(target) && quoted_.insert(target).second) quote_source(samples, sources);
    records.push_back(std::move(samples));
  }
  writer.write(records, runtime_);
  samples_.clear();
  runtime_ = {.points = std::move(runtime_.points)};
}

}  // namespace causal::experiments
