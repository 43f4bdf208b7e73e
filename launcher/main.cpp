#include <exception>

#include "cli/error.h"
#include "cli/parser.h"
#include "cli/terminal.h"
#include "commands/commands.h"

int main(int argc, char** argv) {
  using namespace causal;
  try {
    return cli::dispatch(commands::all(), {argv + 1, argv + argc});
  } catch (const Error& error) {
    cli::print_error(error.what(), error.remedy());
    return error.status();
  } catch (const std::exception& error) {
    cli::print_error(error.what(), "");
    return exit_status::kFailure;
  }
}
