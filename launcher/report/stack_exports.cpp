#include "report/stack_exports.h"

#include "base/error.h"
#include "base/exports/folded.h"
#include "base/exports/pprof.h"

namespace causal::report {
namespace {

using profile::Frame;

// Calls `visit` with each stack that has time, and its frames, innermost first.
template <class Visit>
void for_each_stack(const profile::Profile& profile, Visit visit) {
  for (const profile::Run& run : profile.runs) {
    for (const profile::Node& stack : run.stacks.nodes) {
      if (stack.time.count() == 0) continue;
      std::vector frames{&run.stacks.frames[stack.frame]};
      for (profile::NodeId node = stack.caller; node != profile::kNoCaller; node = run.stacks.nodes[node].caller)
        frames.push_back(&run.stacks.frame_of(node));
      visit(stack, frames);
    }
  }
}

void export_pprof(const profile::Profile& profile, const std::string& path) {
  const profile::Startup& first = profile.runs.front().startup;
  profile::Nanoseconds duration{};
  for (const profile::Run& run : profile.runs)
    duration = std::min(duration, profile::Nanoseconds::max() / 2) + run.duration();
  exports::Pprof pprof({{{"time", "nanoseconds"}, {"waited", "nanoseconds"}},
                        "time",
                        first.command.empty() ? "" : first.command.front(),
                        first.time,
                        duration});
  for_each_stack(profile, [&](const profile::Node& stack, const std::vector<const Frame*>& frames) {
    std::vector<exports::Pprof::Frame> code;
    std::map<std::string, std::string> labels;
    for (const Frame* frame : frames) {
      if (frame->role >= Frame::Role::kThread) {
        labels[frame->role == Frame::Role::kThread ? "thread" : "process"] = frame->function;
      } else {
        code.push_back({frame->label(), frame->file, frame->binary, frame->line, 0, frame->inlined});
      }
    }
    if (code.empty()) code.push_back({Frame().label()});
    pprof.add(code, {stack.time.count(), stack.waited.count()}, labels);
  });
  pprof.write(path);
}

void export_folded(const profile::Profile& profile, const std::string& path) {
  exports::FoldedStacks folded;
  for_each_stack(profile, [&](const profile::Node& stack, const std::vector<const Frame*>& frames) {
    std::vector<std::string> labels;
    for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame) labels.push_back((*frame)->label());
    folded.add(labels, std::chrono::duration<double, std::micro>(stack.time).count());
  });
  folded.write(path);
}

}  // namespace

void export_stacks(const profile::Profile& profile, const exports::Request& request) {
  if (request.is_empty()) return;
  const auto has_stacks = [](const profile::Run& run) { return run.stacks.total_times().front().count() > 0; };
  if (std::ranges::none_of(profile.runs, has_stacks)) {
    throw Error("the profile has no stacks to export",
                "Coz and earlier releases record none, and neither does a run with no samples. Make a new profile "
                "with `causal run`. For a heap file, name it with -i.");
  }
  if (request.pprof) export_pprof(profile, *request.pprof);
  if (request.folded) export_folded(profile, *request.folded);
}

}  // namespace causal::report
