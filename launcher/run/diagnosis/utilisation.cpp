#include "run/diagnosis/utilisation.h"

#include <algorithm>

namespace causal::diagnosis {
namespace {

constexpr std::size_t kMostWatched = 512;
constexpr double kShareOfWorker = 0.01;

}  // namespace

void Utilisation::look(const std::vector<int>& processes, std::chrono::steady_clock::time_point time) {
  const auto note = [](std::map<int, Account>& accounts, int id, auto read) {
    if (accounts.size() == kMostWatched && !accounts.contains(id)) return;
    const proc::RunnableTime used = read();
    Account& account = accounts.try_emplace(id, Account{used}).first->second;
    if (used.ran >= account.latest.ran) account.latest = used;  // Otherwise it has just ended.
  };
  for (const int id : processes) {
    note(processes_, id, [&] { return proc::RunnableTime{proc::cpu_time_of(id)}; });
    for (const int thread : proc::threads_of(id))
      note(threads_, thread, [&] { return proc::runnable_time_of(id, thread); });
  }
  first_look_ = first_look_.value_or(time);
  if (!processes.empty()) elapsed_ = time - *first_look_;
}

// Threads that come and go show only in the time of their process.
std::optional<double> Utilisation::share() const {
  if (elapsed_ < std::chrono::milliseconds(100)) return std::nullopt;
  const auto runnable = [&](const Account& account) {
    return share_of(account.latest.ran - account.first.ran + account.latest.queued - account.first.queued);
  };
  double busiest = 0;
  double workers = 0;
  double all = 0;
  for (const auto& [id, thread] : threads_) {
    busiest = std::max(busiest, runnable(thread));
    workers += runnable(thread) >= kShareOfWorker ? 1 : 0;
  }
  for (const auto& [id, process] : processes_) all += runnable(process);
  return std::min(std::max(busiest, all / std::max(workers, 1.0)), 1.0);
}

double Utilisation::queued_share() const {
  std::chrono::nanoseconds longest{};
  for (const auto& [id, thread] : threads_) longest = std::max(longest, thread.latest.queued - thread.first.queued);
  return elapsed_ >= std::chrono::seconds(1) ? share_of(longest) : 0;
}

}  // namespace causal::diagnosis
