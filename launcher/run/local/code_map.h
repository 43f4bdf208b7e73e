// Finds the targets that a sample counts for, and tells the runtime what it has learned of the code on the way.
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

struct Attribution {
  protocol::StackKind kind = protocol::StackKind::kOutOfScope;
  TargetSet targets = TargetSet::kEmpty;
  Whereabouts whereabouts;             // Only if it is out of scope, or has no targets.
  const OpenBinary* binary = nullptr;  // The one that `whereabouts` names.
};

class CodeMap {
 public:
  using ModuleListener = std::function<void(protocol::ModuleId, OpenBinary&)>;

  CodeMap(const Options& options, Session& session, Binaries& binaries, Targets& targets);

  // Called for each module in scope, when it is first met.
  void on_module(ModuleListener listener) { listener_ = std::move(listener); }

  // Gives an id to a binary that no process has loaded yet, so that a breakpoint can name it.
  protocol::ModuleId enter(const OpenBinary& file) { return keeper_.enter(file); }

  // A module is otherwise first met when a sample lands in it, or in its process.
  void meet_loaded_modules();

  Attribution attribute(const protocol::Sample& sample);

  bool has_found(const Place& fixed) const { return found_places_.contains(fixed.text); }

 private:
  struct Span {
    protocol::CodeAddress end{};
    TargetSet own = TargetSet::kEmpty;        // If it is the first frame in scope.
    TargetSet functions = TargetSet::kEmpty;  // Wherever it is in the stack.
    bool in_scope = false;
  };

  struct Known {
    const Span* span = nullptr;
    std::string_view function;           // Only of code that is out of scope.
    bool was_searched_for_loop = false;  // Asked only of addresses that are sampled, as these begin an instruction.
  };

  OpenBinary* module(protocol::ModuleId id);
  Known& look_up(protocol::CodeAddress address);
  Attribution locate(const protocol::Sample& sample);
  const Span* span_at(protocol::CodeAddress address) const;
  void read_function(protocol::ModuleId id, OpenBinary& file, symbols::FileAddress address);
  Span describe(const OpenBinary& file, const symbols::InlineChain& frames);
  void find_fixed_targets(protocol::ModuleId id, OpenBinary& file);
  void learn_code(const protocol::Sample& sample);
  void publish_spin_loop(protocol::ModuleId id, symbols::AddressRange range);
  void publish_scope(protocol::ModuleId id, const OpenBinary& file, symbols::AddressRange range);
  bool includes_source(std::string_view path);

  const Options& options_;
  Session& session_;
  Binaries& binaries_;
  Targets& targets_;
  symbols::ModuleKeeper keeper_{session_.ledger().modules};
  ModuleListener listener_;
  std::vector<OpenBinary*> modules_;
  std::map<protocol::CodeAddress, Span> spans_;
  std::unordered_map<protocol::CodeAddress, Known> known_;
  std::map<std::string, bool, std::less<>> sources_in_scope_;
  std::set<std::string> found_places_;
};

}  // namespace causal::run
