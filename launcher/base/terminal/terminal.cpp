#include "base/terminal/terminal.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <boost/nowide/utf/utf.hpp>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cstdlib>
#include <cstring>

#include "base/error.h"

namespace causal::terminal {
namespace {

constexpr std::string_view kClearLine = "\r\033[K";
bool status_shown = false;

// The length of the UTF-8 character that begins `text`, or 0 if it is invalid or could disguise other text.
std::size_t safe_character_length(std::string_view text) {
  const char* end = text.data();
  const char32_t code = boost::nowide::utf::utf_traits<char>::decode(end, text.data() + text.size());
  const bool controls = code < 0x20 || (code >= 0x7f && code < 0xa0);
  const bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return !boost::nowide::utf::is_valid_codepoint(code) || controls || reorders ? 0 : end - text.data();
}

int window_width(std::FILE* stream) {
  winsize size{};
  return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

bool understands_escapes(std::FILE* stream) {
  const char* term = std::getenv("TERM");
  return is_terminal(stream) && (term == nullptr || std::string_view(term) != "dumb");
}

void write_stderr(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void print_message(std::string_view label, int colour, std::string_view cause, std::string_view remedy) {
  show_status("");
  std::string text = "causal: ";
  text += uses_colour(stderr) && !label.empty() ? fmt::format("\033[1;{}m{}\033[0m", colour, label) : label;
  text += printable(cause) + '\n';
  while (!remedy.empty()) {
    const std::string_view line = remedy.substr(0, remedy.find('\n'));
    text += "  " + printable(line) + '\n';
    remedy.remove_prefix(std::min(remedy.size(), line.size() + 1));
  }
  write_stderr(text);
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const std::size_t length = safe_character_length(text);
    shown += length != 0 ? text.substr(0, length) : fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return shown;
}

std::string shell_quoted(std::string_view word) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-+./:,=@%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), plain)) return std::string(word);
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + '\'';
}

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) == 1; }

bool uses_colour(std::FILE* stream) {
  const char* refusal = std::getenv("NO_COLOR");
  return understands_escapes(stream) && (refusal == nullptr || *refusal == '\0');
}

int terminal_width(std::FILE* stream) {
  int columns = 0;
  if (const char* asked = std::getenv("COLUMNS")) std::from_chars(asked, asked + std::strlen(asked), columns);
  return columns > 0 ? columns : window_width(stream);
}

void print_output(std::string_view content) {
  const bool whole = std::fwrite(content.data(), 1, content.size(), stdout) == content.size();
  if (std::fflush(stdout) != 0 || !whole) {
    throw Error(fmt::format("cannot write to standard output: {}", std::strerror(errno)),
                "Check where it goes, and that its disk has room.");
  }
}

void print_error(std::string_view cause, std::string_view remedy) { print_message("error: ", 31, cause, remedy); }
void print_warning(std::string_view cause, std::string_view remedy) { print_message("warning: ", 33, cause, remedy); }
void print_note(std::string_view text) { print_message("", 0, text, ""); }

void show_status(std::string_view text) {
  if (text.empty() && !status_shown) return;
  if (!understands_escapes(stderr)) return;
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  if (foreground > 0 && foreground != getpgrp()) return;
  std::string line = printable(text);
  const int width = window_width(stderr);
  if (width > 1 && line.size() >= static_cast<std::size_t>(width)) {
    std::size_t end = width - 1;
    while (end > 0 && (line[end] & 0xc0) == 0x80) --end;
    line.resize(end);
  }
  write_stderr(std::string(kClearLine) + line);
  status_shown = !line.empty();
}

}  // namespace causal::terminal
