#include "tools/bench/command_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/error.h"

namespace causal::bench {
namespace {

constexpr std::size_t kMostDigits = 18;

bool is_among(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

std::size_t decimals_of(const std::string& number) {
  const std::size_t point = number.find('.');
  return point == std::string::npos ? 0 : number.size() - point - 1;
}

// `number` times ten to the power of `decimals`.
std::int64_t in_units(const std::string& number, std::size_t decimals) {
  std::string digits = number;
  if (const std::size_t point = digits.find('.'); point != std::string::npos) digits.erase(point, 1);
  const bool has_digit = digits.find_first_of("0123456789") != std::string::npos;
  digits.append(decimals - decimals_of(number), '0');
  std::int64_t units = 0;
  const char* const end = digits.data() + digits.size();
  if (!has_digit || digits.size() > kMostDigits || std::from_chars(digits.data(), end, units).ptr != end) {
    throw Error(fmt::format("'{}' is not a number that a scan can use", number),
                fmt::format("Give whole or decimal numbers of up to {} digits, as in -P size 1 8.", kMostDigits),
                exit_status::kUsage);
  }
  return units;
}

std::string from_units(std::int64_t units, std::size_t decimals) {
  std::string digits = fmt::format("{:0{}}", std::abs(units), decimals + 1);
  if (decimals > 0) digits.insert(digits.size() - decimals, 1, '.');
  return units < 0 ? '-' + digits : digits;
}

}  // namespace

SplitCommand split_command(std::string_view text) {
  SplitCommand split;
  bool in_word = false;
  char quote = 0;
  const auto word = [&]() -> std::string& {
    if (!in_word) split.words.emplace_back();
    in_word = true;
    return split.words.back();
  };
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const bool escapes = c == '\\' && quote != '\'' && i + 1 < text.size();
    if (escapes && (quote == 0 || is_among(text[i + 1], "$`\"\\\n"))) {
      if (text[++i] != '\n') word() += text[i];
    } else if (quote != 0 ? c == quote : is_among(c, "'\"")) {
      quote = quote != 0 ? '\0' : c;
      word();
    } else if (quote == 0 && is_among(c, " \t\n")) {
      in_word = false;
    } else {
      word() += c;
    }
  }
  split.open_quote = quote != 0;
  return split;
}

std::string substitute(std::string_view text, const Parameters& parameters) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::size_t close = text[i] == '{' ? text.find_first_of("{}", i + 1) : std::string_view::npos;
    const auto parameter = close == std::string_view::npos || text[close] != '}'
                               ? parameters.end()
                               : parameters.find(std::string(text.substr(i + 1, close - i - 1)));
    if (parameter == parameters.end()) {
      result += text[i];
    } else {
      result += parameter->second;
      i = close;
    }
  }
  return result;
}

cli::Words list_values(std::string_view list) {
  cli::Words values(1);
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (list[i] == ',') {
      values.emplace_back();
      continue;
    }
    if (list[i] == '\\' && i + 1 < list.size() && is_among(list[i + 1], ",\\")) ++i;
    values.back() += list[i];
  }
  return values;
}

cli::Words scan_values(const std::string& first, const std::string& last, const std::optional<std::string>& step) {
  const std::size_t shown = std::max(decimals_of(first), decimals_of(step.value_or("1")));
  const std::size_t decimals = std::max(shown, decimals_of(last));
  const std::int64_t from = in_units(first, decimals);
  const std::int64_t to = in_units(last, decimals);
  const std::int64_t by = in_units(step.value_or("1"), decimals);
  if (decimals > 0 && !step) {
    throw Error("a scan of decimal numbers needs a step", "Add one, as in -D 0.25.", exit_status::kUsage);
  }
  if (by <= 0 || to < from || (to - from) / by >= static_cast<std::int64_t>(kMostCommands)) {
    throw Error(fmt::format("cannot scan from {} to {} in steps of {}", first, last, step.value_or("1")),
                fmt::format("A scan goes upwards, by a step above 0, through at most {} values.", kMostCommands),
                exit_status::kUsage);
  }
  cli::Words values;
  for (std::int64_t value = from; value <= to; value += by) {
    std::string text = from_units(value, decimals);
    text.resize(text.size() - (decimals - shown));
    if (text.ends_with('.')) text.pop_back();
    values.push_back(std::move(text));
  }
  return values;
}

}  // namespace causal::bench
