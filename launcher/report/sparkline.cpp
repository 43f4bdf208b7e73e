#include "report/sparkline.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace causal::report {
namespace {

constexpr std::array kBlocks = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};

double interpolated(const analysis::Curve& curve, double speedup) {
  const auto above =
      std::find_if(curve.begin() + 1, curve.end(), [&](const auto& step) { return step.speedup >= speedup; });
  if (above == curve.end()) return curve.back().gain.value;
  const analysis::Step& below = *(above - 1);
  return std::lerp(below.gain.value, above->gain.value, (speedup - below.speedup) / (above->speedup - below.speedup));
}

double gain_within(const analysis::Curve& curve, double from, double to) {
  double sum = 0;
  double experiments = 0;
  for (const analysis::Step& step : curve) {
    if (step.speedup <= from || step.speedup > to) continue;
    sum += step.gain.value * static_cast<double>(step.experiments);
    experiments += static_cast<double>(step.experiments);
  }
  return experiments > 0 ? sum / experiments : interpolated(curve, to);
}

}  // namespace

std::string sparkline(const analysis::Curve& curve, std::size_t cells, double scale) {
  const auto edge = [&](std::size_t cell) { return static_cast<double>(cell) / static_cast<double>(cells); };
  std::string line;
  for (std::size_t cell = 0; cell < cells && edge(cell) < curve.back().speedup; ++cell) {
    const double share = std::clamp(gain_within(curve, edge(cell), edge(cell + 1)) / scale, 0.0, 1.0);
    line += kBlocks.at(std::lround((scale < 0 ? 1 - share : share) * (kBlocks.size() - 1)));
  }
  return line;
}

}  // namespace causal::report
