#include "tools/bench/printed_figures.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <regex>
#include <sstream>

#include "counters/usage.h"

namespace causal::bench {

struct PrintedFigure::Pattern {
  std::regex expression;

  // What the group holds, in the last line that matches.
  std::optional<std::string> last_in(const std::string& text) const {
    constexpr std::size_t kLongestLine = 4096;  // The matcher recurses for each character.
    std::optional<std::string> last;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      if (line.ends_with('\r')) line.pop_back();
      line.erase(0, std::max(line.rfind('\r') + 1, line.size() - std::min(line.size(), kLongestLine)));
      if (std::smatch match; std::regex_search(line, match, expression)) last = match[1];
    }
    return last;
  }
};

namespace {

std::optional<double> number_in(std::string text) {
  if (std::regex_match(text, std::regex(R"([1-9]\d{0,2}(,\d{3})+(\.\d+)?)"))) std::erase(text, ',');
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool is_whole = error == std::errc() && end == text.data() + text.size();
  return is_whole && std::isfinite(value) && value >= 0 ? std::optional(value) : std::nullopt;
}

}  // namespace

PrintedFigure::PrintedFigure(const std::string& flag, const std::string& text, Unit unit)
    : name_(text.substr(0, text.find('='))), unit_(unit) {
  const std::string example = fmt::format("Write it as in {} 'requests=Requests/sec: +([0-9.]+)'.", flag);
  counters::require(!name_.empty() && name_ != text, fmt::format("{} {} is not NAME=PATTERN", flag, text), example);
  try {
    pattern_ = std::make_shared<Pattern>(Pattern{std::regex(text.substr(name_.size() + 1))});
  } catch (const std::regex_error& error) {
    throw Error(fmt::format("the pattern of {} is not a regular expression: {}", name_, error.what()), example,
                exit_status::kUsage);
  }
  counters::require(pattern_->expression.mark_count() > 0,
                    fmt::format("the pattern of {} has no brackets around its number", name_), example);
}

void PrintedFigure::record(const Run& run, Result& result) const {
  std::optional<std::string> text = pattern_->last_in(run.output);
  if (!text) text = pattern_->last_in(run.errors);
  result
      .record(
          name_, unit_, text ? number_in(*text) : std::nullopt,
          text ? fmt::format("'{}' is not a number of 0 or more", *text) : "no line of the output matches its pattern")
      .is_of_work = true;
}

}  // namespace causal::bench
