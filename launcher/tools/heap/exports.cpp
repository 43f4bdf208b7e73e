#include "base/exports/folded.h"
#include "base/exports/pprof.h"
#include "tools/heap/renderings.h"

namespace causal::heap {
namespace {

// Innermost first.
std::vector<exports::Pprof::Frame> frames_of(const Analysis& analysis, Stack stack) {
  std::vector<exports::Pprof::Frame> frames;
  do {
    const Frame& frame = analysis.frame_of(stack);
    frames.push_back({label_of(frame), frame.file, frame.binary, frame.line, frame.column, frame.inlined});
    stack = analysis.recording().nodes[stack].caller;
  } while (stack != kNoStack);
  return frames;
}

void export_pprof(const Analysis& analysis, const Moment& moment, const std::string& path) {
  const Recording& recording = analysis.recording();
  exports::Pprof pprof(
      {{{"alloc_objects", "count"}, {"alloc_space", "bytes"}, {"inuse_objects", "count"}, {"inuse_space", "bytes"}},
       "inuse_space",
       recording.processes[moment.process].program,
       recording.header.started,
       moment.snapshot->elapsed});
  pprof.set_period({"space", "bytes"}, recording.header.sample_bytes);
  for (const auto& [stack, sums] : analysis.heap_at(moment).stacks) {
    const Figures figures = analysis.figures(sums);
    pprof.add(frames_of(analysis, stack),
              {figures.allocated_blocks, figures.allocated.value, figures.live_blocks, figures.live.value});
  }
  pprof.write(path);
}

void export_folded(const Analysis& analysis, const Moment& moment, const std::string& path) {
  exports::FoldedStacks folded;
  for (const auto& [stack, sums] : analysis.heap_at(moment).stacks) {
    if (sums[kLiveBytes] <= 0) continue;
    std::vector<std::string> labels;
    for (const exports::Pprof::Frame& frame : frames_of(analysis, stack)) labels.insert(labels.begin(), frame.function);
    folded.add(labels, static_cast<double>(sums[kLiveBytes]));
  }
  folded.write(path);
}

}  // namespace

void export_moment(const Analysis& analysis, const Moment& moment, const exports::Request& request) {
  if (request.pprof) export_pprof(analysis, moment, *request.pprof);
  if (request.folded) export_folded(analysis, moment, *request.folded);
}

}  // namespace causal::heap
