#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "base/terminal/amounts.h"
#include "base/terminal/table.h"
#include "base/terminal/terminal.h"
#include "symbols/scope.h"
#include "tools/heap/renderings.h"

namespace causal::heap {
namespace {

using terminal::printable;

constexpr std::size_t kRows = 10;
constexpr std::size_t kRowsOfOverview = 4;
constexpr std::size_t kCallersOfOverview = 4;
constexpr std::size_t kRowsWhenAlone = 30;

std::string seconds_text(Nanoseconds time) {
  return fmt::format("{:.3f} s", std::chrono::duration<double>(time).count());
}

std::string share_text(std::int64_t part, std::int64_t whole) {
  return fmt::format("{:.1f}%", whole > 0 ? 100 * static_cast<double>(part) / static_cast<double>(whole) : 0);
}

std::string estimate_text(Bytes bytes) {
  if (bytes.low == bytes.high) return terminal::bytes_text(bytes.value);
  return fmt::format("{} ({} to {})", terminal::bytes_text(bytes.value), terminal::bytes_text(bytes.low),
                     terminal::bytes_text(bytes.high));
}

std::string change_text(std::int64_t bytes) { return (bytes > 0 ? "+" : "") + terminal::bytes_text(bytes); }

enum class Detail { kBrief, kWhole };

// Its path is from the current folder, if it is beneath that. In brief, a long one keeps only its last folder.
std::string site_text(const Site& site, Detail detail = Detail::kWhole) {
  constexpr std::size_t kLongestBriefPath = 40;
  static const std::string here = symbols::current_folder() + '/';
  std::string text = site.location.substr(site.location.starts_with(here) ? here.size() : 0);
  if (detail == Detail::kBrief && text.size() > kLongestBriefPath && std::ranges::count(text, '/') > 2)
    text = "…" + text.substr(text.rfind('/', text.rfind('/') - 1));
  if (!site.location.starts_with(site.function)) text += "  " + site.function;
  return site.library.empty() ? text : text + ", through " + site.library;
}

std::string frame_text(const Frame& frame) {
  std::string location = location_of(frame);
  if (frame.column != 0) location += fmt::format(":{}", frame.column);
  return site_text({location, frame.function}) + (frame.inlined ? " (inlined)" : "");
}

// Figures are set to the right, and the last column, which is the user's text, to the left.
class Table {
 public:
  Table(std::string title, std::vector<std::string> headings, std::size_t most_rows)
      : title_(std::move(title)), rows_{std::move(headings)}, most_rows_(most_rows) {}

  void add(std::vector<std::string> row) {
    rows_.size() <= most_rows_ ? rows_.push_back(std::move(row)) : void(++left_out_);
  }

  // Empty if there are no rows.
  std::string text() const {
    if (rows_.size() == 1) return "";
    const std::string alignment = std::string(rows_.front().size() - 1, 'r') + 'l';
    const std::string text =
        (title_.empty() ? "" : '\n' + printable(title_) + '\n') + terminal::table(alignment, rows_);
    return left_out_ == 0 ? text : text + fmt::format("  and {} more\n", left_out_);
  }

 private:
  std::string title_;
  std::vector<std::vector<std::string>> rows_;
  std::size_t most_rows_;
  std::size_t left_out_ = 0;
};

// From each site outwards through its callers: the user's own, or all of them where none is the user's.
class CallerTree {
 public:
  CallerTree(const Analysis& analysis, const Heap& heap) : analysis_(analysis) {
    for (const Node node : analysis.recording().nodes) {
      const Frame& frame = analysis.frame_of(node.caller);
      const bool stops_here = node.caller == kNoStack || (frame.user && frame.function != "_start");
      user_callers_.push_back(stops_here ? node.caller : user_callers_[node.caller]);
    }
    Branch roots;
    for (const auto& [stack, sums] : heap.stacks) roots.emplace_back(analysis.sites().node_of(stack), sums);
    total_ = analysis.figures(heap.total).live.value;
    add_level(roots, 0);
  }

