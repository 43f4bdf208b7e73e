#include "run/local/code_map.h"

#include <fmt/format.h>

#include <utility>

#include "profile/target.h"
#include "symbols/spin_loops.h"

namespace causal::run {
namespace {

using profile::TargetKind;
using protocol::CodeAddress;
using protocol::ModuleId;
using symbols::FileAddress;

// Real code has far fewer addresses. A program that scribbles on the samples could invent any number.
constexpr std::size_t kMostKnownAddresses = 1 << 20;
// The runtime's wrappers are shown under the names that the program called. See runtime/hooks/table.cpp.
constexpr std::string_view kWrapperPrefix = "causal::runtime::account_";

CodeAddress in_module(ModuleId id, FileAddress address) {
  return protocol::code_address(id, static_cast<std::uint64_t>(address));
}
FileAddress in_file(CodeAddress address) { return FileAddress{protocol::file_address_of(address)}; }

profile::Target line_target(TargetKind kind, const symbols::Frame& frame) {
  return {kind, fmt::format("{}:{}", frame.file, frame.line), std::string(frame.function)};
}

profile::Target function_target(const OpenBinary& file, const symbols::Frame& frame) {
  return {TargetKind::kFunction,
          frame.function_line != 0 ? fmt::format("{}:{}", frame.function_file, frame.function_line)
                                   : fmt::format("{}:{}", file.path, frame.function),
          std::string(frame.function)};
}

}  // namespace

CodeMap::CodeMap(const Options& options, Session& session, Binaries& binaries, Targets& targets,
                 std::vector<int> processes)
    : options_(options),
      session_(session),
      binaries_(binaries),
      targets_(targets),
      keeper_(session.ledger().modules, std::move(processes)),
      modules_(protocol::kMostModules) {}

OpenBinary* CodeMap::module(ModuleId id) {
  if (id >= protocol::kUnknownModule) return nullptr;
  OpenBinary*& known = modules_[static_cast<std::size_t>(id)];
  if (known != nullptr) return known;
  const std::optional<symbols::ModuleFile> file = keeper_.find(id);
  if (!file) return nullptr;
  known = &binaries_.add(*file);
  if (known->in_scope && known->is_readable()) find_fixed_targets(id, *known);
  if (listener_ && known->is_readable()) listener_(id, *known);
  return known;
}

void CodeMap::meet_loaded_modules() {
  for (const ModuleId id : keeper_.take_new()) module(id);
}

void CodeMap::find_fixed_targets(ModuleId id, OpenBinary& file) {
  if (options_.caller) {
    for (const symbols::FunctionMatch& match : file.binary->find_function(options_.caller->text)) {
      callers_.insert(match.name);
      found_places_.insert(options_.caller->text);
    }
  }
  for (const Place& place : options_.fixed) {
    if (!profile::is_code(place.kind)) continue;
    const auto fix = [&](const profile::Target& target) {
      targets_.fix(targets_.find_or_add(target));
      found_places_.insert(place.text);
    };
    if (place.line) {
      const symbols::LineSearch search = file.binary->find_line(place.line->file, place.line->line);
      for (const FileAddress entry : search.entries) look_up(in_module(id, entry));
      for (const symbols::SourceLine& match : search.matches) {
        fix({place.kind, fmt::format("{}:{}", match.file, match.line)});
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

// Code that the compiler gave no line still belongs to its function, and a binary in scope may have only symbols.
bool CodeMap::is_function_in_scope(const OpenBinary& file, const symbols::Frame& frame) {
  if (!file.binary->has_debug_info()) return !frame.function.empty();
  return includes_source(frame.line != 0 ? frame.file : frame.function_file);
}

CodeMap::Span CodeMap::describe(const OpenBinary& file, const symbols::InlineChain& frames) {
  Span span;
  bool has_line = false;
  for (const symbols::Frame& frame : frames) {
    if (options_.has_kind(TargetKind::kFunction) && is_function_in_scope(file, frame) && !frame.function.empty())
      span.with_callees.push_back(targets_.find_or_add(function_target(file, frame)));
    if (frame.line == 0 || !includes_source(frame.file)) continue;
    if (options_.has_kind(TargetKind::kCall)) {
      const TargetId call = span.with_callees.emplace_back(targets_.find_or_add(line_target(TargetKind::kCall, frame)));
      if (&frame == &frames.front()) {
        span.leaf_call = call;
      } else {
        targets_.reveal(call);
      }
    }
    if (std::exchange(has_line, true)) continue;
    if (options_.has_kind(TargetKind::kLine))
      span.own.push_back(targets_.find_or_add(line_target(TargetKind::kLine, frame)));
    if (options_.has_kind(TargetKind::kFile))
      span.own.push_back(targets_.find_or_add({TargetKind::kFile, std::string(frame.file)}));
  }
  // Time in a function of the user's own is never its caller's, even where it has no line.
  span.in_scope =
      has_line || !span.with_callees.empty() || (!frames.empty() && includes_source(frames.back().function_file));
  return span;
}

void CodeMap::read_function(ModuleId id, OpenBinary& file, FileAddress address) {
  for (const symbols::CodeSpan& code : file.binary->function_spans(address)) {
    const protocol::CodeRange range{in_module(id, code.range.begin), in_module(id, code.range.end)};
    if (spans_.contains(range.begin)) continue;
    Span& span = spans_[range.begin] = describe(file, code.frames);
    span.end = range.end;
    for (const TargetId target : span.own) targets_.add_code(target, range);
    for (const TargetId target : span.with_callees) targets_.add_code(target, range);
    if (std::ranges::any_of(code.frames,
                            [&](const symbols::Frame& frame) { return callers_.contains(frame.function); }))
      targets_.add_code(targets_.group().value().id, range);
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
    Relaxed<std::uint64_t>& word = orders.scope_bits[(map.first_word + bit / 64) % protocol::Orders::kScopeWords];
    word.set(word.get() | std::uint64_t{1} << bit % 64);
  }
}

void CodeMap::publish_spin_loop(ModuleId id, symbols::AddressRange range) {
  protocol::Orders& orders = session_.orders();
  const protocol::CodeRange loop{in_module(id, range.begin), in_module(id, range.end)};
  const std::span known = orders.known_spin_loops();
  const auto is_same = [&](const protocol::CodeRange& other) {
    return other.begin == loop.begin && other.end == loop.end;
  };
  if (known.size() == protocol::Orders::kMostSpinLoops || std::ranges::any_of(known, is_same)) return;
  orders.spin_loops[known.size()] = loop;
  orders.spin_loop_count.store(known.size() + 1, std::memory_order_release);
}

const CodeMap::Span* CodeMap::span_at(CodeAddress address) const {
  auto after = spans_.upper_bound(address);
  return after != spans_.begin() && address < (--after)->second.end ? &after->second : nullptr;
}

std::vector<const profile::Frame*> CodeMap::name(const OpenBinary* file, const symbols::InlineChain& frames) {
  using Role = profile::Frame::Role;
  const std::string binary = file != nullptr ? file->path : "";
  if (frames.empty()) return {intern({.role = Role::kOutOfScope, .binary = binary})};
  std::vector<const profile::Frame*> named;
  for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame) {
    const Role role = file->in_scope && is_function_in_scope(*file, *frame) ? Role::kInScope : Role::kOutOfScope;
    std::string_view function = frame->function;
    if (function.starts_with(kWrapperPrefix)) function.remove_prefix(kWrapperPrefix.size());
    named.push_back(
        intern({role, std::string(function), std::string(frame->file), frame->line, binary, !named.empty()}));
  }
  return named;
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
  const symbols::InlineChain frames = is_readable ? file->binary->frames_at(in_file(address)) : symbols::InlineChain{};
  known.frames = name(file, frames);
  const bool is_in_scope = known.span != nullptr && known.span->in_scope;
  if (!is_in_scope && !frames.empty() && symbols::is_polling_function(frames.back().function)) {
    if (const auto range = file->binary->function_range(in_file(address))) publish_spin_loop(id, *range);
  }
  return known_[address] = std::move(known);
}

const std::vector<const CodeMap::Known*>& CodeMap::learn(std::span<const CodeAddress> stack) {
  if (known_.size() > kMostKnownAddresses) known_.clear();
  learned_.clear();
  for (const CodeAddress address : stack) {
    Known& known = look_up(address);
    learned_.push_back(&known);
    if (learned_.size() > 1 || std::exchange(known.was_searched_for_loop, true)) continue;
    if (OpenBinary* file = module(module_of(address)); file != nullptr && file->is_readable()) {
      if (const auto loop = symbols::spin_loop_at(*file->binary, in_file(address)))
        publish_spin_loop(module_of(address), *loop);
    }
  }
  return learned_;
}

}  // namespace causal::run
