#include <fmt/format.h>

#include <algorithm>

#include "base/json/pieces.h"
#include "tools/heap/renderings.h"

namespace causal::heap {
namespace {

using Kind = Snapshot::Kind;

// Every snapshot is written whole, so a long run of a large program is thinned to keep near this many rows.
constexpr std::size_t kRowBudget = 300'000;

// The user asked for each named snapshot, so their stacks have a budget of their own.
constexpr std::size_t kNamedRowBudget = 1'500'000;

std::string place_fields(const std::string& location, const std::string& function) {
  return fmt::format(R"("location":{},"function":{})", json_string(location), json_string(function));
}

std::string site_fields(const Site& site, const Sites& sites) {
  return fmt::format(R"("id":{},{},"library":{})", &site - sites.all().data(),
                     place_fields(site.location, site.function),
                     site.library.empty() ? "null" : json_string(site.library));
}

std::string frame_json(const Frame& frame, const Recording& recording) {
  const auto hash = recording.source_hashes.find(frame.file);
  const auto known = [](std::uint32_t number) { return number != 0 ? std::to_string(number) : "null"; };
  return fmt::format(R"({{{},"file":{},"file_hash":{},"line":{},"column":{},"binary":{},"inlined":{},"user":{}}})",
                     place_fields(location_of(frame), frame.function),
                     frame.file.empty() ? "null" : json_string(frame.file),
                     hash != recording.source_hashes.end() ? json_string(hash->second) : "null", known(frame.line),
                     known(frame.column), json_string(frame.binary), frame.inlined, frame.user);
}

std::string allocator_json(const std::optional<AllocatorTotals>& totals) {
  if (!totals) return "null";
  return fmt::format(R"({{"elapsed":{},"in_use_bytes":{},"held_bytes":{},"attributed":{:.4f}}})",
                     totals->elapsed.count(), totals->in_use, totals->held, totals->attributed_share());
}

std::string difference_json(const Difference& difference, const Sites& sites) {
  const auto row = [&](const SiteChange& change) {
    return fmt::format(R"({{{},"live_bytes":{},"live_blocks":{},"allocated_bytes":{},"allocated_blocks":{}}})",
                       site_fields(*change.site, sites), change.live_bytes, change.live_blocks, change.allocated_bytes,
                       change.allocated_blocks);
  };
  return fmt::format(R"(,"difference":{{"from":{},"to":{},"sites":{}}})", difference.from.index, difference.to.index,
                     json_array(difference.sites, row));
}

class JsonReport {
 public:
  explicit JsonReport(const Analysis& analysis) : analysis_(analysis), recording_(analysis.recording()) {
    std::size_t site_rows = 0;
    std::size_t stack_rows = 0;
    std::size_t named_rows = 0;
    for_each_moment([&](const Moment& moment, const Heap& heap) {
      if (moment.snapshot->kind == Kind::kInterval) site_rows += heap.sites.size();
      (moment.snapshot->kind == Kind::kNamed ? named_rows : stack_rows) += heap.stacks.size();
    });
    interval_stride_ = site_rows / kRowBudget + 1;
    stacks_stride_ = stack_rows / interval_stride_ / kRowBudget + 1;
    named_stride_ = named_rows / kNamedRowBudget + 1;
    for (const Site& site : analysis.sites().all()) site_fields_.push_back(site_fields(site, analysis.sites()));
  }

  std::string text(std::size_t main_process, const std::string& extra_fields) const {
    std::vector<std::string> notes = recording_.notes;
    if (interval_stride_ > 1) {
      notes.push_back(fmt::format(
          "One interval snapshot in {} is given, to keep the report small. `causal report --at NUMBER` shows any.",
          interval_stride_));
    }
    Stack stack = 0;
    const auto node_json = [&](Node node) {
      const std::int64_t caller = node.caller == kNoStack ? -1 : std::int64_t{node.caller};
      return fmt::format("[{},{},{}]", caller, node.frame, analysis_.sites().node_of(stack++));
    };
    std::size_t process = 0;
    return fmt::format(
        R"({{"format":"causal-heap-report","version":1,"command":{},"sample_bytes":{},"main_process":{},)"
        R"("processes":{},"frames":{},"tree":{},"site_ids":{},"snapshots":{}{},"notes":{}}})"
        "\n",
        json_array(recording_.header.command, json_string), recording_.header.sample_bytes, main_process,
        json_array(recording_.processes, [&](const Process&) { return process_json(process++); }),
        json_array(recording_.frames, [&](const Frame& frame) { return frame_json(frame, recording_); }),
        json_array(recording_.nodes, node_json),
        json_array(analysis_.sites().ids(), [](SiteId id) { return std::to_string(id); }), snapshots_json(),
        extra_fields, json_array(notes, json_string));
  }

