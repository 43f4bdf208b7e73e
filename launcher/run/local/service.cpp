#include "run/local/service.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstring>
#include <map>
#include <thread>

#include "base/error.h"
#include "base/files/installation.h"
#include "base/files/small_file.h"
#include "base/proc/processes.h"
#include "base/terminal/terminal.h"
#include "run/local/clock.h"

namespace causal::run {
namespace {

// A service that was started a moment ago may not have loaded the runtime yet.
constexpr Duration kTimeToStart = 500ms;

struct MemoryFile {
  std::string path;  // Empty if the process has none.
  std::uint64_t inode = 0;
  bool is_denied = false;
};

MemoryFile memory_file_of(int process) {
  const std::string folder = proc::folder_of(process);
  for (const int number : protocol::kServiceDescriptors) {
    const std::string path = fmt::format("{}/fd/{}", folder, number);
    std::error_code error;
    const std::string name = std::filesystem::read_symlink(path, error);
    if (error == std::errc::permission_denied) return {.is_denied = true};
    struct stat status {};
    if (name.starts_with(std::string("/memfd:") + protocol::kServiceFileName) && stat(path.c_str(), &status) == 0)
      return {path, status.st_ino};
  }
  return {};
}

Error not_ours(int process) {
  return {fmt::format("process {} is not yours to profile", process),
          "Attach as the user that started it, or as root. One that has changed its user, or has forbidden core "
          "dumps, is open to root alone."};
}

Error no_service(int process) {
  if (!proc::is_alive(process))
    return {fmt::format("there is no process {}", process), "Give the id that `ps` shows for the service here."};
  if (memory_file_of(process).is_denied) return not_ours(process);
  if (!proc::mapped_file_named(process, std::string("memfd:") + protocol::kServiceFileName).empty()) {
    return {fmt::format("process {} has closed the descriptor by which it is found", process),
            "Attach to another process of the same service, or restart it with `ulimit -n` at 1024 or more."};
  }
  return {fmt::format("process {} was not started as a service that can be profiled", process),
          fmt::format("Restart it as `causal serve --- PROGRAM`, or with LD_PRELOAD={} and {}=1 in its environment. "
                      "It runs at full speed until you attach.",
                      terminal::shell_quoted(installed_file("lib/libcoz.so").string()), protocol::kServiceVariable)};
}

// Stamps and orders carry times.
void require_our_clock(int process) {
  const auto offset_of = [](const std::string& name) {
    const std::string offsets = read_small_file("/proc/" + name + "/timens_offsets");
    return offsets.substr(0, offsets.find('\n'));
  };
  if (offset_of(std::to_string(process)) == offset_of("self")) return;
  throw Error(fmt::format("process {} has a clock of its own, in a time namespace", process),
              fmt::format("Attach from within that: nsenter --target {0} --time causal attach {0}", process));
}

}  // namespace

int Service::find(int process) {
  for (const Instant end = real_time() + kTimeToStart;; std::this_thread::sleep_for(50ms)) {
    if (!memory_file_of(process).path.empty()) return process;
    std::map<std::uint64_t, int> services;
    for (const int id : proc::descendants_of(process)) {
      if (const MemoryFile file = memory_file_of(id); !file.path.empty()) services.try_emplace(file.inode, id);
    }
    if (services.size() == 1) return services.begin()->second;
    std::vector<int> ids;
    ids.reserve(services.size());
    for (const auto& [inode, id] : services) ids.push_back(id);
    if (!ids.empty()) {
      throw Error(fmt::format("process {} has started several services", process),
                  fmt::format("Name one of them: {}.", fmt::join(ids, ", ")));
    }
    if (real_time() >= end || !proc::is_alive(process)) throw no_service(process);
  }
}

// Filters cannot be compared. As many, in the same control group, are taken to be the same.
bool Service::has_our_filters(int process) {
  const int filters = proc::seccomp_filters_of(process);
  return filters == 0 ||
         (filters == proc::seccomp_filters_of(getpid()) &&
          read_small_file(fmt::format("/proc/{}/cgroup", process)) == read_small_file("/proc/self/cgroup"));
}

Service::Service(int process, Duration period) : Segments(std::to_string(process)) {
  require_our_clock(process);
  file_ = Descriptor(open(memory_file_of(process).path.c_str(), O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK));
  if (!file_) throw errno == EACCES ? not_ours(process) : no_service(process);
  struct stat status {};
  std::uint32_t version = 0;
  if (fcntl(file_.number(), F_GET_SEALS) != protocol::kServiceSeals || fstat(file_.number(), &status) != 0 ||
      status.st_size != sizeof *memory_ || pread(file_.number(), &version, sizeof version, 0) < 0 ||
      version != protocol::kVersion) {
    throw Error(fmt::format("process {} has the runtime of another version of causal", process),
                "Attach with the version that started it, or restart it with this one.");
  }
  if (fcntl(file_.number(), F_OFD_SETLK, &protocol::kLockOfLauncher) != 0) {
    throw Error(fmt::format("process {} is being profiled already", process),
                "Wait for the other `causal attach` to end, or end it.");
  }
  void* memory = mmap(nullptr, sizeof *memory_, PROT_READ | PROT_WRITE, MAP_SHARED, file_.number(), 0);
  if (memory == MAP_FAILED) {
    throw Error(fmt::format("cannot map the service's memory: {}", std::strerror(errno)),
                "Check the limit that `ulimit -v` prints.");
  }
  madvise(memory, sizeof *memory_, MADV_DONTFORK);
  memory_ = static_cast<protocol::ServiceMemory*>(memory);
  inode_ = status.st_ino;
  processes_ = {process};
  prepare(period, proc::seccomp_filters_of(process));
}

Service::~Service() { munmap(memory_, sizeof *memory_); }

bool Service::is_member(int process) const { return memory_file_of(process).inode == inode_; }

// The ids in the ledger may be those of another namespace, and a daemon is no one's descendant.
std::vector<int> Service::live_processes() {
  if (const std::uint32_t joined = ledger().processes.get(); std::exchange(joined_, joined) != joined) {
    for (const int id : proc::all_processes()) {
      if (std::ranges::find(processes_, id) == processes_.end()) processes_.push_back(id);
    }
  }
  std::erase_if(processes_, [&](int id) { return !is_member(id); });
  return processes_;
}

bool Service::has_users() const {
  struct flock wanted = protocol::kLockOfMembers;
  wanted.l_type = F_WRLCK;
  return fcntl(file_.number(), F_OFD_GETLK, &wanted) == 0 && wanted.l_type != F_UNLCK;
}

}  // namespace causal::run
