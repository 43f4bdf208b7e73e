#include "counters/watch.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <csignal>
#include <set>
#include <sstream>

#include "base/error.h"
#include "base/files/small_file.h"
#include "base/proc/processes.h"
#include "base/terminal/terminal.h"
#include "counters/own_usage.h"
#include "counters/usage.h"

namespace causal::counters {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::nanoseconds;

constexpr std::chrono::milliseconds kPollPeriod{4};
constexpr std::chrono::seconds kGrace{2};  // Between asking a program to end and saying that we wait.
constexpr std::int64_t kDefaultPages = 512;
constexpr std::int64_t kMostPages = 1 << 18;
constexpr double kLongestSeconds = 1e8;

bool is_alive(pid_t task) {
  const std::string status = read_small_file(fmt::format("/proc/{}/stat", task));
  if (status.empty()) return false;
  // A leader that has ended stays as a zombie while its other threads run.
  return status.find(") Z ", status.rfind(')')) == std::string::npos || proc::threads_of(task).size() > 1;
}

std::vector<pid_t> parse_ids(const std::string& list) {
  std::vector<pid_t> ids;
  std::istringstream items(list + ',');
  for (std::string item; std::getline(items, item, ',');) {
    pid_t id = 0;
    const char* const end = item.data() + item.size();
    require(std::from_chars(item.data(), end, id).ptr == end && id > 0, fmt::format("'{}' is not a list of ids", list),
            "Give numbers with commas between them, as in 1200,1204.");
    if (!is_alive(id)) throw Error(fmt::format("there is no process or thread {}", id), "Check the id with `ps`.");
    ids.push_back(id);
  }
  return ids;
}

std::optional<nanoseconds> interval_of(const std::string& flag, std::optional<std::int64_t> milliseconds) {
  if (!milliseconds) return std::nullopt;
  require(*milliseconds >= 10 && static_cast<double>(*milliseconds) <= kLongestSeconds, flag + " is out of range",
          "Give milliseconds, from 10 to 100000000.");
  return std::chrono::milliseconds(*milliseconds);
}

// With no program to pass them to, the signals that would end us end the watch instead.
bool sleep_unless_interrupted(nanoseconds span) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM}) sigaddset(&signals, signal);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  const timespec timeout{0, span.count()};
  return sigtimedwait(&signals, nullptr, &timeout) < 0;
}

}  // namespace

std::vector<cli::Option> WatchFlags::options() {
  return {
      {"-p,--pid", "PIDS", "Watch these running processes, and what they start.", &processes},
      {"-t,--tid", "TIDS", "Watch these running threads, and what they start.", &threads},
      {"-C,--cpu", "CPUS", "Watch everything on these CPUs, as in 0-3,8, kernel included. Needs privilege.", &cpus},
      {"-a,--all-cpus", "", "Watch everything on every CPU.", &all_cpus},
      {"--cgroup", "DIR", "Watch this cgroup; a relative path is under /sys/fs/cgroup. Needs privilege.", &cgroup},
      {"-i,--interval", "MS", "Also give the counts for each interval of this many milliseconds.", &interval},
      {"-d,--duration", "SECONDS", "Stop after this long (default: when the target ends, or at Ctrl-C).", &duration},
      {"-k,--kernel", "", "Count in kernel mode too. Needs privilege.", &kernel},
      {"-G,--exclude-host", "", "Count only while a guest of this machine runs.", &exclude_host},
      {"-m,--mmap-pages", "N", "Pages of samples to buffer for each CPU (default 512).", &pages},
      {"-o,--output", "FILE", "Write the report here (default: standard output).", &output},
      {"-q,--quiet", "", "Leave the notes out of the table.", &quiet},
      {"--usage-self", "MS", "Print our own use of CPU and memory on standard error, this often.", &usage_interval},
      {"--json", "", "Report as JSON. The program's own output then goes to standard error.", &json},
  };
}

Watch::Watch(const WatchFlags& flags, cli::Words program, const FileKind& report_kind)
    : is_quiet_(flags.quiet), report_(flags.output.value_or("-"), report_kind) {
  const bool on_threads = flags.processes || flags.threads;
  const bool on_cpus = flags.cpus || flags.all_cpus || flags.cgroup;
  require(on_threads || on_cpus || !program.empty(), "there is nothing to watch",
          "Give a command after ---, a process with -p, or CPUs with -C.");
  require(!on_threads || (!on_cpus && program.empty()), "-p and -t cannot go with CPUs, a cgroup or a command",
          "Choose one target. To watch a process for a while, add --duration.");
  const std::int64_t pages = flags.pages.value_or(kDefaultPages);
  require(pages >= 1 && pages <= kMostPages, "--mmap-pages is out of range", fmt::format("Give 1 to {}.", kMostPages));
  pages_ = std::bit_ceil(static_cast<std::size_t>(pages));
  interval_ = interval_of("--interval", flags.interval);
  usage_interval_ = interval_of("--usage-self", flags.usage_interval);
  if (flags.duration) {
    require(*flags.duration > 0 && *flags.duration <= kLongestSeconds, "--duration is out of range",
            "Give a number of seconds above 0.");
    duration_ = std::chrono::duration_cast<nanoseconds>(std::chrono::duration<double>(*flags.duration));
  }

  modes_ = {.from_exec = !on_threads && !on_cpus,
            .kernel = flags.kernel || on_cpus || flags.exclude_host,
            .guests_only = flags.exclude_host};
  if (on_threads) choose_threads(flags);
  if (on_cpus) choose_cpus(flags);
  if (modes_.from_exec) places_ = {{.thread = 0}};
  if (!program.empty()) launch_ = process::Launch{process::find_program(program.front()), std::move(program)};
  if (flags.json && is_standard_output(flags.output.value_or("-"))) dup2(STDERR_FILENO, STDOUT_FILENO);
}

