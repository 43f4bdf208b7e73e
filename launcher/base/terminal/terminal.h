// What is written for a person to read: messages on stderr, colour, and text that must stay text.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace causal::terminal {

// `text` with control characters, direction overrides and invalid UTF-8 shown as escapes.
std::string printable(std::string_view text);

// `word` as a shell needs it, for commands that the user is told to type.
std::string shell_quoted(std::string_view word);

bool is_terminal(std::FILE* stream);

// False for files and pipes, for TERM=dumb, and where NO_COLOR is set.
bool uses_colour(std::FILE* stream);

// Columns of the terminal behind `stream`, or 0 if there is none.
int terminal_width(std::FILE* stream);

// Throws Error if standard output does not take it all.
void print_output(std::string_view content);

// Each writes to stderr after "causal: ", makes its text printable, and never throws if stderr is gone.
void print_error(std::string_view cause, std::string_view remedy);
void print_warning(std::string_view cause, std::string_view remedy);
void print_note(std::string_view text);

// One line on stderr that is rewritten in place; empty text removes it. It does nothing off a terminal.
void show_status(std::string_view text);

}  // namespace causal::terminal
