#include <exception>

#include "base/cli/parser.h"
#include "base/error.h"
#include "base/terminal/terminal.h"
#include "commands/commands.h"

int main(int argc, char** argv) {
  using namespace causal;
  try {
    return cli::dispatch(commands::all(), {argv + 1, argv + argc});
  } catch (const Error& error) {
    terminal::print_error(error.what(), error.remedy());
    return error.status();
  } catch (const std::exception& error) {
    terminal::print_error(error.what(), "");
    return exit_status::kFailure;
  }
}
