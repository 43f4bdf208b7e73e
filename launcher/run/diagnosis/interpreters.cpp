#include "run/diagnosis/interpreters.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace causal::diagnosis {
namespace {

struct Interpreter {
  std::string_view name;  // Of its executable, or of its library without "lib". A version may follow.
  std::string_view language;
  std::string_view profiler;
};

constexpr Interpreter kInterpreters[] = {{"python", "Python", "py-spy"},
                                         {"jvm", "Java", "async-profiler"},
                                         {"node", "JavaScript", "node --cpu-prof"},
                                         {"ruby", "Ruby", "rbspy"},
                                         {"perl", "Perl", "Devel::NYTProf"}};

bool is_binary_of(const Interpreter& interpreter, const std::string& path) {
  std::string name = std::filesystem::path(path).filename();
  if (name.starts_with("lib")) name.erase(0, 3);
  name.resize(std::min(name.size(), name.find_first_of("0123456789.")));
  if (name.ends_with('-')) name.pop_back();
  return name == interpreter.name;
}

}  // namespace

std::optional<profile::Note> interpreted_code(const TimeByBinary& times) {
  for (const Interpreter& interpreter : kInterpreters) {
    profile::Nanoseconds own{}, generated{}, all{};
    for (const auto& [path, time] : times) {
      all += time;
      if (path.empty()) generated += time;
      if (is_binary_of(interpreter, path)) own += time;
    }
    if (own.count() == 0 || 4 * (own + generated) < all) continue;
    return profile::Note{
        "interpreted", fmt::format("lines of {} cannot be profiled", interpreter.language),
        fmt::format("Only machine code from a file has lines: native libraries, and the interpreter itself, if they "
                    "are built with -g. `--by thread` and `--by process` work too. For the lines of {}, use {}.",
                    interpreter.language, interpreter.profiler)};
  }
  return std::nullopt;
}

}  // namespace causal::diagnosis
