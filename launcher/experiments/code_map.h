// Finds the targets that a sample counts for, and tells the runtime what it has learned of the code on the way.
// A function is read when a sample first lands in it, so the cost follows the code that runs.
#pragma once

#include <functional>
#include <unordered_map>

#include "experiments/binaries.h"
#include "experiments/question.h"
#include "experiments/session.h"
#include "experiments/targets.h"
#include "symbols/module_keeper.h"

namespace causal::experiments {

// Where a sample that has no line was taken.
struct Whereabouts {
  const OpenBinary* program = nullptr;
  const OpenBinary* binary = nullptr;  // The one that best explains why. Null for code in no file.
  std::string_view function;
  profile::Unattributed::Reason reason = profile::Unattributed::Reason::kUnknownPlace;
};

struct Attribution {
  TargetSet targets = TargetSet::kEmpty;
  bool in_scope = false;
  bool spinning = false;
  Whereabouts whereabouts;  // Only if it is out of scope, or has no targets.
};

class CodeMap {
 public:
  using ModuleListener = std::function<void(session::ModuleId, OpenBinary&)>;

  CodeMap(const Question& question, Session& session, Binaries& binaries, Targets& targets);

  // Called for each module in scope, when it is first met.
  void on_module(ModuleListener listener) { listener_ = std::move(listener); }

  // Gives an id to a binary that no process has loaded yet, so that a breakpoint can name it.
  session::ModuleId enter(const OpenBinary& file) { return keeper_.enter(file); }

  // A module is otherwise first met when a sample lands in it, or in its process.
  void meet_loaded_modules();

  Attribution attribute(const session::Sample& sample);

  // The targets that the user fixed, as far as they have been found.
  const std::set<TargetId>& fixed_targets() const { return fixed_; }
  bool has_found(const Place& fixed) const { return found_places_.contains(fixed.text); }

 private:
  struct Span {
    session::CodeAddress end{};
    TargetSet own = TargetSet::kEmpty;        // If it is the first frame in scope.
    TargetSet functions = TargetSet::kEmpty;  // Wherever it is in the stack.
    bool in_scope = false;
  };

  struct Known {
    const Span* span = nullptr;
    std::string_view function;  // Only of code that is out of scope.
    bool is_polling = false;
    std::optional<bool> is_spin_loop;  // Asked only of addresses that are sampled, as these begin an instruction.
  };

  OpenBinary* module(session::ModuleId id);
  Known& look_up(session::CodeAddress address);
  Whereabouts locate(const session::Sample& sample);
  const Span* span_at(session::CodeAddress address) const;
  void read_function(session::ModuleId id, OpenBinary& file, symbols::FileAddress address);
  Span describe(const OpenBinary& file, const symbols::InlineChain& frames);
  void find_fixed_targets(session::ModuleId id, OpenBinary& file);
  bool is_spin_loop(session::CodeAddress address, Known& known);
  void publish_spin_loop(session::ModuleId id, symbols::AddressRange range);
  void publish_scope(session::ModuleId id, const OpenBinary& file, symbols::AddressRange range);
  bool includes_source(std::string_view path);

  const Question& question_;
  Session& session_;
  Binaries& binaries_;
  Targets& targets_;
  symbols::ModuleKeeper keeper_{session_.ledger().modules.table};
  ModuleListener listener_;
  std::vector<OpenBinary*> modules_;
  std::map<session::CodeAddress, Span> spans_;
  std::unordered_map<session::CodeAddress, Known> known_;
  std::map<std::string, bool, std::less<>> sources_in_scope_;
  std::set<TargetId> fixed_;
  std::set<std::string> found_places_;
  std::size_t scope_words_used_ = 0;
};

}  // namespace causal::experiments
