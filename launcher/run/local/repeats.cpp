#include "run/local/repeats.h"

#include "base/error.h"
#include "base/process/repeated_input.h"

namespace causal::run {

process::Exit record_runs(LocalProgram& program, Recorder& recorder, process::Launch launch, std::int64_t runs,
                          bool end_to_end, const std::string& prepare) {
  ProcessTree& processes = program.children();
  std::optional<process::RepeatedInput> input;
  if (runs > 1) input.emplace();
  std::optional<int> first_code;
  // A run that ends otherwise than the first did has not done the same work. The highest codes are a shell's, for a
  // command that crashed or could not be started.
  const auto has_failed = [&] {
    const process::Exit exit = *processes.exit();
    return exit.signal != 0 || exit.code >= exit_status::kNotExecutable || exit.code != first_code.value_or(exit.code);
  };
  const auto finish_whole_run = [&]() -> std::optional<Recorder::WholeRun> {
    if (processes.is_interrupted() || (input && !input->end_run())) return std::nullopt;
    return Recorder::WholeRun{processes.ended(), has_failed() ? profile::Mark::kFailed : profile::Mark::kNone};
  };
  for (std::int64_t run = 1;; ++run) {
    if (!prepare.empty() && !processes.prepare(prepare)) return *processes.exit();
    if (!prepare.empty()) recorder.skip_until_now();
    if (input) launch.input = input->begin_run();
    if (end_to_end) {
      recorder.record_whole_run(
          runs == 1, [&] { processes.start(launch); }, finish_whole_run);
    } else {
      program.begin({});
      processes.start(launch);
      recorder.record_blocks();
    }
    if (recorder.has_stopped()) return processes.terminate();
    if (run == runs || processes.is_interrupted() || has_failed()) return *processes.exit();
    input->end_run();
    first_code = processes.exit()->code;
  }
}

}  // namespace causal::run