  std::string text() const { return table_.text(); }

 private:
  using Branch = std::vector<std::pair<Stack, Sums>>;
  static constexpr std::size_t kDeepest = 12;
  static constexpr std::int64_t kSmallestShareInverse = 50;

  struct Group {
    Sums sums;
    Branch callers;
  };

  void add_level(const Branch& branch, std::size_t depth) {
    std::map<std::uint32_t, Group> by_frame;
    for (const auto& [stack, sums] : branch) {
      if (sums[kLiveBytes] <= 0) continue;
      const Node node = analysis_.recording().nodes[stack];
      Group& group = by_frame[node.frame];
      group.sums += sums;
      const bool is_users = analysis_.frame_of(stack).user || user_callers_[stack] != kNoStack;
      const Stack caller = is_users ? user_callers_[stack] : node.caller;
      if (caller != kNoStack) group.callers.emplace_back(caller, sums);
    }
    std::multimap<std::int64_t, std::uint32_t, std::greater<>> largest_first;
    for (const auto& [frame, group] : by_frame) largest_first.emplace(analysis_.figures(group.sums).live.value, frame);
    for (const auto& [bytes, frame] : largest_first) {
      if (bytes < total_ / kSmallestShareInverse) break;
      const std::string indent = depth == 0 ? "" : std::string(depth * 2 - 2, ' ') + "<- ";
      table_.add({terminal::bytes_text(bytes), share_text(bytes, total_),
                  indent + frame_text(analysis_.recording().frames[frame])});
      if (depth < kDeepest) add_level(by_frame[frame].callers, depth + 1);
    }
  }

