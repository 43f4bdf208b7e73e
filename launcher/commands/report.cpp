#include "report/report.h"

#include <fmt/format.h>

#include <memory>

#include "base/error.h"
#include "base/terminal/terminal.h"
#include "commands/commands.h"
#include "profile/target.h"
#include "report/options.h"
#include "tools/heap/report.h"

namespace causal::commands {
namespace {

struct ReportFlags {
  report::Request request;
  heap::ReportRequest heap;
  cli::Words files;
  std::string by;
  std::optional<std::int64_t> top;
  std::string format;
  bool json = false;
  bool needs_result = false;
};

std::string spelled(analysis::Report result, const ReportFlags& options) {
  if (options.json) {
    for (analysis::PointReport& point : result.points) {
      const auto top = static_cast<std::size_t>(options.top.value_or(0));
      if (top > 0 && point.targets.size() > top) point.targets.resize(top);
    }
    return report::to_json(result) + '\n';
  }
  report::TextStyle style{terminal::uses_colour(stdout), terminal::terminal_width(stdout)};
  if (options.format == "markdown") style = {.markdown = true};
  if (options.top) style.most_rows = *options.top;
  return options.format == "editor" ? report::to_editor_rows(result, style.most_rows) : report::to_text(result, style);
}

int report_profiles(const ReportFlags& options) {
  report::Request request = options.request;
  request.by = profile::target_kind_named(options.by);
  const analysis::Report result = report::build(request);
  terminal::print_output(spelled(result, options));
  if (options.format == "editor" && !report::has_result(result))
    terminal::print_note("no target has a verdict; `causal report` says why");
  if (options.needs_result) report::require_result(result);
  return 0;
}

int execute(ReportFlags& options) {
  if (options.top.value_or(0) < 0) throw Error("--top is negative", "Give a count, or 0 for all.", exit_status::kUsage);
  if (options.json && !options.format.empty())
    throw Error("--json and --format are both given", "Choose one.", exit_status::kUsage);
  cli::Words& inputs = options.request.inputs;
  inputs.insert(inputs.end(), options.files.begin(), options.files.end());
  if (inputs.empty()) inputs = {report::default_input()};
  if (!options.heap.applies_to(inputs)) return report_profiles(options);
  const report::Request& request = options.request;
  if (!options.format.empty() || options.needs_result || !request.builds.empty() || !request.window.is_whole_run()) {
    throw Error("--format, --fail-if-no-result, --build, --from and --to do not apply to a heap file",
                "Leave them out.", exit_status::kUsage);
  }
  options.heap.most_rows = options.top;
  terminal::print_output(heap::report(inputs.front(), options.heap, request.exports, options.json));
  heap::enforce_limits(inputs.front(), options.heap);
  return 0;
}

}  // namespace

cli::Command report() {
  const auto options = std::make_shared<ReportFlags>();
  report::Request& request = options->request;
  cli::Command command{
      .name = "report",
      .summary = "Rank what is worth making faster, from one or more profiles",
      .usage = "[OPTIONS] [FILE...]",
      .options =
          {
              {"files", "FILE", "Profiles to read, as with -i.", &options->files},
              {"-i,--input", "FILE",
               "A profile to read, or - for standard input; the latest builds of several are pooled (default: "
               "profile.jsonl).",
               &request.inputs},
              {"--json", "", "Print the report as JSON.", &options->json},
              {"--format",
               "FORMAT",
               "Print text, Markdown, or FILE:LINE: rows for an editor (default: text).",
               &options->format,
               {"text", "markdown", "editor"}},
              {"--fail-if-no-result", "", "Exit with status 3 if no target has a verdict.", &options->needs_result},
              {"--by",
               "KIND",
               "Show the experiments on this kind of target; calls come with a tree (default: line, or the kind there "
               "is).",
               &options->by,
               {profile::kKindNames.begin(), profile::kKindNames.end()}},
              {"--baseline", "FILE",
               "What to compare with: a profile from before a change, or a build in this one, such as previous.",
               &request.baselines},
              {"--split-hosts", "", "Report on each host apart.", &request.split_hosts},
              {"--top", "N", "Show the best N targets of each point, or 0 for all (default: 10, and all in JSON).",
               &options->top},
              {"--point", "NAME", "Show only this progress point; may be repeated.", &request.points},
              {"--pprof", "FILE", "Export the stacks for pprof: their time, or a heap snapshot (default: the peak).",
               &request.exports.pprof},
              {"--folded", "FILE", "Export folded stacks: their microseconds, or a heap snapshot's live bytes.",
               &request.exports.folded},
          },
      .examples = {"causal report", "causal report --by call", "causal report --json -i profile.jsonl",
                   "causal report --baseline previous", "causal report -i new.jsonl --baseline old.jsonl",
                   "causal report --split-hosts profile-*.jsonl"},
      .execute = [options](const cli::Words&) { return execute(*options); },
  };
  for (const cli::Option& option : report::selection_options(request)) command.options.push_back(option);
  options->heap.add_options(command.options);
  return command;
}

}  // namespace causal::commands
