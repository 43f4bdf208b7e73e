// Turns the addresses of stacks into frames, during the run, so that the file needs no binary afterwards.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "symbols/binary.h"
#include "symbols/module_keeper.h"
#include "symbols/scope.h"
#include "tools/heap/writer.h"

namespace causal::heap {

class StackNamer {
 public:
  StackNamer(Writer& writer, loader::ModuleTable& modules, symbols::Scope scope)
      : writer_(writer), keeper_(modules), scope_(std::move(scope)) {}

  struct Call {
    loader::ModuleId module;
    symbols::FileAddress address;
  };

  // The stack of `caller` followed by `call` and whatever was inlined there.
  Stack extend(Stack caller, const Call& call);

  // Why some names are missing, each with its remedy.
  std::vector<std::string> take_warnings() { return std::exchange(warnings_, {}); }

 private:
  struct Module {
    std::string path;
    std::unique_ptr<symbols::Binary> binary;  // Null if it cannot be read.
    bool is_in_scope = false;
    std::map<symbols::FileAddress, std::vector<std::uint32_t>> frames;  // Outermost first.
  };

  Module open(loader::ModuleId id);
  void hash_source(const std::string& file);
  std::vector<std::uint32_t> name(Module& module, symbols::FileAddress address);

  Writer& writer_;
  symbols::ModuleKeeper keeper_;
  symbols::Scope scope_;
  std::map<loader::ModuleId, Module> modules_;
  std::set<std::string> hashed_;
  std::vector<std::string> warnings_;
};

}  // namespace causal::heap
