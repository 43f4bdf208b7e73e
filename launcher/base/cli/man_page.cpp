#include "base/cli/man_page.h"

#include <fmt/format.h>

#include "base/cli/help.h"
#include "base/error.h"

namespace causal::cli {
namespace {

std::string roff(const std::string& text) {
  std::string escaped = "\\&";
  for (const char c : text) {
    escaped += c == '\\' ? "\\e" : c == '-' ? "\\-" : c == '\'' ? "\\(aq" : c == '`' ? "\\(ga" : std::string(1, c);
  }
  return escaped;
}

std::string item(const std::string& term, const std::string& meaning) {
  return fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(term), roff(meaning));
}

std::string section_for(const Command& command) {
  std::string text =
      fmt::format(".SS \"causal {} {}\"\n{}.\n", roff(command.name), roff(command.usage), roff(command.summary));
  for (const Option& option : command.options) text += item(option_synopsis(option), option.help);
  text += ".PP\nExamples:\n.RS\n.nf\n";
  for (const std::string& example : command.examples) text += roff(example) + '\n';
  return text + ".fi\n.RE\n";
}

}  // namespace

std::string man_page(const std::vector<Command>& commands, const std::string& version) {
  std::string text = fmt::format(".TH CAUSAL 1 \"\" \"causal {}\"\n.ad l\n", version);
  text +=
      ".SH NAME\ncausal \\- predict what making a line of code faster would gain\n"
      ".SH SYNOPSIS\n.B causal\n.I COMMAND\n[\\fIOPTIONS\\fR]\n"
      ".SH DESCRIPTION\nAn ordinary profiler says where time goes.\n.B causal\n"
      "speeds up one line at a time, virtually, by pausing everything else, and measures what that does to the\n"
      "program's progress points. Build the program with \\fB\\-g\\fR, and put \\fBCOZ_PROGRESS;\\fR from\n"
      "\\fI<coz.h>\\fR where a unit of work ends.\n.SH COMMANDS\n";
  for (const Command& command : commands) text += section_for(command);
  text +=
      ".SH EXIT STATUS\n\\fBrun\\fR and \\fBheap\\fR exit as the program did, and die of its signal if it died of "
      "one.\n";
  text += item("0", "Success; also when --duration or --until-sure ended the program.");
  text += item(std::to_string(exit_status::kFailure), "An error, or a problem that doctor found.");
  text += item(std::to_string(exit_status::kUsage), "The command line is wrong.");
  text += item(std::to_string(exit_status::kCheckFailed), "--fail-if-slower or --fail-if-found tripped.");
  text += item(std::to_string(exit_status::kNotExecutable), "The program cannot be executed.");
  text += item(std::to_string(exit_status::kNotFound), "The program was not found.");
  text += ".SH ENVIRONMENT\n" + item("NO_COLOR", "If set and not empty, nothing is coloured.");
  text += item("BROWSER", "The browser that plot opens.");
  text += item("CAUSAL_SESSION, LD_PRELOAD", "Set for the program by run. A child that loses them is not profiled.");
  return text + ".SH SEE ALSO\nThe manual in \\fIshare/doc/causal\\fR of the installation.\n";
}

}  // namespace causal::cli