  const Analysis& analysis_;
  std::vector<Stack> user_callers_;  // For each stack, the nearest.
  std::int64_t total_ = 0;
  Table table_{"Call tree, of branches that hold 2% or more", {"Live", "Share", "Site <- its callers"}, 60};
};

std::string heading_text(const Analysis& analysis, std::size_t index) {
  const Recording& recording = analysis.recording();
  std::string text = "Heap of";
  for (const std::string& word : recording.header.command) text += ' ' + printable(terminal::shell_quoted(word));
  text += '\n';
  if (index < recording.processes.size()) {
    const Process& process = recording.processes[index];
    text +=
        printable(fmt::format("Process {}: {}, allocator {}", process.pid, process.program, process.allocator)) + '\n';
  }
  if (const std::int64_t period = recording.header.sample_bytes; period != 0) {
    text +=
        fmt::format("Estimated from one sample in every {}; ranges are 95% intervals\n", terminal::bytes_text(period));
  }
  for (const std::string& note : recording.notes) text += fmt::format("\nNote: {}\n", printable(note));
  return text;
}

std::string moment_text(const Moment& moment) {
  return fmt::format("{} (snapshot {}, at {})", moment.snapshot->name(), moment.index,
                     seconds_text(moment.snapshot->time()));
}

std::string holders_text(const Analysis& analysis, const Moment& moment, const Heap& heap, std::size_t most_rows,
                         Detail detail) {
  const Snapshot& snapshot = *moment.snapshot;
  const Figures total = analysis.figures(heap.total);
  std::string text = fmt::format("\n== {} ==\n{} live in {} blocks, {} usable\n", printable(moment_text(moment)),
                                 estimate_text(total.live), total.live_blocks, terminal::bytes_text(total.live_usable));
  if (const auto& totals = snapshot.allocator; totals && detail == Detail::kWhole) {
    text += fmt::format("Allocator, at {}: {} in use, {:.0f}% of it attributed; {} held\n",
                        seconds_text(totals->elapsed), terminal::bytes_text(totals->in_use),
                        100 * totals->attributed_share(), terminal::bytes_text(totals->held));
  }
  if (snapshot.resident && detail == Detail::kWhole) {
    text += fmt::format("Resident: {}, with up to {} of the profiler's tables\n",
                        terminal::bytes_text(*snapshot.resident), terminal::bytes_text(snapshot.profiler_bytes));
  }
  Table table(detail == Detail::kWhole ? "Largest holders" : "", {"Live", "Share", "Blocks", "Site"}, most_rows);
  for (const auto& [site, figures] : analysis.sites_of(heap)) {
    if (figures.live_blocks == 0) continue;
    table.add({estimate_text(figures.live), share_text(figures.live.value, total.live.value),
               std::to_string(figures.live_blocks), site_text(*site, detail)});
  }
  return text + table.text();
}

std::string allocators_text(const Analysis& analysis, const Heap& heap, std::size_t most_rows, Detail detail) {
  const Figures total = analysis.figures(heap.total);
  std::vector<SiteFigures> rows = analysis.sites_of(heap);
  const auto table_by = [&](const std::string& title, const auto& measure) {
    std::stable_sort(rows.begin(), rows.end(), [&](const SiteFigures& a, const SiteFigures& b) {
      return measure(a.figures) > measure(b.figures);
    });
    Table table(title, {"Allocated", "Blocks", "Share", "Site"}, most_rows);
    for (const auto& [site, figures] : rows) {
      table.add({estimate_text(figures.allocated), std::to_string(figures.allocated_blocks),
                 share_text(measure(figures), measure(total)), site_text(*site, detail)});
    }
    return table.text();
  };
  std::string text = fmt::format("\n== Since the start ==\n{} allocated in {} blocks\n", estimate_text(total.allocated),
                                 total.allocated_blocks);
  const auto blocks = [](const Figures& figures) { return figures.allocated_blocks; };
  if (detail == Detail::kBrief) return text + table_by("", blocks);
  text +=
      table_by("Sites that allocate the most bytes", [](const Figures& figures) { return figures.allocated.value; });
  return text + table_by("Sites that allocate most often", blocks);
}

// The user's own callers of the site's stack that holds most.
std::string callers_text(const Analysis& analysis, const Heap& heap, const Site& site) {
  std::pair<std::int64_t, Stack> largest{0, kNoStack};
  for (const auto& [stack, sums] : heap.stacks) {
    if (&analysis.sites().all()[analysis.sites().id_of(stack)] == &site)
      largest = std::max(largest, {sums[kLiveBytes], stack});
  }
  std::vector<std::string> callers;
  const std::vector<Node>& nodes = analysis.recording().nodes;
  for (Stack stack = nodes[analysis.sites().node_of(largest.second)].caller; stack != kNoStack;
       stack = nodes[stack].caller) {
    const Frame& frame = analysis.frame_of(stack);
    const bool is_new = label_of(frame) != (callers.empty() ? site.function : callers.back());
    if (frame.user && frame.function != "_start" && is_new && callers.size() < kCallersOfOverview)
      callers.push_back(label_of(frame));
  }
  return callers.empty()
             ? ""
             : printable(fmt::format("The first is mostly called from {}", fmt::join(callers, " <- "))) + '\n';
}

std::string growth_text(const Analysis& analysis, std::size_t process, std::size_t most_rows) {
  const std::vector<GrowingSite> growing = analysis.growing_sites(process);
  const std::vector<Snapshot>& snapshots = analysis.recording().processes[process].snapshots;
  if (std::ranges::count_if(snapshots, Analysis::shows_growth) < std::ptrdiff_t{kPartsOfGrowth})
    return "\nThe run was too short to show growth.\n";
  if (growing.empty()) return "\nNo site grows steadily.\n";
  Table table("", {"Growth", "Per second", "Site"}, most_rows);
  std::int64_t total = 0;
  for (const auto& [site, growth] : growing) {
    total += std::min(growth.bytes, std::numeric_limits<std::int64_t>::max() - total);
    table.add(
        {change_text(growth.bytes), terminal::bytes_text(growth.bytes_per_second), site_text(*site, Detail::kBrief)});
  }
  Heap fullest;
  std::int64_t most = 0;
  const auto first = static_cast<SiteId>(growing.front().site - analysis.sites().all().data());
  analysis.replay(process, [&](const Moment&, const Heap& heap) {
    if (heap.sites.contains(first) && heap.sites.at(first)[kLiveBytes] > most + most / 4)
      most = (fullest = heap).sites.at(first)[kLiveBytes];
  });
  return fmt::format("\n== Steady growth: {} ==\n", change_text(total)) + table.text() +
         callers_text(analysis, fullest, *growing.front().site);
}

std::string other_processes_text(const Analysis& analysis, std::size_t shown, std::size_t most_rows) {
  const std::vector<Process>& processes = analysis.recording().processes;
  std::vector<std::size_t> order(processes.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase(order, shown);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return analysis.peak_bytes(a) > analysis.peak_bytes(b); });
  Table table("Other processes (show one with --process PID)", {"Peak", "PID", "Parent", "Program"}, most_rows);
  for (const std::size_t index : order) {
    const Process& process = processes[index];
    table.add({terminal::bytes_text(analysis.peak_bytes(index)), std::to_string(process.pid),
               std::to_string(process.parent), process.program});
  }
  return table.text();
}

}  // namespace

