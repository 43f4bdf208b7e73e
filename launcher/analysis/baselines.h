// What a slice would have cost with no speedup, and how well that is known.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "analysis/series.h"

namespace causal::analysis {

// The mean of the baselines around a slice.
struct Reference {
  std::size_t begin = 0;  // Their places among the point's baselines.
  std::size_t end = 0;
  double count = 0;
  double cost = 0;
  double pace = 0;   // Elapsed time for each unit of work.
  double noise = 0;  // The relative variance of one baseline.

  // The variance of `cost`, in units of one baseline's.
  double dilution() const { return 1 / count; }
};

struct ScaledReference {
  const Reference* reference;
  double scale;
};

// The variance of the sum of these references' relative errors, each times its scale. They may share baselines.
double variance_of_sum(std::span<const ScaledReference> references);

class Baselines {
 public:
  // `series` must outlive this.
  explicit Baselines(const Series& series);

  // The nearest baseline on each side; and further ones too, if the baselines predict each other as well that way,
  // since few noisy ones would bias a ratio. All of the point's, if the slice's stream has none.
  std::optional<Reference> reference_for(const Observation& observation) const;

  // At most two baselines that stand for this slice.
  std::vector<const Observation*> neighbours_of(const Observation& observation) const;

  std::optional<double> mean_cost() const;
  double degrees() const { return degrees_; }  // Of freedom, in the estimate of the noise.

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
  };

  void choose_window();
  void measure_noise();
  std::size_t first_after(const Stream& stream, double when) const;
  std::optional<Reference> blend(const Stream& stream, std::size_t before, std::size_t after, std::size_t window) const;
  std::optional<Reference> from_the_others(std::size_t baseline) const;

  std::vector<const Observation*> baselines_;  // By stream, then by time.
  std::vector<Sums> running_;                  // Of the baselines before each index.
  std::map<std::size_t, Stream> streams_;
  Stream pool_;
  std::size_t window_ = 1;  // Baselines on each side.
  double degrees_ = 0;
};

}  // namespace causal::analysis
