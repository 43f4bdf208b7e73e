#include "report/report.h"

#include <fmt/core.h>

#include <memory>

#include "cli/error.h"
#include "cli/terminal.h"
#include "commands/commands.h"
#include "heap/report.h"
#include "profile/target.h"

namespace causal::commands {
namespace {

struct Options {
  report::Request request;
  heap::ReportRequest heap;
  cli::Words files;
  std::string by;
  std::optional<std::int64_t> top;
  bool json = false;
};

int report_profiles(const Options& options) {
  report::Request request = options.request;
  request.by = profile::target_kind_named(options.by);
  analysis::Report result = report::build(request);
  if (options.json) {
    for (analysis::PointReport& point : result.points) {
      const auto top = static_cast<std::size_t>(options.top.value_or(0));
      if (top > 0 && point.targets.size() > top) point.targets.resize(top);
    }
    cli::print_output(report::to_json(result) + '\n');
    return 0;
  }
  report::TextStyle style{cli::uses_colour(stdout), cli::terminal_width(stdout)};
  if (options.top) style.most_rows = *options.top;
  cli::print_output(report::to_text(result, style));
  return 0;
}

int execute(Options& options) {
  if (options.top.value_or(0) < 0) throw Error("--top is negative", "Give a count, or 0 for all.", exit_status::kUsage);
  cli::Words& inputs = options.request.inputs;
  inputs.insert(inputs.end(), options.files.begin(), options.files.end());
  if (inputs.empty()) inputs = {report::default_input()};
  if (!options.heap.applies_to(inputs)) return report_profiles(options);
  cli::print_output(heap::report(inputs.front(), options.heap, options.json));
  return 0;
}

}  // namespace

cli::Command report() {
  const auto options = std::make_shared<Options>();
  report::Request& request = options->request;
  cli::Command command{
      .name = "report",
      .summary = "Rank what is worth making faster, from one or more profiles",
      .usage = "[OPTIONS] [FILE...]",
      .options =
          {
              {"files", "FILE", "Profiles to read, as with -i.", &options->files},
              {"-i,--input", "FILE",
               "A profile to read, or - for standard input; several are pooled (default: profile.jsonl).",
               &request.inputs},
              {"--json", "", "Print the report as JSON.", &options->json},
              {"--by",
               "KIND",
               "Show the experiments on lines, functions, files or classes of wait (default: line, or the kind there "
               "is).",
               &options->by,
               {"line", "function", "file", "wait"}},
              {"--baseline", "FILE", "A profile from before a change, to compare with; several are pooled.",
               &request.baselines},
              {"--split-hosts", "", "Report on each host apart.", &request.split_hosts},
              {"--top", "N", "Show the best N targets of each point, or 0 for all (default: 10, and all in JSON).",
               &options->top},
              {"--point", "NAME", "Show only this progress point; may be repeated.", &request.points},
          },
      .examples = {"causal report", "causal report --json -i profile.jsonl",
                   "causal report -i new.jsonl --baseline old.jsonl", "causal report --split-hosts profile-*.jsonl"},
      .execute = [options](const cli::Words&) { return execute(*options); },
  };
  options->heap.add_options(command.options);
  return command;
}

}  // namespace causal::commands
