// Puts reports, and the source that they name, into the viewer.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "report/page/source_finder.h"

namespace causal::page {

struct Content {
  std::string title;
  std::vector<std::string> reports;     // As `causal report --json` prints them. The page opens on the first.
  std::optional<SourceFinder> sources;  // Without it, no source is quoted.
  std::string baseline_title;
  bool trusts_sources = false;   // Whether a file of which the run kept no hash is quoted.
  bool has_run_details = false;  // Whether arguments, hosts and folders stay in.
};

struct Page {
  std::string html;
  std::vector<std::string> hosts;   // Those that the page numbers, in order.
  std::vector<std::string> quoted;  // The source files that were read for it.
  // Source files that are not quoted, as the reports name them.
  std::vector<std::string> changed;
  std::vector<std::string> unchecked;  // The run kept no hash of them.
  std::vector<std::string> left_out;   // Missing, or outside the allowed folders.
};

// Throws Error if `viewer` is not the bundled page.
Page make_page(const std::filesystem::path& viewer, const Content& content);

}  // namespace causal::page
