// What `causal report` and `causal plot` do with a heap file.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/cli/command.h"
#include "base/exports/request.h"
#include "symbols/scope.h"
#include "tools/heap/limits.h"
#include "tools/heap/reader.h"

namespace causal::heap {

struct ReportRequest {
  std::optional<std::int64_t> pid;
  std::optional<std::string> at;
  cli::Words diff;
  symbols::Scope scope;
  Limits limits;
  std::optional<std::size_t> most_rows;  // Of each table of the overview. 0 for all.

  // Each adds the options that fill a part of this in.
  void add_scope_options(std::vector<cli::Option>& options);
  void add_options(std::vector<cli::Option>& options);

  // Whether the inputs are a heap file. Throws Error if they are mixed, or are not one although an option needs it.
  bool applies_to(const cli::Words& inputs) const;
};

// Writes the exports that were asked for, and returns what to print. These throw Error.
std::string report(const std::string& path, const ReportRequest& request, const exports::Request& exports,
                   bool as_json);
void enforce_limits(const std::string& path, const ReportRequest& request);

}  // namespace causal::heap
