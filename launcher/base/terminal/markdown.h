// Paragraphs and tables as GitHub's Markdown, each ending in a blank line. Their text stays text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/terminal/layout.h"

namespace causal::terminal {

std::string markdown_paragraph(std::string_view text, Tone tone);

// A column with nothing in it is left out.
std::string markdown_table(const std::vector<Column>& columns, const std::vector<std::vector<Cell>>& rows);

}  // namespace causal::terminal
