// Replays a recording's differences into whole heaps, and answers the reports' questions about them.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/heap/figures.h"
#include "tools/heap/growth.h"
#include "tools/heap/recording.h"
#include "tools/heap/sites.h"

namespace causal::heap {

// One process's heap at one snapshot.
struct Heap {
  std::map<Stack, Sums> stacks;
  std::map<SiteId, Sums> sites;
  Sums total;
};

// A snapshot that reports show. Peaks that a later one passed are not among them.
struct Moment {
  std::size_t index;  // In order of time, over all processes.
  std::size_t process;
  const Snapshot* snapshot;
};

struct SiteFigures {
  const Site* site;
  Figures figures;
};

struct GrowingSite {
  const Site* site;
  Growth growth;
};

struct SiteChange {
  const Site* site;
  std::int64_t live_bytes;
  std::int64_t live_blocks;
  std::int64_t allocated_bytes;
  std::int64_t allocated_blocks;
};

struct Difference {
  Moment from;
  Moment to;
  std::vector<SiteChange> sites;  // The largest change in live bytes first, either way.
};

class Analysis {
 public:
  explicit Analysis(Recording recording);
  Analysis(const Analysis&) = delete;
  Analysis& operator=(const Analysis&) = delete;

  const Recording& recording() const { return recording_; }
  const Sites& sites() const { return sites_; }
  const std::vector<Moment>& moments() const { return moments_; }
  const Frame& frame_of(Stack stack) const { return recording_.frames[recording_.nodes[stack].frame]; }
  Figures figures(const Sums& sums) const { return {sums, recording_.header.sample_bytes}; }

  // The process's snapshot with the most live bytes, if it has any: its peak, unless the file was cut short.
  const std::optional<Moment>& highest(std::size_t process) const { return highest_[process].moment; }
  std::int64_t peak_bytes(std::size_t process) const { return highest_[process].bytes; }

  // The one with the highest peak, among those with this id if one is given. Throws Error if there is none such.
  std::size_t main_process(std::optional<std::int64_t> pid = std::nullopt) const;

  // By name or index. It prefers `process`, and then the latest. Throws Error, naming those that there are.
  Moment find(const std::string& name, std::size_t process) const;

  // In the file's order.
  void replay(std::size_t process, const std::function<void(const Moment&, const Heap&)>& visit) const;
  Heap heap_at(const Moment& moment) const;

  // The most live bytes first.
  std::vector<SiteFigures> sites_of(const Heap& heap) const;
  static bool shows_growth(const Snapshot& snapshot);
  std::vector<GrowingSite> growing_sites(std::size_t process) const;
  Difference difference(const Moment& from, const Moment& to) const;

 private:
  struct Highest {
    std::optional<Moment> moment;
    std::int64_t bytes = 0;
  };

  Recording recording_;
  Sites sites_;
  std::vector<Moment> moments_;
  std::map<const Snapshot*, std::size_t> indices_;
  std::vector<Highest> highest_;
};

}  // namespace causal::heap
