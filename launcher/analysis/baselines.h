// What a slice would have cost with no speedup, and how well that is known.
#pragma once

#include <array>
#include <cstddef>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "analysis/series.h"

namespace causal::analysis {

// A weighted mean of the baselines before a slice and of those after it.
struct Reference {
  struct Side {
    std::size_t begin = 0;
    std::size_t end = 0;
    double weight = 0;  // Of each baseline. Over both sides they sum to 1.
  };
  std::array<Side, 2> sides;
  double cost = 0;
  double pace = 0;           // Elapsed time for each unit of work.
  double noise = 0;          // The relative variance of one baseline.
  double stalled_share = 0;  // Of all the baselines' time, which was left out.
  bool at_a_step = false;    // The baselines on either side disagree too much to stand for what lies between.

  // The variance of `cost`, in units of one baseline's.
  double dilution() const;
};

struct ScaledReference {
  const Reference* reference;
  double scale;
};

// The variance of the sum of these references' relative errors, each times its scale. They may share baselines.
double variance_of_sum(std::span<const ScaledReference> references);

class Baselines {
 public:
  enum class Stalls { kKept, kDropped };
  enum class Grouping { kByStream, kByTarget };

  // `series` must outlive this.
  Baselines(const Series& series, Stalls stalls, Grouping grouping);

  // The nearest baselines on each side, interpolated; and further ones too, if the baselines predict each other as
  // well that way, since few noisy ones would bias a ratio. All of the point's, if the slice's stream has none.
  std::optional<Reference> reference_for(const Observation& observation) const;

  // At most two baselines that stand for this slice.
  std::vector<const Observation*> neighbours_of(const Observation& observation) const;

  // How badly the other baselines predict this one, from 0 to 1. Missing if it was dropped, or has no others.
  std::optional<double> misfit(const Observation& baseline) const;

  std::optional<double> mean_cost() const;
  double degrees() const { return degrees_; }          // Of freedom, in the estimate of the noise.
  double stall_limit() const { return stall_limit_; }  // A slice slower than its like by this share has stalled.
  double stalled_share() const { return stalled_share_; }

 private:
  struct Stream {
    std::size_t begin = 0;
    std::size_t end = 0;
    double noise = 0;
  };
  struct Sums {
    double work = 0;
    double time = 0;
    double elapsed = 0;
    double when = 0;
  };

  std::size_t stream_of(const Observation& observation) const;
  bool precedes(const Observation* a, const Observation* b) const;
  void index();
  void drop_stalls();
  void choose_window();
  void measure_noise();
  Sums mean_of(std::size_t begin, std::size_t end) const;
  std::size_t first_after(const Stream& stream, double when) const;
  std::optional<Reference> blend(const Stream& stream, std::size_t before, std::size_t after, double when) const;
  std::optional<Reference> from_the_others(std::size_t baseline) const;

  Grouping grouping_;
  std::vector<const Observation*> baselines_;  // By stream, then by time.
  std::vector<Sums> running_;                  // Of the baselines before each index.
  std::map<std::size_t, Stream> streams_;
  Stream pool_;
  double epoch_ = 0;
  std::size_t window_ = 1;  // Baselines on each side.
  double degrees_ = 0;
  double stall_limit_ = std::numeric_limits<double>::infinity();
  double stalled_share_ = 0;
};

}  // namespace causal::analysis
