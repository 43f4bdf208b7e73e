#include <fmt/format.h>

#include <filesystem>
#include <memory>

#include "base/error.h"
#include "base/files/installation.h"
#include "base/files/output_file.h"
#include "base/terminal/terminal.h"
#include "commands/commands.h"
#include "profile/target.h"
#include "report/options.h"
#include "report/page/browser.h"
#include "report/page/file_kinds.h"
#include "report/page/page.h"
#include "report/page/server.h"
#include "report/report.h"
#include "tools/heap/report.h"

namespace causal::commands {
namespace {

namespace fs = std::filesystem;

struct PlotFlags {
  report::Request request;
  heap::ReportRequest heap;
  cli::Words files;
  std::string by;
  std::string output;
  std::string json_output = "-";
  cli::Words source_maps;
  std::optional<std::int64_t> port;
  bool of_heap = false;
  bool text = false;
  bool verbose = false;
  bool json = false;
  bool no_browser = false;
  bool no_source = false;
  bool trust_sources = false;
  bool run_details = false;
};

[[noreturn]] void misuse(const std::string& cause, const std::string& remedy) {
  throw Error(cause, remedy, exit_status::kUsage);
}

std::string default_input() {
  const std::string profile = report::default_input();
  std::error_code ignored;
  const bool only_heap = !fs::exists(profile, ignored) && fs::exists(heap::kDefaultFile, ignored);
  return only_heap ? std::string(heap::kDefaultFile) : profile;
}

cli::Words files_read(const PlotFlags& options) {
  cli::Words files = options.request.inputs;
  std::error_code ignored;
  for (const std::string& baseline : options.request.baselines) {
    if (baseline == "-" || fs::exists(baseline, ignored)) files.push_back(baseline);  // Or else it names a build.
  }
  return files;
}

// Coz's --json is followed by the file to write.
void settle(PlotFlags& options) {
  cli::Words& inputs = options.request.inputs;
  if (!options.json) {
    inputs.insert(inputs.end(), options.files.begin(), options.files.end());
  } else if (options.files.size() > 1) {
    misuse("--json writes one file", "Put -i before each profile to read.");
  } else if (!options.files.empty()) {
    options.json_output = options.files.front();
  }
  if (inputs.empty()) inputs = {default_input()};
  options.request.by = profile::target_kind_named(options.by);
  options.of_heap = options.heap.applies_to(inputs);
  if (options.of_heap && (options.request.by || options.request.split_hosts || !options.request.baselines.empty())) {
    misuse("--by, --baseline and --split-hosts are not for heap files", "The page compares two snapshots of one run.");
  }

  if (options.port && (*options.port < 0 || *options.port > UINT16_MAX)) {
    misuse(fmt::format("there is no port {}", *options.port), "Give a port up to 65535, or 0 for any free one.");
  }
  if ((options.text || options.json) && !options.output.empty()) {
    misuse("--text and --json make no page for -o to name", "Use --json FILE, or redirect the standard output.");
  }
  if (options.text && options.json && options.json_output == "-") {
    misuse("--text and --json would both go to standard output", "Name a file after --json.");
  }
  // An empty profile cannot be told by its content.
  std::error_code ignored;
  for (const std::string& file : files_read(options)) {
    if (fs::equivalent(file, options.json ? options.json_output : options.output, ignored)) {
      throw Error(fmt::format("{} is a profile being read, so it was left as it is", file), "Name another output.");
    }
  }
}

void print_reports(const PlotFlags& options) {
  const std::string& input = options.request.inputs.front();
  const analysis::Report result = options.of_heap ? analysis::Report() : report::build(options.request);
  if (options.json) {
    const std::string json =
        options.of_heap ? heap::report(input, options.heap, {}, true) : report::to_json(result) + '\n';
    write_output(options.json_output, page::json_report_kind(options.of_heap ? "causal-heap-report" : "causal-report"),
                 json, page::mode_within(files_read(options), options.json_output));
  }
  if (!options.text) return;
  report::TextStyle style{terminal::uses_colour(stdout), terminal::terminal_width(stdout)};
  if (options.verbose) style.most_rows = 0;
  terminal::print_output(options.of_heap ? heap::report(input, options.heap, {}, false)
                                         : report::to_text(result, style));
}

std::string first_of(const cli::Words& files) {
  return files.size() == 1 ? files.front() : fmt::format("{} and {} more", files.front(), files.size() - 1);
}

fs::path name_of(const std::string& input) { return input == "-" ? "profile" : fs::path(input).filename(); }

std::string title_of(const cli::Words& files) {
  cli::Words names;
  for (const std::string& file : files) names.push_back(name_of(file));
  return names.empty() ? "" : first_of(names);
}

void say_what_is_left_out(const PlotFlags& options, const page::Page& made) {
  if (!made.changed.empty()) {
    terminal::print_warning(
        fmt::format("the source has changed since the run, and is not quoted: {}", first_of(made.changed)),
        "Profile again, or name a copy of the profiled version with --source-map OLD=NEW.");
  }
  if (!made.unchecked.empty()) {
    terminal::print_note(fmt::format(
        "no source for {}: nothing shows that it is the file that was profiled; if the profile is your own, "
        "--trust-sources quotes it",
        first_of(made.unchecked)));
  }
  if (!made.left_out.empty()) {
    terminal::print_note(fmt::format("no source for {}: not found in this folder; --source-map OLD=NEW names another",
                                     first_of(made.left_out)));
  }
  if (!options.request.split_hosts || made.hosts.empty()) return;
  std::string key;
  for (std::size_t i = 0; i < made.hosts.size(); ++i)
    key += fmt::format("{}{} is {}", i > 0 ? ", " : "", i + 1, made.hosts[i]);
  terminal::print_note(fmt::format("the page numbers the hosts, unless --run-details is given: {}", key));
}

page::Page make_page(const PlotFlags& options) {
  page::Content content{.title = title_of(options.request.inputs),
                        .baseline_title = title_of(options.request.baselines),
                        .trusts_sources = options.trust_sources,
                        .has_run_details = options.run_details};
  if (!options.no_source) content.sources.emplace(fs::current_path(), options.source_maps);
  if (options.of_heap) {
    content.reports = {heap::report(options.request.inputs.front(), options.heap, {}, true)};
  } else {
    for (const auto& result : report::build_all_kinds(options.request))
      content.reports.push_back(report::to_json(result));
  }
  page::Page made = page::make_page(installed_file("share/causal/viewer.html"), content);
  say_what_is_left_out(options, made);
  return made;
}

// Returns the page's absolute path.
std::string write_page(const PlotFlags& options, const page::Page& made) {
  const cli::Words& inputs = options.request.inputs;
  const fs::path path = !options.output.empty()
                            ? fs::path(options.output)
                            : name_of(inputs.size() == 1 ? inputs[0] : "-").replace_extension(".html");
  cli::Words made_from = files_read(options);
  made_from.insert(made_from.end(), made.quoted.begin(), made.quoted.end());
  write_output(path, page::page_kind(), made.html, page::mode_within(made_from, path));
  return fs::absolute(path).lexically_normal();
}

int execute(PlotFlags& options) {
  settle(options);
  if (options.text || options.json) {
    print_reports(options);
    return 0;
  }
  const page::Page made = make_page(options);
  if (options.port) {
    if (!options.output.empty()) write_page(options, made);
    page::become_server(installed_file("lib/causal-page-server"), made.html, static_cast<std::uint16_t>(*options.port),
                        !options.no_browser);
  }
  const std::string path = write_page(options, made);
  if (is_standard_output(options.output) || !fs::is_regular_file(path)) return 0;
  terminal::print_note(fmt::format("wrote {}", path));
  if (!options.no_browser && !page::open_in_browser(path))
    terminal::print_note(
        "there is no browser here; copy that one file to any machine that has one, or serve it with --port");
  return 0;
}

}  // namespace

cli::Command plot() {
  const auto options = std::make_shared<PlotFlags>();
  report::Request& request = options->request;
  cli::Command command{
      .name = "plot",
      .summary = "Make one self-contained page from a profile or a heap file, and open it",
      .usage = "[OPTIONS] [FILE...]",
      .options =
          {
              {"files", "FILE", "Profiles to read, as with -i; with --json, the file to write.", &options->files},
              {"-i,--input", "FILE",
               "A profile or heap file to read; several profiles are pooled (default: profile.jsonl, or else "
               "causal.heap).",
               &request.inputs},
              {"-o,--output", "FILE",
               "The page to write, or - for standard output (default: the input's name with .html, in this folder).",
               &options->output},
              {"--no-browser", "", "Do not open a browser.", &options->no_browser},
              {"-p,--port", "PORT",
               "Serve the page at a secret address on this loopback port until interrupted; 0 takes any free one.",
               &options->port},
              {"--baseline", "FILE", "A profile from before a change, to compare with; several are pooled.",
               &request.baselines},
              {"--by",
               "KIND",
               "Open on this kind of target (default: line, or the kind there is).",
               &options->by,
               {profile::kKindNames.begin(), profile::kKindNames.end()}},
              {"--split-hosts", "", "Show each host apart.", &request.split_hosts},
              {"--run-details", "", "Keep the arguments, hosts, folders and whole paths in the page.",
               &options->run_details},
              {"--trust-sources", "", "Also quote sources of which the run kept no hash, as with Coz's profiles.",
               &options->trust_sources},
              {"--no-source", "", "Quote no source code in the page.", &options->no_source},
              {"--source-map", "OLD=NEW",
               "Look in the folder NEW for sources that the profile has in OLD, and allow them to be quoted; may be "
               "repeated.",
               &options->source_maps},
              {"-t,--text", "", "Print the report as text, in place of the page.", &options->text},
              {"-v,--verbose", "", "With --text, print every target.", &options->verbose},
              {"-j,--json", "", "Write the report as JSON, in place of the page, to FILE or else to standard output.",
               &options->json},
          },
      .examples = {"causal plot", "causal plot -i new.jsonl --baseline old.jsonl -o change.html",
                   "causal plot --source-map /build/app=. --port 8080", "causal plot -i causal.heap"},
      .execute = [options](const cli::Words&) { return execute(*options); },
  };
  for (const cli::Option& option : report::selection_options(request)) command.options.push_back(option);
  options->heap.add_scope_options(command.options);
  return command;
}

}  // namespace causal::commands
