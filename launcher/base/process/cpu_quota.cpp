#include "base/process/cpu_quota.h"

#include <sstream>

#include "base/files/small_file.h"
#include "base/proc/processes.h"

namespace causal::process {
namespace {

namespace fs = std::filesystem;

// In processors. Version 2 writes "max" for none and version 1 writes -1, which both give zero or less.
double quota_of(const fs::path& group) {
  std::istringstream text(read_small_file(group / "cpu.max") + read_small_file(group / "cpu.cfs_quota_us") +
                          read_small_file(group / "cpu.cfs_period_us"));
  double quota = 0;
  double period = 0;
  return text >> quota >> period && period > 0 ? quota / period : 0;
}

// Its own group and all above it. A container sees only the last of them, at the top of the mount.
std::vector<fs::path> groups(const fs::path& root, const std::string& process) {
  std::vector<fs::path> found;
  std::istringstream lines(read_small_file(root / "proc" / process / "cgroup"));
  for (std::string id, controllers, path;
       std::getline(lines, id, ':') && std::getline(lines, controllers, ':') && std::getline(lines, path);) {
    if (!controllers.empty() && (',' + controllers + ',').find(",cpu,") == std::string::npos) continue;
    fs::path group = root / "sys/fs/cgroup" / (controllers.empty() ? "" : "cpu");
    found.push_back(group);
    for (const fs::path& part : fs::path(path).relative_path()) found.push_back(group /= part);
  }
  return found;
}

}  // namespace

CpuQuota::CpuQuota(int processors, const fs::path& root, const std::string& process) {
  for (const fs::path& group : groups(root, process)) {
    const double quota = quota_of(group);
    if (quota > 0 && quota < processors) statistics_.push_back(group / "cpu.stat");
  }
}

// The count of throttled periods and the throttled time are updated at different moments, so both are added.
std::uint64_t CpuQuota::throttlings() const {
  std::uint64_t sum = 0;
  for (const fs::path& file : statistics_) {
    std::istringstream lines(read_small_file(file));
    std::string name;
    for (std::uint64_t value = 0; lines >> name >> value;) {
      if (name.find("throttled") != std::string::npos) sum += value;
    }
  }
  return sum;
}

}  // namespace causal::process
