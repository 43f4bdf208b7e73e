#include <algorithm>
#include <exception>

#include "base/cli/parser.h"
#include "base/error.h"
#include "base/terminal/terminal.h"
#include "commands/commands.h"

int main(int argc, char** argv) {
  using namespace causal;
  try {
    std::vector<cli::Command> all = commands::all();
    cli::Words words(argv + 1, argv + argc);
    // `cargo causal ARGS` starts our link cargo-causal, with the word "causal" in front.
    if (!words.empty() && words.front() == "causal" && std::string_view(argv[0]).ends_with("cargo-causal")) {
      words.erase(words.begin());
      *std::ranges::find(all, "run", &cli::Command::name) = commands::cargo_run();
    }
    return cli::dispatch(all, std::move(words));
  } catch (const Error& error) {
    terminal::print_error(error.what(), error.remedy());
    return error.status();
  } catch (const std::exception& error) {
    terminal::print_error(error.what(), "");
    return exit_status::kFailure;
  }
}
