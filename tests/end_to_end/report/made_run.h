// Writes the profile of a made-up run, whose true gains are known.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "profile/writer.h"

namespace causal::testing {

// One thread runs a.c:1 and then a.c:2 for each visit to "op". A slice takes 20 ms.
struct MadeRun {
  double first = 700;  // Microseconds for each visit.
  double second = 300;
  std::vector<profile::Binary> binaries = {{"/bin/app", "aa"}};
  std::vector<std::string> command = {"./app"};
  std::string label;
  std::string host = "box";
  std::optional<int> rank;
  std::string sampler = "perf";
  std::string source_hash = "11";
  std::vector<profile::Note> notes;
  int slices = 60;
  int marked = 0;               // So many of the first slices are throttled, and take five times as long.
  std::chrono::seconds idle{};  // After the last slice.
  std::optional<profile::PointChoice> choice;
  double later_first = 0;  // If set, as many slices follow with this in place of `first`.

  void write(const std::string& path, std::chrono::seconds began) const {
    using namespace std::chrono_literals;
    profile::Writer writer(path, profile::Format::kJsonLines);
    writer.write(profile::Startup{began, command, "/src", host, "", sampler, rank, label});
    for (const profile::Binary& binary : binaries) writer.write(binary);
    for (const profile::Note& note : notes) writer.write(note);
    write_phase(writer, first, 0ms);
    if (later_first > 0) write_phase(writer, later_first, slices * kSlice);
    writer.write({}, {.time = idle, .points = {"op"}});
    if (choice) writer.write(*choice);
  }

 private:
  static constexpr std::chrono::milliseconds kSlice{20};

  static profile::Nanoseconds scaled(profile::Nanoseconds time, double factor) {
    return std::chrono::duration_cast<profile::Nanoseconds>(time * factor);
  }

  void write_phase(profile::Writer& writer, double first_cost, profile::Nanoseconds start) const {
    const double cost = first_cost + second;
    const auto line = [](int index) {
      return profile::Target{.location = index == 0 ? "/src/a.c:1" : "/src/a.c:2", .function = "f"};
    };
    const auto share = [&](int index) { return (index == 0 ? first_cost : second) / cost; };
    for (int i = 0; i < slices; ++i) {
      const int index = i % 3 == 2 ? 1 : 0;
      const double speedup = i % 3 == 0 ? 0 : i % 2 == 0 ? 0.5 : 1;
      const double factor = (1 - speedup * share(index)) * (1 + 0.001 * (i * 7 % 5 - 2)) * (i < marked ? 5 : 1);
      const profile::Nanoseconds span = scaled(std::chrono::microseconds(100), cost * factor);
      const profile::Nanoseconds ran = scaled(kSlice, share(index));
      writer.write(profile::Experiment{line(index),
                                       speedup,
                                       start + i * kSlice,
                                       scaled(kSlice, factor),
                                       static_cast<std::uint64_t>(ran.count() / 100'000),
                                       ran,
                                       0,
                                       0,
                                       {{"op", 100, span}},
                                       {{"wait", 100, 100, span, {{span / 100, 100}}}},
                                       i < marked ? profile::Mark::kThrottled : profile::Mark::kNone});
    }
    const profile::Nanoseconds all = slices * kSlice;
    std::vector<profile::Samples> samples;
    for (const int index : {0, 1}) {
      const profile::Nanoseconds ran = scaled(all, share(index));
      samples.push_back({line(index),
                         static_cast<std::uint64_t>(ran.count() / 100'000),
                         ran,
                         {ran / 3, ran / 3},
                         index == 0 ? "one();" : "two();",
                         source_hash});
    }
    writer.write(samples, {all, {all / 3, all / 3}, all, {}, {"op", "wait"}});
  }
};

}  // namespace causal::testing
