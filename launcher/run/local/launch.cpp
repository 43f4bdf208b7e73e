#include "run/local/launch.h"

namespace causal::run {

std::vector<profile::Note> foreseen_troubles(const Program& program, const Options& options,
                                             const std::vector<OpenBinary*>& in_scope) {
  if (const auto obstacle = injection::obstacle(program.path, program.executable))
    return {{"obstacle", obstacle->cause, obstacle->remedy}};
  std::vector<profile::Note> notes;
  const auto has_lines = [](const OpenBinary* file) { return file->binary->has_debug_info(); };
  const bool needs_lines = options.kinds.contains(profile::TargetKind::kLine) ||
                           options.kinds.contains(profile::TargetKind::kFile) ||
                           options.kinds.contains(profile::TargetKind::kCall);
  // A program that loads or starts other code may be only its wrapper.
  if (needs_lines && !in_scope.empty() && std::none_of(in_scope.begin(), in_scope.end(), has_lines) &&
      !program.executable.loads_more_code) {
    notes.push_back(diagnosis::no_debug_info(in_scope.front()->path));
  }
  const auto is_sanitizer = [](const std::string& name) {
    return name.starts_with("libasan") || name.starts_with("libtsan");
  };
  if (std::any_of(program.executable.needed.begin(), program.executable.needed.end(), is_sanitizer)) {
    notes.push_back({"sanitizer", "the program is built with a sanitizer",
                     "Its timings are not those of a normal build. Profile the build that you ship."});
  }
  return notes;
}

InjectedLaunch::InjectedLaunch(const Program& program, const Options& options, LocalProgram& subject, Monitor& monitor,
                               const std::optional<std::filesystem::path>& companion)
    : companion_(companion),
      launch_{program.path, program.arguments,
              preload_.settings(program.executable, companion_ ? &*companion_ : nullptr)} {
  launch_.settings.push_back(subject.setting());
  // The loader of a 32-bit program would complain, on the program's own stderr, of a library that it cannot load.
  if (program.executable.kind == symbols::Executable::Kind::kThirtyTwoBit) launch_.settings.clear();
  for (const profile::Note& note : foreseen_troubles(program, options, subject.first_binaries())) monitor.warn(note);
}

}  // namespace causal::run
