#include "commands/huge_page_trial.h"

#include <fmt/format.h>

#include <cstdlib>

#include "base/error.h"
#include "base/terminal/terminal.h"
#include "tools/bench/flags.h"
#include "tools/tlb/huge_pages.h"

namespace causal::commands {
namespace {

// One huge page takes the place of 512 faults, so a program that got any has far fewer.
constexpr double kLeastFaultsSaved = 256;

std::string malloc_tunable() {
  const char* const present = std::getenv("GLIBC_TUNABLES");
  return fmt::format("GLIBC_TUNABLES={}{}glibc.malloc.hugetlb=1", present != nullptr ? present : "",
                     present != nullptr ? ":" : "");
}

double mean_faults(const bench::Result& result) { return bench::summarise(result.values(bench::kPageFaults)).mean; }

}  // namespace

bench::Results try_huge_pages(const cli::Words& program, std::optional<std::int64_t> runs) {
  const std::string mode = tlb::transparent_huge_page_mode();
  if (mode.empty() || mode == "never") {
    throw Error("this machine has transparent huge pages turned off",
                "Run `echo madvise | sudo tee /sys/kernel/mm/transparent_hugepage/enabled`.");
  }
  std::string command = terminal::shell_quoted(process::find_program(program.front()));
  for (std::size_t i = 1; i < program.size(); ++i) command += ' ' + terminal::shell_quoted(program[i]);
  bench::Benchmark benchmark = bench::plan_benchmark({.commands = {command, command},
                                                      .names = {"without huge pages", "with huge pages"},
                                                      .warmups = 1,
                                                      .runs = runs,
                                                      .no_shell = true});
  benchmark.candidates[0].command.job.forbid_huge_pages = true;
  benchmark.candidates[1].command.job.launch.settings.push_back(malloc_tunable());

  bench::Results results = measure(benchmark);
  if (results.commands.size() < 2) return results;
  results.notes.emplace_back(
      mean_faults(results.commands[0]) - mean_faults(results.commands[1]) >= kLeastFaultsSaved
          ? "the difference includes that of fewer page faults, not only of fewer TLB misses"
          : "page faults hardly fell, so the program seems to have got no huge pages: it has little memory, or does "
            "not get it from the malloc of glibc 2.35 or later; call madvise(MADV_HUGEPAGE) on its large mappings");
  return results;
}

}  // namespace causal::commands
