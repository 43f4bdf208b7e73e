#include <fmt/format.h>

#include <charconv>

#include "base/error.h"
#include "base/proc/processes.h"
#include "base/terminal/terminal.h"
#include "commands/commands.h"
#include "commands/profiling.h"
#include "run/local/point_chooser.h"
#include "run/local/process_watch.h"
#include "run/local/service.h"

namespace causal::commands {
namespace {

constexpr double kAttachSeconds = 30;
constexpr double kSafeSlowdown = 5;
constexpr const char* kSafePause = "5ms";
// Until the threads have woken, and the first samples have shown where the load comes from.
constexpr Duration kTimeToArrive = 40ms;

struct AttachFlags : RunFlags {
  std::string process;
};

int process_id_in(const std::string& text) {
  int id = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), id);
  if (error == std::errc() && end == text.data() + text.size() && id > 0) return id;
  throw Error(text.empty() ? "no process was named" : fmt::format("{} is not the id of a process", text),
              "Give that of the service, as in: causal attach $(pidof -s server)", exit_status::kUsage);
}

// In a container whose every process is a service, this one would be paused by its own experiments.
void leave_own_service() {
  if (std::getenv(protocol::kServiceVariable) == nullptr) return;
  unsetenv(protocol::kServiceVariable);
  process::become({proc::executable_of(getpid()), proc::command_of(getpid())});
}

// A filter that we are not under ourselves may kill the service for opening a perf event.
Sampler sampler_for(const RunFlags& flags, int process) {
  if (flags.sampler != "auto" || run::Service::has_our_filters(process)) return choose_sampler(flags);
  return choose_sampler(flags, perf::Refusal{"the service is under a seccomp filter",
                                             "If that allows perf_event_open, say so with --sampler perf."});
}

int attach_to_service(AttachFlags& flags) {
  leave_own_service();
  if (!flags.until_sure) flags.duration = flags.duration.value_or(kAttachSeconds);
  run::Options options = flags.options();
  options.warmup = std::max(options.warmup, kTimeToArrive);
  const int process = run::Service::find(process_id_in(flags.process));
  const Sampler sampler = sampler_for(flags, process);
  std::optional<OpenProfile> profile;
  {
    run::Service service(process, sampler.uses_perf ? tuning::kShortestPeriod : 0ns);
    run::LocalProgram subject(service, options);
    run::ProcessWatch watch([&] { return service.has_users(); });
    subject.follow(watch);
    std::error_code gone;
    profile.emplace(flags, proc::command_of(process),
                    std::filesystem::read_symlink(proc::folder_of(process) + "/cwd", gone), sampler);
    run::Recorder recorder(subject, options, profile->writer(), std::random_device()());
    if (flags.verbose) recorder.on_slice = print_slice;
    run::Monitor monitor(subject, options, recorder, profile->writer());
    if (sampler.warning) monitor.warn(*sampler.warning);
    std::optional<run::PointChooser> chooser;
    if (options.progress.empty() && sampler.uses_perf) chooser.emplace(subject, recorder, monitor);
    recorder.record_blocks();
    subject.let_go();
    monitor.close();
    if (!service.has_users()) terminal::print_note("the service has ended, or has replaced itself by exec");
  }
  profile->print_report();
  if (!profile->writer().failure().empty()) return exit_status::kFailure;
  profile->require_result();
  return 0;
}

std::vector<cli::Option> attach_options(AttachFlags& flags) {
  flags.max_slowdown = kSafeSlowdown;
  flags.max_pause = kSafePause;
  const std::map<std::string, std::string> reworded = {
      {"--duration",
       fmt::format("Let go after this long (default: {}, or no limit with --until-sure).", kAttachSeconds)},
      {"--until-sure", "Let go once the leaders are known to --precision."},
      {"--max-slowdown",
       fmt::format("Lose at most this much throughput over any ten seconds; 100 is no limit (default: {}).",
                   kSafeSlowdown)},
      {"--max-pause", fmt::format("Stall a thread for at most this long at once, or none (default: {}).", kSafePause)},
      {"--end-to-end", ""},
      {"--runs", ""},
      {"--prepare", ""},
      {"--rank", ""},
  };
  std::vector<cli::Option> options{{"process", "PID", "The service, or a process that started it.", &flags.process}};
  for (cli::Option& option : flags.all_options()) {
    if (reworded.contains(option.names)) option.help = reworded.at(option.names);
    if (!option.help.empty()) options.push_back(std::move(option));
  }
  return options;
}

}  // namespace

cli::Command attach() {
  const auto flags = std::make_shared<AttachFlags>();
  return {
      .name = "attach",
      .summary = "Profile a running service within a budget, and leave it running",
      .usage = "[OPTIONS] PID",
      .options = attach_options(*flags),
      .examples = {"causal attach 4242 --duration 30", "causal attach 4242 -p handle_request --max-slowdown 20"},
      .execute = [flags](const cli::Words&) { return attach_to_service(*flags); },
  };
}

}  // namespace causal::commands