void Watch::choose_threads(const WatchFlags& flags) {
  if (flags.processes) attached_ = parse_ids(*flags.processes);
  std::set<pid_t> threads;
  for (const pid_t process : attached_) {
    for (const pid_t thread : proc::threads_of(process)) threads.insert(thread);
  }
  for (const pid_t thread : flags.threads ? parse_ids(*flags.threads) : std::vector<pid_t>{}) {
    threads.insert(thread);
    attached_.push_back(thread);
  }
  for (const pid_t thread : threads) places_.push_back({.thread = thread});
}

void Watch::choose_cpus(const WatchFlags& flags) {
  const std::vector<int> online = online_cpus();
  const auto cpus = flags.cpus ? parse_number_list(*flags.cpus) : online;
  require(
      cpus && std::includes(online.begin(), online.end(), cpus->begin(), cpus->end()),
      fmt::format("'{}' is not a list of online CPUs", flags.cpus.value_or("")),
      fmt::format("Give numbers and ranges, as in 0-3,8. The highest here is {}.", online.empty() ? 0 : online.back()));
  if (flags.cgroup) {
    const auto path = std::filesystem::path("/sys/fs/cgroup") / *flags.cgroup;
    cgroup_ = Descriptor(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    require(cgroup_ && std::filesystem::exists(path / "cgroup.procs"), fmt::format("{} is not a cgroup", path.string()),
            "A process's cgroup is in /proc/PID/cgroup.");
  }
  for (const int cpu : *cpus) places_.push_back({.cpu = cpu, .cgroup = cgroup_.number()});
}

std::string Watch::label(std::size_t place) const {
  if (modes_.from_exec) return "command";
  const Place& where = places_[place];
  return where.thread > 0 ? fmt::format("thread {}", where.thread) : fmt::format("cpu {}", where.cpu);
}

bool Watch::attached_have_ended() const {
  return !attached_.empty() && std::none_of(attached_.begin(), attached_.end(), is_alive);
}

process::Exit Watch::run(const Observer& observer) {
  std::optional<process::Child> child;
  if (launch_) child.emplace(*launch_);
  if (!child && !duration_ && !is_quiet_) terminal::print_note("watching; press Ctrl-C to stop and see the report");
  const Clock::time_point start = Clock::now();
  nanoseconds next_interval = interval_.value_or(nanoseconds::max());
  nanoseconds next_usage = usage_interval_.value_or(nanoseconds::max());
  OwnUsage usage;
  std::optional<process::Exit> exit;
  for (bool going = true; going;) {
    const nanoseconds span = std::clamp<nanoseconds>(next_interval - (Clock::now() - start), {}, kPollPeriod);
    if (child) exit = child->wait_for(span);
    going = child ? !exit : sleep_unless_interrupted(span) && !attached_have_ended();
    elapsed_ = Clock::now() - start;
    observer.poll();
    if (is_stopped_ || (duration_ && elapsed_ >= *duration_)) going = false;
    if (usage_interval_ && elapsed_ >= next_usage) {
      terminal::print_note(usage.text());
      next_usage = elapsed_ + *usage_interval_;
    }
    if (interval_ && (elapsed_ >= next_interval || !going)) {
      observer.interval(seconds());
      next_interval = (elapsed_ / *interval_ + 1) * *interval_;
    }
  }
  if (child && !exit) end(*child, observer);
  return exit.value_or(process::Exit{});
}

// It is never killed: it may be saving its work.
void Watch::end(process::Child& child, const Observer& observer) {
  child.send(SIGTERM);
  for (auto notice = Clock::now() + kGrace; !child.wait_for(kPollPeriod); observer.poll()) {
    if (Clock::now() < notice) continue;
    terminal::print_note(
        fmt::format("waiting for the program to end after SIGTERM; `kill -9 {}` ends it now", child.pid()));
    notice = Clock::time_point::max();
  }
}

double Watch::seconds() const { return std::chrono::duration<double>(elapsed_).count(); }

}  // namespace causal::counters
