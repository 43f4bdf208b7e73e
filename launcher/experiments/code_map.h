// Finds the targets that a sample counts for, and tells the runtime what it has learned of the code on the way.
// A function is read when a sample first lands in it, so the cost follows the code that runs.
#pragma once

#include <functional>
#include <unordered_map>

#include "experiments/binaries.h"
#include "experiments/question.h"
#include "experiments/session.h"
#include "experiments/targets.h"

namespace causal::experiments {

struct Attribution {
  TargetSet targets = TargetSet::kEmpty;
  bool in_scope = false;
  bool spinning = false;
  const OpenBinary* home = nullptr;  // Of a sample out of scope: the binary that best explains why.
};

class CodeMap {
 public:
  using ModuleListener = std::function<void(session::ModuleId, OpenBinary&)>;

  CodeMap(const Question& question, Session& session, Binaries& binaries, Targets& targets);

  // Called for each module in scope, when it is first met.
  void on_module(ModuleListener listener) { listener_ = std::move(listener); }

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
    bool is_polling = false;
    std::optional<bool> is_spin_loop;  // Asked only of addresses that are sampled, as these begin an instruction.
  };

  OpenBinary* module(session::ModuleId id);
  Known& look_up(session::CodeAddress address);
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
