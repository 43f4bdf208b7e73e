#include "experiments/binaries.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <filesystem>
#include <utility>

#include "cli/error.h"

namespace causal::experiments {

OpenBinary& Binaries::open(const std::string& path, bool is_executable) {
  std::error_code missing;
  const std::string real = std::filesystem::canonical(path, missing);
  struct stat file {};
  const bool is_file = !missing && stat(real.c_str(), &file) == 0 && S_ISREG(file.st_mode);
  const std::uint64_t changed = file.st_mtim.tv_sec * 1'000'000'000 + file.st_mtim.tv_nsec;
  const auto [entry, is_new] = files_.try_emplace({is_file ? real : path, changed});
  OpenBinary& opened = entry->second;
  if (!is_new) return opened;
  opened.path = entry->first.first;
  opened.is_executable = is_executable;
  if (!is_file) return opened;
  const bool may_include = scope_.may_include_binary(real, is_executable);
  try {
    opened.binary = std::make_unique<symbols::Binary>(
        real, may_include ? symbols::Reading::kDebugInfo : symbols::Reading::kSymbolsOnly);
    opened.in_scope = may_include && scope_.includes_binary(*opened.binary, is_executable);
  } catch (const Error& error) {
    if (may_include) warnings_.push_back(fmt::format("{}. {}", error.what(), error.remedy()));
  }
  return opened;
}

std::vector<std::string> Binaries::take_warnings() {
  for (auto& [name, file] : files_) {
    if (!file.in_scope) continue;
    for (std::string& warning : file.binary->take_warnings()) warnings_.push_back(std::move(warning));
  }
  return std::exchange(warnings_, {});
}

}  // namespace causal::experiments
