#include "symbols/module_keeper.h"

#include <linux/futex.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <utility>

namespace causal::symbols {
namespace {

using loader::Module;
using loader::ModuleId;

constexpr std::size_t kMostCopiedBytes = 256 << 20;

std::size_t most_descriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur / 2;
}

void wake(std::atomic<std::uint32_t>& word) { syscall(SYS_futex, &word, FUTEX_WAKE, 1); }

// Has the kernel clear the calling thread's id from `word` when the thread ends, even by SIGKILL. A robust mutex would
// do that too, but keeps pointers beside the word, where the program could overwrite them.
void sign_until_death(std::atomic<std::uint32_t>& word) {
  static thread_local robust_list_head head;
  static thread_local robust_list entry;
  entry.next = &head.list;
  head = {{&entry}, reinterpret_cast<long>(&word) - reinterpret_cast<long>(&entry), nullptr};
  syscall(SYS_set_robust_list, &head, sizeof head);
  word.store(static_cast<pid_t>(syscall(SYS_gettid)));
}

}  // namespace

ModuleKeeper::ModuleKeeper(loader::ModuleTable& table, std::vector<int> processes)
    : table_(table), processes_(std::move(processes)), is_served_(loader::kMostModules) {
  // Signals are for the main thread, which waits for them.
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  thread_ = std::thread(&ModuleKeeper::keep, this);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  is_started_.wait(false);
}

ModuleKeeper::~ModuleKeeper() {
  is_stopping_.store(true);
  table_.doorbell.fetch_add(1);
  wake(table_.doorbell);
  thread_.join();
}

void ModuleKeeper::keep() {
  if (processes_.empty()) sign_until_death(table_.keeper);
  is_started_.store(true);
  is_started_.notify_one();
  for (std::uint32_t rings = 0; !is_stopping_.load();) {
    syscall(SYS_futex, &table_.doorbell, FUTEX_WAIT, rings, nullptr);
    rings = table_.doorbell.load();
    serve_all();
    table_.keeper_is_late.store(0);
  }
  table_.keeper.store(0);
}

void ModuleKeeper::serve_all() {
  for (std::size_t i = 0; i < loader::kMostModules && table_.identities[i].load() != 0; ++i) {
    const auto id = static_cast<ModuleId>(i);
    const std::optional<LoadedModule> loaded = is_served_[i] ? std::nullopt : description_of(id);
    if (!loaded) continue;
    is_served_[i] = true;
    hold(id, open(*loaded));
    table_[id].state.store(Module::kServed);
    wake(table_[id].state);
  }
}

std::optional<LoadedModule> ModuleKeeper::description_of(ModuleId id) const {
  if (id >= loader::kUnknownModule || table_[id].state.load() == Module::kBlank) return std::nullopt;
  const Module& module = table_[id];
  return LoadedModule{table_.identities[static_cast<std::size_t>(id)].load(), module.role, module.process,
                      module.address, std::string(module.path, strnlen(module.path, sizeof module.path))};
}

// The process that entered it may be long gone, and gave the id that it has in its own namespace.
ModuleFile ModuleKeeper::open(LoadedModule loaded) const {
  constexpr std::size_t kMostAsked = 16;
  if (processes_.empty()) return open_module(loaded);
  ModuleFile file;
  for (std::size_t i = 0; i < std::min(processes_.size(), kMostAsked) && file.elf == nullptr; ++i) {
    loaded.process = processes_[i];
    file = open_module(loaded);
  }
  return file;
}

// A test suite may run thousands of programs. The oldest are let go, and looked for again if they are asked for.
void ModuleKeeper::hold(ModuleId id, ModuleFile file) {
  const auto copied = [](const ModuleFile& held) { return held.elf->is_copy() ? held.elf->contents().size() : 0; };
  const std::lock_guard lock(mutex_);
  if (file.elf != nullptr && file.elf->descriptor() >= 0) {
    costly_.push_back(id);
    copied_bytes_ += copied(file);
  }
  files_[id] = std::move(file);
  new_.push_back(id);
  for (; costly_.size() > most_descriptors() || copied_bytes_ > kMostCopiedBytes; costly_.pop_front()) {
    copied_bytes_ -= copied(files_.extract(costly_.front()).mapped());
  }
}

std::optional<ModuleFile> ModuleKeeper::find(ModuleId id) {
  const std::lock_guard lock(mutex_);
  if (const auto held = files_.find(id); held != files_.end()) return held->second;
  const std::optional<LoadedModule> loaded = description_of(id);
  return loaded ? std::optional(open(*loaded)) : std::nullopt;
}

// Its entry stays blank, so the thread passes it over.
ModuleId ModuleKeeper::enter(const ModuleFile& file) {
  const loader::ModuleTable::Place place = table_.find_or_add(file.identity);
  const std::lock_guard lock(mutex_);
  if (place.is_new) files_[place.id] = file;
  return place.id;
}

std::vector<ModuleId> ModuleKeeper::take_new() {
  const std::lock_guard lock(mutex_);
  return std::exchange(new_, {});
}

}  // namespace causal::symbols
