// How much of a stretch is usually spent in the target.
//
// A stretch is the CPU time between two calls that may block or wake. Where it is shorter than a few sampling periods,
// one lump per sample is far larger than the slack that it competes with. So the launcher learns from recent samples
// which share of each kind of stretch the target takes, at each age of the stretch, and threads charge by that.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>

#include "delay/time.h"

namespace causal::delay {

// A kind of stretch: a hash of the thread's role and of the call that began it. Never zero.
enum class Site : std::uint64_t {};
enum class SliceId : std::uint32_t {};

constexpr std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
  const std::uint64_t product = (a ^ (a >> 29) ^ std::rotl(b, 17)) * 0x9e3779b97f4a7c15ULL + b;
  return product ^ (product >> 32);
}

constexpr Site site_of(std::uint64_t a, std::uint64_t b) { return Site{mix(a, b) | 1}; }

// Ages double from one band to the next; the last band has no end. The first is ten times as wide as the delay
// with which a sample arrives, which blurs its age.
inline constexpr int kBands = 10;
inline constexpr int kFirstBandBits = 16;

constexpr int band_of(Duration age) {
  const auto units = static_cast<std::uint64_t>(age.count()) >> kFirstBandBits;
  return std::min(static_cast<int>(std::bit_width(units)), kBands - 1);
}

constexpr Duration end_of_band(int band) {
  return band == kBands - 1 ? Duration::max() : Duration(std::int64_t{1} << (kFirstBandBits + band));
}

// A bit for each.
using Bands = std::uint32_t;

constexpr Bands bands_up_to(int last) { return (Bands{2} << last) - 1; }
constexpr bool holds(Bands bands, int band) { return (bands >> band & 1) != 0; }

// Written by the launcher between slices.
struct alignas(64) Rate {
  Relaxed<Site> site;
  Relaxed<Bands> known_bands;  // Those that have had enough samples. Others are charged by sample.
  Relaxed<Duration> lateness;  // Of samples, beyond what the runtime measures. Ages are counted without it.
  Relaxed<SliceId> slice;      // The shares are for this slice's target; in any other they are all zero.
  Relaxed<bool> leads;         // It has a target of the largest speedup. There is one forecast, so only these make it.
  Relaxed<Bands> full_bands;   // Those in which the target has had every one of many samples.
  Relaxed<float> shares[kBands];

  bool knows(Duration age) const { return holds(known_bands.get(), band_of(age)); }

  // The target's part of the time from age `from` to age `to`, in these bands.
  Duration target_time(SliceId current, Duration from, Duration to, Bands bands = ~Bands{}) const {
    Duration total{};
    if (slice.get() != current) return total;
    for (int band = band_of(from); from < to; ++band) {
      const Duration end = std::min(to, end_of_band(band));
      if (holds(bands, band)) total += scaled(end - from, shares[band].get());
      from = end;
    }
    return total;
  }
};

// Each site has two places that it may take. One that finds both taken evicts, and the evicted is learned again.
struct RateTable {
  static constexpr std::size_t kSize = 4096;
  Rate rates[kSize];

  static std::size_t first_place(Site site) { return (static_cast<std::uint64_t>(site) >> 8) % kSize; }

  const Rate* find(Site site) const {
    const std::size_t place = first_place(site);
    if (rates[place].site.get() == site) return &rates[place];
    return rates[place ^ 1].site.get() == site ? &rates[place ^ 1] : nullptr;
  }
};

}  // namespace causal::delay
