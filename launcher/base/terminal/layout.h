// Text fitted to a terminal's width, or spelled as Markdown. Whatever passes through here is made printable.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace causal::terminal {

// The parameters of the escape sequence, or 0 for none.
enum class Tone { kPlain = 0, kBold = 1, kFaint = 2, kBad = 31, kGood = 32 };

struct Column {
  // The last two are aligned left, and may lose their start. A name gives way sooner than a place.
  enum class Fit { kLeft, kRight, kName, kPlace };

  std::string heading;
  Fit fit = Fit::kLeft;
};

struct Cell {
  std::string text;
  Tone tone = Tone::kPlain;
};

class Layout {
 public:
  Layout(std::size_t width, bool colour, bool markdown = false) : width_(width), colour_(colour), markdown_(markdown) {}

  std::size_t width() const { return width_; }

  // Wrapped at spaces, with later lines indented.
  void paragraph(std::string_view text, Tone tone = Tone::kPlain);
  // A column with nothing in it is left out.
  void table(const std::vector<Column>& columns, const std::vector<std::vector<Cell>>& rows);
  void blank_line();

  const std::string& text() const { return text_; }

 private:
  std::string toned(const std::string& text, Tone tone) const;

  std::size_t width_;
  bool colour_;
  bool markdown_;
  std::string text_;
};

}  // namespace causal::terminal
