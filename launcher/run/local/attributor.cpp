#include "run/local/attributor.h"

#include <algorithm>

namespace causal::run {
namespace {

using protocol::CodeAddress;
using protocol::StackKind;

bool is_runtime(std::string_view binary) {
  return binary.ends_with("/libcoz.so") || binary.ends_with("/libcausal-mpi.so");
}

}  // namespace

// `frames` are the one that is in the target, and its callers.
void Attributor::count(TargetId target, std::span<const CodeAddress> frames, Sample& sample) {
  sample.targets.push_back(target);
  const std::optional<Targets::Group>& group = targets_.group();
  if (group && group->parts.contains(target) &&
      (!group->needs_caller || protocol::passes_through(targets_.code(group->id), frames)))
    sample.targets.push_back(group->id);
}

// For a sample with no frame in scope. Code that would have had a line explains it best; then the frame at which the
// walk was cut short; then the code that ran.
void Attributor::locate(const protocol::Sample& sample, const KnownFrames& known, Attribution& attribution) {
  using Reason = profile::Unattributed::Reason;
  const auto file_at = [&](std::size_t frame) { return code_.module(module_of(sample.frames[frame])); };
  const auto place = [&](std::size_t frame, Reason reason) {
    const profile::Frame& outermost = *known[frame]->frames.front();
    attribution.sample.whereabouts = {{}, outermost.binary, outermost.function, reason};
    attribution.binary = file_at(frame);
  };
  std::optional<std::size_t> running;
  for (std::size_t frame = 0; frame < sample.depth; ++frame) {
    const OpenBinary* file = file_at(frame);
    if (!running && !(sample.in_call && file != nullptr && is_runtime(file->path))) running = frame;
    if (file == nullptr) continue;
    if (file->in_scope && !file->binary->has_debug_info()) return place(frame, Reason::kNoDebugInfo);
    const bool is_lost = file->binary == nullptr && file->path.starts_with('/');
    if (is_lost && options_.scope.may_include_binary(file->path, file->is_executable))
      return place(frame, Reason::kNoFile);
  }
  if (!running) return;
  if (sample.walk_end == protocol::WalkEnd::kOutermostFrame) return place(*running, Reason::kOutOfScope);
  const std::size_t last = sample.depth - 1U;
  if (file_at(last) == nullptr) return place(last, Reason::kNoFile);
  if (sample.walk_end == protocol::WalkEnd::kNoUnwindTable) return place(last, Reason::kNoUnwindTable);
  place(*running, Reason::kUnknownPlace);
}

std::vector<const profile::Frame*> Attributor::stack_of(const protocol::Sample& sample, const KnownFrames& known) {
  std::vector<const profile::Frame*> stack;
  for (auto frame = known.rbegin(); frame != known.rend(); ++frame) {
    const std::vector<const profile::Frame*>& frames = (*frame)->frames;
    // Of our own frames, only the wrapper that the program called says anything of the program.
    const bool is_ours = is_runtime(frames.front()->binary);
    if (is_ours && sample.in_call != 0 &&
        std::all_of(frame, known.rend(), [](auto* inner) { return is_runtime(inner->frames.front()->binary); })) {
      stack.push_back(frames.front());
      break;
    }
    if (!is_ours) stack.insert(stack.end(), frames.begin(), frames.end());
  }
  return stack;
}

Wait Attributor::wait_of(const protocol::Sample& sample, const KnownFrames& known) {
  const std::vector<const profile::Frame*> stack = stack_of(sample, known);
  const auto line = std::find_if(stack.rbegin(), stack.rend(), [](auto* frame) { return frame->is_in_scope(); });
  return {origins_.find(sample, stack).thread, line != stack.rend() ? *line : nullptr,
          line != stack.rbegin() ? stack.back() : nullptr, sample.weight};
}

Attribution Attributor::attribute(const protocol::Sample& sample) {
  const KnownFrames& known = code_.learn(sample.stack());
  if (sample.waited_for_peer != 0) return {.wait = wait_of(sample, known)};
  Attribution attribution{.sample = {.weight = sample.weight,
                                     .waited = sample.wait != protocol::WaitClass::kNone && sample.blocked != 0,
                                     .was_idle = sample.wait == protocol::WaitClass::kTimeout}};
  Sample& result = attribution.sample;
  attribution.kind = count_frames(orders_, sample.stack(), [&](std::span<const CodeAddress> frames, bool is_owner) {
    const std::size_t frame = sample.depth - frames.size();
    const CodeMap::Span* span = known[frame]->span;
    if (span == nullptr) return;
    for (const TargetId target : is_owner ? std::span(span->own) : std::span<const TargetId>())
      count(target, frames, result);
    for (const TargetId target : span->with_callees) count(target, frames, result);
    if (frame > 0 && span->leaf_call) targets_.reveal(*span->leaf_call);
  });
  if (attribution.kind == StackKind::kSpinning) return {.wait = wait_of(sample, known)};

  result.stack = stack_of(sample, known);
  const Origin origin = origins_.find(sample, result.stack);
  result.stack.insert(result.stack.begin(), {origin.process, origin.thread});
  for (const TargetId target : origin.targets) count(target, sample.stack(), result);
  std::ranges::sort(result.targets);
  result.targets.erase(std::unique(result.targets.begin(), result.targets.end()), result.targets.end());

  const auto was_asked_for = [&](TargetId target) { return options_.kinds.contains(targets_[target].kind); };
  if (std::ranges::any_of(result.targets, was_asked_for)) return attribution;
  Whereabouts& whereabouts = result.whereabouts.emplace();
  if (attribution.kind == StackKind::kOutOfScope) locate(sample, known, attribution);
  if (const OpenBinary* program = code_.module(sample.program)) whereabouts.program = program->path;
  return attribution;
}

}  // namespace causal::run
