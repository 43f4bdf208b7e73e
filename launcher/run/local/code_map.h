// Knows the targets and the frames of each address, and tells the runtime what it has learned of the code on the way.
// A function is read when a sample first lands in it, so the cost follows the code that runs.
#pragma once

#include <functional>
#include <unordered_map>

#include "protocol/membership.h"
#include "run/local/binaries.h"
#include "run/options.h"
#include "run/session.h"
#include "run/targets.h"
#include "symbols/module_keeper.h"

namespace causal::run {

class CodeMap {
 public:
  using ModuleListener = std::function<void(protocol::ModuleId, OpenBinary&)>;

  // `processes` are those that run already.
  CodeMap(const Options& options, Session& session, Binaries& binaries, Targets& targets, std::vector<int> processes);

  // Called for each module that can be read, when it is first met.
  void on_module(ModuleListener listener) { listener_ = std::move(listener); }

  // Gives an id to a binary that no process has loaded yet, so that a breakpoint can name it.
  protocol::ModuleId enter(const OpenBinary& file) { return keeper_.enter(file); }

  // A module is otherwise first met when a sample lands in it, or in its process.
  void meet_loaded_modules();

  bool has_found(const Place& place) const { return found_places_.contains(place.text); }

  // Code that has one line, in one chain of inlined calls.
  struct Span {
    protocol::CodeAddress end{};
    std::vector<TargetId> own;           // If it is the first frame in scope.
    std::vector<TargetId> with_callees;  // Wherever it is in the stack.
    std::optional<TargetId> leaf_call;   // Among those, the one that is a call only if there is a frame beneath.
    bool in_scope = false;
  };

  struct Known {
    const Span* span = nullptr;
    std::vector<const profile::Frame*> frames;  // Outermost first, and never empty.
    bool was_searched_for_loop = false;  // Asked only of addresses that are sampled, as these begin an instruction.
  };

  // Reads the code of each frame, which tells the runtime of its scope and its spin loops. Innermost first.
  // The results live until the next call.
  const std::vector<const Known*>& learn(std::span<const protocol::CodeAddress> stack);
  // Null for code in no file.
  OpenBinary* module(protocol::ModuleId id);
  // The one address of all frames that equal this.
  const profile::Frame* intern(profile::Frame frame) { return &*frames_.insert(std::move(frame)).first; }

 private:
  Known& look_up(protocol::CodeAddress address);
  std::vector<const profile::Frame*> name(const OpenBinary* file, const symbols::InlineChain& frames);
  bool is_function_in_scope(const OpenBinary& file, const symbols::Frame& frame);
  const Span* span_at(protocol::CodeAddress address) const;
  void read_function(protocol::ModuleId id, OpenBinary& file, symbols::FileAddress address);
  Span describe(const OpenBinary& file, const symbols::InlineChain& frames);
  void find_fixed_targets(protocol::ModuleId id, OpenBinary& file);
  void publish_spin_loop(protocol::ModuleId id, symbols::AddressRange range);
  void publish_scope(protocol::ModuleId id, const OpenBinary& file, symbols::AddressRange range);
  bool includes_source(std::string_view path);

  const Options& options_;
  Session& session_;
  Binaries& binaries_;
  Targets& targets_;
  symbols::ModuleKeeper keeper_;
  ModuleListener listener_;
  std::vector<OpenBinary*> modules_;
  std::map<protocol::CodeAddress, Span> spans_;
  std::unordered_map<protocol::CodeAddress, Known> known_;
  std::map<std::string, bool, std::less<>> sources_in_scope_;
  std::set<std::string> found_places_;
  std::set<std::string, std::less<>> callers_;  // The functions that Options::caller names.
  std::set<profile::Frame> frames_;
  std::vector<const Known*> learned_;
};

}  // namespace causal::run
