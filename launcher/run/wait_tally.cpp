#include "run/wait_tally.h"

#include "run/source_quotes.h"

namespace causal::run {
namespace {

// Real programs wait in far fewer. One that scribbles on the samples could invent any number.
constexpr std::size_t kMostPlaces = 1000;

}  // namespace

void WaitTally::add(const Wait& wait) {
  const std::string_view call = wait.call != nullptr ? std::string_view(wait.call->function) : std::string_view();
  auto known = indices_.find({wait.thread, wait.line, call});
  if (known == indices_.end()) {
    if (places_.size() == kMostPlaces) return;
    known = indices_.try_emplace({wait.thread, wait.line, call}, places_.size()).first;
    profile::Samples line{{.location = wait.line != nullptr ? wait.line->location() : ""}};
    SourceQuotes().add_to(line);
    places_.push_back({wait.thread->function, line.target.location, std::string(call), line.text});
  }
  in_slice_[known->second] += wait.weight;
}

std::vector<std::pair<std::size_t, double>> WaitTally::shares(Duration slice) const {
  std::vector<std::pair<std::size_t, double>> shares;
  shares.reserve(in_slice_.size());
  for (const auto& [place, time] : in_slice_) shares.emplace_back(place, ratio(time, slice));
  return shares;
}

}  // namespace causal::run
