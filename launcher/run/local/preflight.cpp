#include "run/local/preflight.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.h"
#include "base/process/child.h"
#include "profile/target.h"
#include "run/local/named_places.h"
#include "symbols/shared_libraries.h"

namespace causal::run {
namespace {

constexpr const char* kLaterCode =
    "If it is in a library that is loaded later, or in a child program, add `-b MAIN -b PATH`.";

bool may_start_others(const Program& program) {
  if (program.executable.kind != symbols::Executable::Kind::kDynamic || program.executable.loads_more_code) return true;
  return std::ranges::any_of(symbols::linked_libraries(program.path), [](const std::string& library) {
    const symbols::ModuleFile file = symbols::open_module(library, false);
    return file.elf == nullptr || symbols::inspect_executable(library).loads_more_code;
  });
}

void check_line(const Place& place, bool is_target, const Options& options, const std::vector<OpenBinary*>& known) {
  std::vector<std::string> nearest;
  for (OpenBinary* file : known) {
    const symbols::LineSearch search = file->binary->find_line(place.line->file, place.line->line);
    if (!is_target && !search.entries.empty()) return;
    for (const symbols::SourceLine& match : search.matches) {
      if (options.scope.includes_source(match.file)) return;
    }
    if (!search.matches.empty()) {
      throw Error(fmt::format("{} is out of scope", place.text),
                  fmt::format("Add --source-scope {}.", search.matches.front().file));
    }
    for (const symbols::SourceLine& line : search.nearest)
      nearest.push_back(fmt::format("{}:{}", place.line->file, line.line));
  }
  if (!nearest.empty()) {
    throw Error(fmt::format("there is no code at {}", place.text),
                fmt::format("The nearest lines that have some: {}.", fmt::join(nearest, ", ")));
  }
  if (!is_whole_scope(known, options)) return;
  throw Error(fmt::format("the program has no code from a file named {}", place.line->file),
              fmt::format("Check its spelling, and that it is built with -g. {}", kLaterCode));
}

void check_function(const std::string& name, const std::vector<OpenBinary*>& searched) {
  const auto has_it = [&](OpenBinary* file) { return file->binary && !file->binary->find_function(name).empty(); };
  if (std::ranges::any_of(searched, has_it)) return;
  throw Error(fmt::format("the program has no function named {}", name),
              fmt::format("{}Give its name without parameters, or give FILE:LINE. {}", close_names(name, searched),
                          kLaterCode));
}

void check_target(const Place& place, const Options& options, const std::vector<OpenBinary*>& known) {
  if (place.line) return check_line(place, true, options, known);
  if (is_whole_scope(known, options)) check_function(place.text, known);
}

void check_binary_scope(const Program& program, const Options& options, const std::vector<OpenBinary*>& known) {
  const std::vector<std::string>& patterns = options.scope.binaries;
  const auto is_file = [](const std::string& pattern) { return access(pattern.c_str(), F_OK) == 0; };
  if (patterns.empty() || !known.empty() || may_start_others(program) ||
      std::any_of(patterns.begin(), patterns.end(), is_file))
    return;
  throw Error(fmt::format("--binary-scope {} matches nothing", fmt::join(patterns, ", ")),
              fmt::format("Write MAIN for the program itself, and % as the wildcard. It loads: {}.",
                          fmt::join(symbols::linked_libraries(program.path), ", ")));
}

void check_source_scope(const Program& program, const Options& options, const std::vector<OpenBinary*>& known) {
  if (options.scope.sources.empty() || !is_whole_scope(known, options)) return;
  const symbols::Scope by_default;
  std::string example;
  for (OpenBinary* file : known) {
    for (const std::string& source : file->binary->source_files()) {
      if (options.scope.includes_source(source)) return;
      if (example.empty() && by_default.includes_source(source)) example = source;
    }
  }
  if (may_start_others(program)) return;
  throw Error(fmt::format("--source-scope {} matches nothing", fmt::join(options.scope.sources, ", ")),
              fmt::format("The wildcard is %. The program's sources have paths such as {}.", example));
}

}  // namespace

Program Program::named(const std::vector<std::string>& words, const std::string& command) {
  if (words.empty()) {
    throw Error("no program was given", fmt::format("Put it after three dashes: causal {} --- ./app ARGS", command),
                exit_status::kUsage);
  }
  const std::string path = process::find_program(words.front());
  return {path, words, symbols::inspect_executable(path)};
}

std::vector<OpenBinary*> binaries_in_scope(const Program& program, const Options& options, Binaries& binaries) {
  std::vector<OpenBinary*> known;
  if (program.executable.kind != symbols::Executable::Kind::kDynamic) return known;
  known.push_back(&binaries.open(program.path, true));
  // Asking the loader takes a process. With nothing to look for in them, the libraries are met as the program runs.
  const bool is_enough = known[0]->in_scope && known[0]->binary->has_debug_info() &&
                         program.executable.uses_progress_points && options.fixed.empty() && options.progress.empty() &&
                         options.scope.sources.empty();
  for (const std::string& library : is_enough ? std::vector<std::string>() : symbols::linked_libraries(program.path)) {
    if (options.scope.may_include_binary(library, false)) known.push_back(&binaries.open(library, false));
  }
  std::erase_if(known, [](const OpenBinary* file) { return !file->in_scope; });
  return known;
}

bool is_whole_scope(const std::vector<OpenBinary*>& known, const Options& options) {
  const auto has_lines = [](const OpenBinary* file) { return file->is_executable && file->binary->has_debug_info(); };
  return options.scope.binaries.empty() && std::any_of(known.begin(), known.end(), has_lines);
}

void check_options(const Program& program, const Options& options, const std::vector<OpenBinary*>& known,
                   Binaries& binaries) {
  check_binary_scope(program, options, known);
  check_source_scope(program, options, known);
  std::vector<OpenBinary*> loaded = known;
  const bool names_function = std::ranges::any_of(options.progress, [](const Place& place) { return !place.line; });
  if (names_function && is_whole_scope(known, options)) {
    for (const std::string& library : symbols::linked_libraries(program.path)) {
      if (OpenBinary& file = binaries.open(library, false); !file.in_scope) loaded.push_back(&file);
    }
  }
  check_places(options, known, loaded);
}

void check_places(const Options& options, const std::vector<OpenBinary*>& known,
                  const std::vector<OpenBinary*>& loaded) {
  for (const Place& place : options.fixed) {
    if (profile::is_code(place.kind)) check_target(place, options, known);
  }
  if (options.caller) check_target(*options.caller, options, known);
  for (const Place& place : options.progress) {
    if (place.line) check_line(place, false, options, known);
    if (!place.line && is_whole_scope(known, options)) check_function(place.text, loaded);  // It may be in any library.
  }
}

}  // namespace causal::run
