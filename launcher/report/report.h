// From profile files to a report, and from a report to what is printed.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "analysis/report.h"
#include "base/exports/request.h"
#include "profile/window.h"

namespace causal::report {

struct Request {
  std::vector<std::string> inputs;
  // What to compare with: profiles from before a change or, where there is no such file, builds in `inputs`.
  std::vector<std::string> baselines;
  std::optional<profile::TargetKind> by;  // Lines by default, or else the first kind that has experiments.
  bool split_hosts = false;
  std::vector<std::string> only_runs;  // From Writer::run_ids(). Empty for every run in `inputs`.
  std::vector<std::string> points;     // Names of progress points. Empty for all.
  std::vector<std::string> builds;     // Numbers, labels, "latest", "previous" or "all". Empty for the latest.
  profile::Window window;
  exports::Request exports;  // Of the stacks that are shown.
};

// profile.jsonl, or Coz's older profile.coz if only that is here.
std::string default_input();

// Reads, analyses and compares. Throws Error if a file is missing or no profile, or a point or build is not in it.
analysis::Report build(const Request& request);

// Reads once, and gives a report for each kind that has experiments, or at least one. The first is what `build` gives,
// but each has only one target for a chain.
std::vector<analysis::Report> build_all_kinds(const Request& request);

analysis::Report one_target_for_a_chain(analysis::Report report);

// Whether any target has a verdict. One that was withheld is none.
bool has_result(const analysis::Report& report);

// Throws Error, with the status of a tripped gate, unless it has a result.
void require_result(const analysis::Report& report);

// One line, with no newline.
std::string to_json(const analysis::Report& report);

struct TextStyle {
  bool colour = false;
  int width = 0;               // 0 for 100 columns.
  std::size_t most_rows = 10;  // For each point. 0 for all.
  bool notes = true;           // False where the notes have been shown already.
  bool markdown = false;
};

std::string to_text(const analysis::Report& report, const TextStyle& style);

// A row of "FILE:LINE: message" for each of a point's best `most_rows` targets that have a verdict, or all for 0.
std::string to_editor_rows(const analysis::Report& report, std::size_t most_rows);

}  // namespace causal::report
