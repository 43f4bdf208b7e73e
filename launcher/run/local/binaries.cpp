#include "run/local/binaries.h"

#include <fmt/format.h>

#include <utility>

namespace causal::run {

OpenBinary& Binaries::open(const std::string& path, bool is_executable) {
  return add(symbols::open_module(path, is_executable));
}

OpenBinary& Binaries::add(const symbols::ModuleFile& module) {
  const auto [entry, is_new] = files_.try_emplace({module.identity, module.elf == nullptr ? module.path : ""});
  OpenBinary& opened = entry->second;
  if (!is_new) return opened;
  static_cast<symbols::ModuleFile&>(opened) = module;
  const bool may_include = scope_.may_include_binary(module.path, module.is_executable);
  if (module.damage && may_include)
    warnings_.push_back(fmt::format("{}. {}", module.damage->what(), module.damage->remedy()));
  if (module.elf == nullptr || module.elf->is_overwritten()) return opened;
  opened.binary = std::make_unique<symbols::Binary>(
      module.elf, may_include ? symbols::Reading::kDebugInfo : symbols::Reading::kSymbolsOnly);
  opened.in_scope = may_include && scope_.includes_binary(*opened.binary, module.is_executable);
  return opened;
}

std::vector<std::string> Binaries::take_warnings() {
  for (auto& [name, file] : files_) {
    if (!file.in_scope) continue;
    for (std::string& warning : file.binary->take_warnings()) warnings_.push_back(std::move(warning));
  }
  return std::exchange(warnings_, {});
}

}  // namespace causal::run
