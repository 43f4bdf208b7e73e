#include "base/terminal/amounts.h"

#include <fmt/format.h>

#include <cmath>
#include <span>

namespace causal::terminal {
namespace {

std::string with_prefix(double amount, double base, std::span<const char* const> suffixes) {
  std::size_t step = 0;
  for (; std::abs(amount) >= base - 0.5 && step + 1 < suffixes.size(); ++step) amount /= base;
  const double size = std::abs(amount);
  const bool is_whole = step == 0 && amount == std::round(amount);
  return fmt::format("{:.{}f}{}", amount, is_whole || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2, suffixes[step]);
}

}  // namespace

std::string amount_text(double amount) {
  static constexpr const char* kSuffixes[] = {"", " k", " M", " G", " T", " P", " E"};
  return with_prefix(amount, 1000, kSuffixes);
}

std::string bytes_text(double bytes) {
  static constexpr const char* kSuffixes[] = {" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"};
  return with_prefix(bytes, 1024, kSuffixes);
}

}  // namespace causal::terminal
