// Opens each module of a run as a process loads it, on a thread of its own, while that process waits.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <thread>

#include "symbols/module_file.h"

namespace causal::symbols {

class ModuleKeeper {
 public:
  // The table must outlive the keeper. Make the keeper before the program starts, or else name its `processes`: files
  // are then looked for through those too, and no process waits for the keeper.
  explicit ModuleKeeper(loader::ModuleTable& table, std::vector<int> processes = {});
  ~ModuleKeeper();

  // Nothing if no process has entered such a module.
  std::optional<ModuleFile> find(loader::ModuleId id);

  // Gives an id to a file that no process has loaded yet.
  loader::ModuleId enter(const ModuleFile& file);

  // The modules that processes have entered since the last call.
  std::vector<loader::ModuleId> take_new();

 private:
  void keep();
  void serve_all();
  std::optional<LoadedModule> description_of(loader::ModuleId id) const;
  ModuleFile open(LoadedModule loaded) const;
  void hold(loader::ModuleId id, ModuleFile file);

  loader::ModuleTable& table_;
  const std::vector<int> processes_;
  std::vector<bool> is_served_;  // The thread's alone.
  std::mutex mutex_;
  std::map<loader::ModuleId, ModuleFile> files_;
  std::deque<loader::ModuleId> costly_;  // Those of `files_` that take a descriptor, oldest first.
  std::size_t copied_bytes_ = 0;
  std::vector<loader::ModuleId> new_;
  std::atomic<bool> is_started_{false}, is_stopping_{false};
  std::thread thread_;
};

}  // namespace causal::symbols
