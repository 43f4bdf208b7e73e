#include "run/local/code_map.h"

#include <fmt/core.h>

#include <utility>

#include "symbols/spin_loops.h"

namespace causal::run {
namespace {

using profile::TargetKind;
using protocol::CodeAddress;
using protocol::ModuleId;
using symbols::FileAddress;

// Real code has far fewer addresses. A program that scribbles on the samples could invent any number.
constexpr std::size_t kMostKnownAddresses = 1 << 20;

CodeAddress in_module(ModuleId id, FileAddress address) {
  return protocol::code_address(id, static_cast<std::uint64_t>(address));
}
FileAddress in_file(CodeAddress address) { return FileAddress{protocol::file_address_of(address)}; }

profile::Target line_target(const symbols::Frame& frame) {
  return {TargetKind::kLine, fmt::format("{}:{}", frame.file, frame.line), std::string(frame.function)};
}

profile::Target function_target(const OpenBinary& file, const symbols::Frame& frame) {
  return {TargetKind::kFunction,
          frame.function_line != 0 ? fmt::format("{}:{}", frame.function_file, frame.function_line)
                                   : fmt::format("{}:{}", file.path, frame.function),
          std::string(frame.function)};
}

}  // namespace

CodeMap::CodeMap(const Options& options, Session& session, Binaries& binaries, Targets& targets)
    : options_(options), session_(session), binaries_(binaries), targets_(targets), modules_(protocol::kMostModules) {}

OpenBinary* CodeMap::module(ModuleId id) {
  if (id >= protocol::kUnknownModule) return nullptr;
  OpenBinary*& known = modules_[static_cast<std::size_t>(id)];
  if (known != nullptr) return known;
  const std::optional<symbols::ModuleFile> file = keeper_.find(id);
  if (!file) return nullptr;
  known = &binaries_.add(*file);
  if (known->in_scope && known->is_readable()) {
    find_fixed_targets(id, *known);
    if (listener_) listener_(id, *known);
  }
  return known;
}

void CodeMap::meet_loaded_modules() {
  for (const ModuleId id : keeper_.take_new()) module(id);
}

void CodeMap::find_fixed_targets(ModuleId id, OpenBinary& file) {
  for (const Place& place : options_.fixed) {
    const auto fix = [&](const profile::Target& target) {
      targets_.fix(targets_.find_or_add(target));
      found_places_.insert(place.text);
    };
    if (place.line) {
      const symbols::LineSearch search = file.binary->find_line(place.line->file, place.line->line);
      for (const FileAddress entry : search.entries) look_up(in_module(id, entry));
      for (const symbols::SourceLine& match : search.matches) {
        fix({TargetKind::kLine, fmt::format("{}:{}", match.file, match.line)});
      }
      continue;
    }
    for (const symbols::FunctionMatch& match : file.binary->find_function(place.text)) {
      for (const FileAddress entry : match.entries) {
        look_up(in_module(id, entry));
        for (const symbols::Frame& frame : file.binary->frames_at(entry)) {
          if (frame.function == match.name) fix(function_target(file, frame));
        }
      }
    }
  }
}

bool CodeMap::includes_source(std::string_view path) {
  auto known = sources_in_scope_.find(path);
  if (known == sources_in_scope_.end())
    known = sources_in_scope_.emplace(path, options_.scope.includes_source(path)).first;
  return known->second;
}

CodeMap::Span CodeMap::describe(const OpenBinary& file, const symbols::InlineChain& frames) {
  const auto wanted = [&](TargetKind kind) { return options_.kinds.contains(kind); };
  Span span;
  std::vector<TargetId> own, functions;
  for (const symbols::Frame& frame : frames) {
    const bool has_line_in_scope = frame.line != 0 && includes_source(frame.file);
    const bool is_bare_symbol = !file.binary->has_debug_info() && !frame.function.empty();
    // Code that the compiler gave no line still belongs to its function.
    const bool is_function_in_scope =
        has_line_in_scope || is_bare_symbol || (frame.line == 0 && includes_source(frame.function_file));
    if (wanted(TargetKind::kFunction) && is_function_in_scope && !frame.function.empty()) {
      functions.push_back(targets_.find_or_add(function_target(file, frame)));
    }
    if (!has_line_in_scope || span.in_scope) continue;
    span.in_scope = true;
    if (wanted(TargetKind::kLine)) own.push_back(targets_.find_or_add(line_target(frame)));
    if (wanted(TargetKind::kFile)) own.push_back(targets_.find_or_add({TargetKind::kFile, std::string(frame.file)}));
  }
  // Time in a function of the user's own is never its caller's, even where it has no line.
  span.in_scope =
      span.in_scope || !functions.empty() || (!frames.empty() && includes_source(frames.back().function_file));
  span.own = targets_.intern(std::move(own));
  span.functions = targets_.intern(std::move(functions));
  return span;
}

void CodeMap::read_function(ModuleId id, OpenBinary& file, FileAddress address) {
  for (const symbols::CodeSpan& code : file.binary->function_spans(address)) {
    const protocol::CodeRange range{in_module(id, code.range.begin), in_module(id, code.range.end)};
    if (spans_.contains(range.begin)) continue;
    Span& span = spans_[range.begin] = describe(file, code.frames);
    span.end = range.end;
    for (const TargetSet set : {span.own, span.functions}) {
      for (const TargetId target : targets_.members(set)) targets_.add_code(target, range);
    }
    if (span.in_scope) publish_scope(id, file, code.range);
  }
}

void CodeMap::publish_scope(ModuleId id, const OpenBinary& file, symbols::AddressRange range) {
  protocol::Orders& orders = session_.orders();
  protocol::ScopeMap& map = orders.scope_maps[static_cast<std::size_t>(id)];
  if (map.length.load() == 0) {
    const symbols::AddressRange code = file.binary->code_range();
    const auto first = static_cast<std::uint64_t>(code.begin);
    const std::uint64_t length = std::min(static_cast<std::uint64_t>(code.end) - first,
                                          (protocol::Orders::kScopeWords - orders.scope_words_used) * 64);
    map.first_address = first;
    map.first_word = orders.scope_words_used;
    map.length.store(length, std::memory_order_release);
    orders.scope_words_used += (length + 63) / 64;
  }
  const std::uint64_t end = std::min(static_cast<std::uint64_t>(range.end) - map.first_address, map.length.load());
  for (std::uint64_t bit = static_cast<std::uint64_t>(range.begin) - map.first_address; bit < end; ++bit) {
    Relaxed<std::uint64_t>& word = orders.scope_bits[map.first_word + bit / 64];
    word.set(word.get() | std::uint64_t{1} << bit % 64);
  }
}

void CodeMap::publish_spin_loop(ModuleId id, symbols::AddressRange range) {
  protocol::Orders& orders = session_.orders();
  const protocol::CodeRange loop{in_module(id, range.begin), in_module(id, range.end)};
  const std::uint32_t count = orders.spin_loop_count.load();
  const auto is_same = [&](const protocol::CodeRange& other) {
    return other.begin == loop.begin && other.end == loop.end;
  };
  if (count == protocol::Orders::kMostSpinLoops || std::any_of(orders.spin_loops, orders.spin_loops + count, is_same))
    return;
  orders.spin_loops[count] = loop;
  orders.spin_loop_count.store(count + 1, std::memory_order_release);
}

const CodeMap::Span* CodeMap::span_at(CodeAddress address) const {
  auto after = spans_.upper_bound(address);
  return after != spans_.begin() && address < (--after)->second.end ? &after->second : nullptr;
}

CodeMap::Known& CodeMap::look_up(CodeAddress address) {
  if (const auto found = known_.find(address); found != known_.end()) return found->second;
  Known known;
  const ModuleId id = module_of(address);
  OpenBinary* file = module(id);
  const bool is_readable = file != nullptr && file->is_readable();
  if (file != nullptr && file->in_scope) {
    if (is_readable && span_at(address) == nullptr) read_function(id, *file, in_file(address));
    known.span = span_at(address);
  }
  if (is_readable && (known.span == nullptr || !known.span->in_scope)) {
    const symbols::InlineChain frames = file->binary->frames_at(in_file(address));
    if (!frames.empty()) known.function = frames.back().function;
    const bool polls = !frames.empty() && symbols::is_polling_function(frames.back().function);
    const auto range = polls ? file->binary->function_range(in_file(address)) : std::nullopt;
    if (range) publish_spin_loop(id, *range);
  }
  if (known_.size() > kMostKnownAddresses) known_.clear();
  return known_[address] = known;
}

// Reads the code of each frame that can matter, which tells the runtime of its scope and its spin loops.
void CodeMap::learn_code(const protocol::Sample& sample) {
  for (std::size_t i = 0; i < sample.depth; ++i) {
    const CodeAddress address = sample.frames[i];
    Known& known = look_up(address);
    OpenBinary* file = module(module_of(address));
    if (i == 0 && !std::exchange(known.was_searched_for_loop, true) && file != nullptr && file->is_readable()) {
      if (const auto loop = symbols::spin_loop_at(*file->binary, in_file(address)))
        publish_spin_loop(module_of(address), *loop);
    }
    if (!session_.orders().whole_stacks && is_in_scope(session_.orders(), address)) return;
  }
}

// For a sample with no frame in scope. Code that would have had a line explains it best; then the frame at which the
// walk was cut short; then the code that ran.
Attribution CodeMap::locate(const protocol::Sample& sample) {
  using Reason = profile::Unattributed::Reason;
  const auto place = [&](CodeAddress address, Reason reason) {
    const OpenBinary* file = module(module_of(address));
    const std::string_view path = file != nullptr ? std::string_view(file->path) : "";
    return Attribution{.whereabouts = {{}, path, look_up(address).function, reason}, .binary = file};
  };
  std::optional<CodeAddress> running;
  for (const CodeAddress address : std::span(sample.frames, sample.depth)) {
    const OpenBinary* file = module(module_of(address));
    if (!running && !(sample.in_call && file != nullptr && file->path.ends_with("/libcoz.so"))) running = address;
    if (file == nullptr) continue;
    if (file->in_scope && !file->binary->has_debug_info()) return place(address, Reason::kNoDebugInfo);
    const bool is_lost = file->binary == nullptr && file->path.starts_with('/');
    if (is_lost && options_.scope.may_include_binary(file->path, file->is_executable))
      return place(address, Reason::kNoFile);
  }
  if (!running) return {};
  if (sample.walk_end == protocol::WalkEnd::kOutermostFrame) return place(*running, Reason::kOutOfScope);
  const CodeAddress last = sample.frames[sample.depth - 1];
  if (module(module_of(last)) == nullptr) return place(last, Reason::kNoFile);
  return sample.walk_end == protocol::WalkEnd::kNoUnwindTable ? place(last, Reason::kNoUnwindTable)
                                                              : place(*running, Reason::kUnknownPlace);
}

Attribution CodeMap::attribute(const protocol::Sample& sample) {
  learn_code(sample);
  std::vector<TargetId> members;
  const auto add = [&](TargetSet set) { std::ranges::copy(targets_.members(set), std::back_inserter(members)); };
  const protocol::StackKind kind =
      count_frames(session_.orders(), {sample.frames, sample.depth}, [&](CodeAddress address, bool is_owner) {
        const Span* span = span_at(address);
        if (span == nullptr) return;
        if (is_owner) add(span->own);
        add(span->functions);
      });
  if (kind == protocol::StackKind::kSpinning) return {kind};
  if (sample.wait != protocol::WaitClass::kNone && options_.kinds.contains(TargetKind::kWait))
    members.push_back(targets_.find_or_add({TargetKind::kWait, name_of(sample.wait)}));
  Attribution result = kind == protocol::StackKind::kInScope ? Attribution{kind} : locate(sample);
  if (const OpenBinary* program = module(sample.program)) result.whereabouts.program = program->path;
  result.targets = targets_.intern(std::move(members));
  return result;
}

}  // namespace causal::run
