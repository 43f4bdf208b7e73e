// The limit on processor time that control groups put on a process and its children, as `docker --cpus` does.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace causal::process {

class CpuQuota {
 public:
  // Counts only quotas of less than `processors`, since a larger one never bites. `root` holds proc and sys.
  explicit CpuQuota(int processors, const std::filesystem::path& root = "/", const std::string& process = "self");

  bool exists() const { return !statistics_.empty(); }
  // Grows whenever a quota holds its group back.
  std::uint64_t throttlings() const;

 private:
  std::vector<std::filesystem::path> statistics_;
};

}  // namespace causal::process