 private:
  void for_each_moment(const std::function<void(const Moment&, const Heap&)>& visit) const {
    for (std::size_t process = 0; process < recording_.processes.size(); ++process) analysis_.replay(process, visit);
  }

  std::string process_json(std::size_t index) const {
    const Process& process = recording_.processes[index];
    const auto row = [&](const GrowingSite& growing) {
      return fmt::format(R"({{{},"bytes":{},"bytes_per_second":{:.1f}}})",
                         site_fields(*growing.site, analysis_.sites()), growing.growth.bytes,
                         growing.growth.bytes_per_second);
    };
    return fmt::format(R"({{"pid":{},"parent":{},"program":{},"allocator":{},"peak_bytes":{},"growing":{}}})",
                       process.pid, process.parent, json_string(process.program), json_string(process.allocator),
                       analysis_.peak_bytes(index), json_array(analysis_.growing_sites(index), row));
  }

  std::string figure_fields(const Figures& figures) const {
    std::string fields = fmt::format(
        R"("live_bytes":{},"live_blocks":{},"live_usable_bytes":{},"allocated_bytes":{},"allocated_blocks":{})",
        figures.live.value, figures.live_blocks, figures.live_usable, figures.allocated.value,
        figures.allocated_blocks);
    if (recording_.header.sample_bytes == 0) return fields;
    return fields +
           fmt::format(
               R"(,"live_bytes_low":{},"live_bytes_high":{},"allocated_bytes_low":{},"allocated_bytes_high":{})",
               figures.live.low, figures.live.high, figures.allocated.low, figures.allocated.high);
  }

  std::string snapshot_json(const Moment& moment, const Heap& heap, bool with_stacks) const {
    const auto site_row = [&](const SiteFigures& row) {
      return fmt::format("{{{},{}}}", site_fields_[row.site - analysis_.sites().all().data()],
                         figure_fields(row.figures));
    };
    const auto stack_row = [&](const auto& entry) {
      const Figures figures = analysis_.figures(entry.second);
      return fmt::format("[{},{},{},{},{}]", entry.first, figures.live.value, figures.live_blocks,
                         figures.allocated.value, figures.allocated_blocks);
    };
    const Snapshot& snapshot = *moment.snapshot;
    return fmt::format(
        "\n"
        R"({{"name":{},"kind":"{}","index":{},"process":{},"pid":{},"time":{},"elapsed":{},{},)"
        R"("resident_bytes":{},"profiler_bytes":{},"allocator":{},"sites":{},"stacks":{}}})",
        json_string(snapshot.name()), snapshot.kind_name(), moment.index, moment.process,
        recording_.processes[moment.process].pid, snapshot.time().count(), snapshot.elapsed.count(),
        figure_fields(analysis_.figures(heap.total)), json_number(snapshot.resident), snapshot.profiler_bytes,
        allocator_json(snapshot.allocator), json_array(analysis_.sites_of(heap), site_row),
        with_stacks ? json_array(heap.stacks, stack_row) : "null");
  }

  std::string snapshots_json() const {
    std::map<std::size_t, std::string> in_order;
    std::size_t intervals = 0, shown_intervals = 0, named = 0;
    for_each_moment([&](const Moment& moment, const Heap& heap) {
      const Kind kind = moment.snapshot->kind;
      if (kind == Kind::kInterval && intervals++ % interval_stride_ != 0) return;
      const bool with_stacks = kind == Kind::kInterval ? shown_intervals++ % stacks_stride_ == 0
                                                       : kind != Kind::kNamed || named++ % named_stride_ == 0;
      in_order[moment.index] = snapshot_json(moment, heap, with_stacks);
    });
    return json_array(in_order, [](const auto& entry) -> const std::string& { return entry.second; });
  }

  const Analysis& analysis_;
  const Recording& recording_;
  std::vector<std::string> site_fields_;
  std::size_t interval_stride_ = 1;
  std::size_t stacks_stride_ = 1;
  std::size_t named_stride_ = 1;
};

}  // namespace

std::string to_json(const Analysis& analysis, std::size_t main_process, const std::optional<Difference>& difference) {
  return JsonReport(analysis).text(main_process, difference ? difference_json(*difference, analysis.sites()) : "");
}

}  // namespace causal::heap
