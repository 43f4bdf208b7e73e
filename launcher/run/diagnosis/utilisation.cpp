#include "run/diagnosis/utilisation.h"

#include <algorithm>

#include "base/proc/processes.h"

namespace causal::diagnosis {
namespace {

constexpr std::size_t kMostWatched = 512;
constexpr double kShareOfWorker = 0.01;

}  // namespace

void Utilisation::look(const std::vector<int>& processes, std::chrono::steady_clock::time_point time) {
  const auto note = [](std::map<int, Account>& accounts, int id, auto read) {
    if (accounts.size() == kMostWatched && !accounts.contains(id)) return;
    const std::chrono::nanoseconds used = read();
    Account& account = accounts.try_emplace(id, Account{used}).first->second;
    account.latest = std::max(account.latest, used);
  };
  for (const int id : processes) {
    note(processes_, id, [&] { return proc::cpu_time_of(id); });
    for (const int thread : proc::threads_of(id)) note(threads_, thread, [&] { return proc::runnable_time_of(id, thread); });
  }
  first_look_ = first_look_.value_or(time);
  if (!processes.empty()) elapsed_ = time - *first_look_;
}

// Threads that come and go show only in the time of their process.
std::optional<double> Utilisation::share() const {
  if (elapsed_ < std::chrono::milliseconds(100)) return std::nullopt;
  const auto share_of = [&](const Account& account) {
    return std::chrono::duration<double>(account.latest - account.first) / elapsed_;
  };
  double busiest = 0;
  double workers = 0;
  double all = 0;
  for (const auto& [id, thread] : threads_) {
    busiest = std::max(busiest, share_of(thread));
    workers += share_of(thread) >= kShareOfWorker ? 1 : 0;
  }
  for (const auto& [id, process] : processes_) all += share_of(process);
  return std::min(std::max(busiest, all / std::max(workers, 1.0)), 1.0);
}

}  // namespace causal::diagnosis
