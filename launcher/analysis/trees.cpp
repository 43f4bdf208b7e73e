#include "analysis/trees.h"

#include <algorithm>
#include <queue>
#include <set>
#include <tuple>

namespace causal::analysis {
namespace {

using profile::Frame;
using profile::NodeId;

constexpr double kOneWay = 0.95;  // A frame with this share of its parent's time stands in its parent's row.
constexpr std::size_t kMostCallRows = 24;
constexpr double kLeastCallShare = 0.02;
constexpr std::size_t kMostCallerRows = 5;
constexpr double kLeastCallerShare = 0.1;
constexpr std::size_t kMostCallersFollowed = 12;

// Frames of several runs, merged by their place. Branch 0 is the root.
class Branches {
 public:
  std::size_t child(std::size_t parent, const Frame& frame) {
    const auto [entry, is_new] = children_.try_emplace({parent, frame.line, frame.function, frame.file}, all_.size());
    if (!is_new) return entry->second;
    all_[parent].children.push_back(all_.size());
    all_.push_back({&frame});
    return entry->second;
  }

  void add(std::size_t branch, profile::Nanoseconds time) { all_[branch].time += as_double(time); }

  // The rows with the most time. A row's parent has more, so it is always among them.
  Tree outline(std::size_t most_rows, double least_share) const {
    std::set<std::size_t> shown;
    std::priority_queue<std::pair<double, std::size_t>> next;
    const auto offer_children = [&](std::size_t branch) {
      for (const std::size_t child : all_[branch].children) {
        if (all_[child].time > least_share * all_[0].time) next.emplace(all_[child].time, child);
      }
    };
    for (offer_children(0); !next.empty() && shown.size() < most_rows;) {
      const std::size_t branch = next.top().second;
      next.pop();
      shown.insert(branch);
      offer_children(row_from(branch).back());
    }
    Tree rows;
    add_rows(0, 0, shown, rows);
    return rows;
  }

 private:
  struct Branch {
    const Frame* frame = nullptr;
    double time = 0;
    std::vector<std::size_t> children;
  };

  std::vector<std::size_t> row_from(std::size_t first) const {
    std::vector row{first};
    while (all_[first].frame->is_in_scope()) {
      const std::vector<std::size_t>& children = all_[row.back()].children;
      const auto only =
          std::ranges::find_if(children, [&](auto one) { return all_[one].time >= kOneWay * all_[first].time; });
      if (only == children.end()) break;
      row.push_back(*only);
    }
    return row;
  }

  void add_rows(std::size_t parent, std::size_t depth, const std::set<std::size_t>& shown, Tree& rows) const {
    std::vector<std::size_t> children = all_[parent].children;
    std::erase_if(children, [&](std::size_t child) { return !shown.contains(child); });
    std::ranges::stable_sort(children, std::greater(), [&](std::size_t child) { return all_[child].time; });
    for (const std::size_t child : children) {
      const std::vector<std::size_t> row = row_from(child);
      rows.push_back({depth, all_[child].time / all_[0].time});
      for (const std::size_t branch : row) rows.back().frames.push_back(*all_[branch].frame);
      add_rows(row.back(), depth + 1, shown, rows);
    }
  }

  std::vector<Branch> all_{1};
  std::map<std::tuple<std::size_t, std::uint32_t, std::string_view, std::string_view>, std::size_t> children_;
};

const Finding* finding_of(const Frame& frame, const Report& report) {
  const bool is_thread = frame.role == Frame::Role::kThread;
  if (report.points.empty() || is_thread != (report.by == profile::TargetKind::kThread)) return nullptr;
  const std::string location = is_thread ? frame.function : frame.location();
  const std::vector<RankedTarget>& targets = report.points.front().targets;
  const auto found = std::ranges::find(targets, location, [](const RankedTarget& one) { return one.target.location; });
  return found != targets.end() ? &*found : nullptr;
}

}  // namespace

Tree tree_of_calls(const Runs& runs) {
  Branches branches;
  for (const profile::Run* run : runs) {
    const profile::Stacks& stacks = run->stacks;
    const std::vector<profile::Nanoseconds> totals = stacks.total_times();
    std::vector<std::size_t> branch_of(stacks.nodes.size());
    branches.add(0, totals[profile::kNoCaller]);
    for (NodeId node = 1; node < stacks.nodes.size(); ++node) {
      const Frame& frame = stacks.frame_of(node);
      branch_of[node] = branch_of[stacks.nodes[node].caller];
      if (!frame.is_in_scope() && frame.role != Frame::Role::kThread) continue;
      branch_of[node] = branches.child(branch_of[node], frame);
      branches.add(branch_of[node], totals[node]);
    }
  }
  return branches.outline(kMostCallRows, kLeastCallShare);
}

Tree tree_of_callers(const Runs& runs, const std::string& location) {
  Branches branches;
  for (const profile::Run* run : runs) {
    const profile::Stacks& stacks = run->stacks;
    std::vector<bool> is_line;
    is_line.reserve(stacks.frames.size());
    for (const Frame& frame : stacks.frames) is_line.push_back(frame.is_in_scope() && frame.location() == location);
    std::vector<NodeId> owners(stacks.nodes.size());  // Each stack's innermost frame in scope.
    for (NodeId node = 1; node < stacks.nodes.size(); ++node) {
      const NodeId owner = owners[node] =
          stacks.frame_of(node).is_in_scope() ? node : owners[stacks.nodes[node].caller];
      const profile::Nanoseconds time = stacks.nodes[node].time;
      if (time.count() == 0 || owner == profile::kNoCaller || !is_line[stacks.nodes[owner].frame]) continue;
      std::size_t branch = 0;
      branches.add(branch, time);
      NodeId caller = owners[stacks.nodes[owner].caller];
      for (std::size_t step = 0; caller != profile::kNoCaller && step < kMostCallersFollowed; ++step) {
        branch = branches.child(branch, stacks.frame_of(caller));
        branches.add(branch, time);
        caller = owners[stacks.nodes[caller].caller];
      }
    }
  }
  Tree rows = branches.outline(kMostCallerRows, kLeastCallerShare);
  return rows.size() > 1 || (rows.size() == 1 && rows.front().share < kOneWay) ? rows : Tree{};
}

void attach_gains(Tree& tree, const std::vector<const Report*>& reports) {
  // With these shares of a target's time, a row is the only way to it, or else the main way.
  constexpr double kOneContext = 0.9;
  constexpr double kMainContext = 2.0 / 3;
  for (TreeRow& row : tree) {
    for (const Report* report : reports) {
      for (const Frame& frame : row.frames) {
        const Finding* finding = finding_of(frame, *report);
        // A line's gain is not its call's, where much runs beneath it.
        if (finding == nullptr || !finding->best_gain.is_known() || !finding->doubt.empty() ||
            finding->sample_share < kOneContext * kOneWay * row.share)
          continue;
        const bool is_shared = row.share < kOneContext * finding->sample_share;
        if (row.share < kMainContext * finding->sample_share) continue;
        if (row.gain && (is_shared || !row.is_shared)) continue;
        row.gain = finding->best_gain;
        row.is_shared = is_shared;
      }
    }
  }
}

}  // namespace causal::analysis