std::string overview_text(const Analysis& analysis, std::size_t process, std::optional<std::size_t> most_rows) {
  const std::size_t rows = most_rows == 0U ? SIZE_MAX : most_rows.value_or(kRowsOfOverview);
  std::string text = heading_text(analysis, process);
  if (process >= analysis.recording().processes.size() || !analysis.highest(process))
    return text + "\nThere are no snapshots.\n";

  const Moment highest = *analysis.highest(process);
  Moment last = highest;
  Table named("Named snapshots (show one with --at NAME, or compare two with --diff FROM TO)",
              {"Number", "Time", "Live", "Name"}, rows);
  analysis.replay(process, [&](const Moment& moment, const Heap& heap) {
    const Snapshot& snapshot = *moment.snapshot;
    if (snapshot.kind != Snapshot::Kind::kPeak) last = moment;
    if (snapshot.kind != Snapshot::Kind::kNamed) return;
    named.add({std::to_string(moment.index), seconds_text(snapshot.time()),
               estimate_text(analysis.figures(heap.total).live), snapshot.own_name});
  });
  const Heap at_last = analysis.heap_at(last);
  text += growth_text(analysis, process, rows);
  text += holders_text(analysis, highest, analysis.heap_at(highest), rows, Detail::kBrief);
  if (last.index != highest.index) text += holders_text(analysis, last, at_last, rows, Detail::kBrief);
  return text + allocators_text(analysis, at_last, rows, Detail::kBrief) + named.text() +
         other_processes_text(analysis, process, rows) +
         "\nFor callers and the allocator's totals, add --at peak or --at exit. For more rows, add --top N.\n";
}

std::string snapshot_text(const Analysis& analysis, const Moment& moment) {
  const Heap heap = analysis.heap_at(moment);
  return heading_text(analysis, moment.process) + holders_text(analysis, moment, heap, kRowsWhenAlone, Detail::kWhole) +
         CallerTree(analysis, heap).text() + allocators_text(analysis, heap, kRows, Detail::kWhole);
}

std::string difference_text(const Analysis& analysis, const Difference& difference) {
  const auto live_at = [&](const Moment& moment) { return analysis.figures(analysis.heap_at(moment).total).live; };
  const Bytes before = live_at(difference.from);
  const Bytes after = live_at(difference.to);
  Table table("Largest changes", {"Live", "Blocks", "Allocated", "Site"}, kRowsWhenAlone);
  for (const SiteChange& change : difference.sites) {
    table.add({change_text(change.live_bytes), fmt::format("{:+}", change.live_blocks),
               change_text(change.allocated_bytes), site_text(*change.site)});
  }
  return heading_text(analysis, difference.to.process) +
         fmt::format("\n== From {} to {} ==\nLive: {}, from {} to {}\n", printable(moment_text(difference.from)),
                     printable(moment_text(difference.to)), change_text(after.value - before.value),
                     estimate_text(before), estimate_text(after)) +
         table.text();
}

}  // namespace causal::heap
