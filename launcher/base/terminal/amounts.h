// Large numbers for a person to read: three significant digits and a prefix.
#pragma once

#include <concepts>
#include <string>

namespace causal::terminal {

// As in "1.25 M".
std::string amount_text(double amount);

// As in "512 B" or "1.50 MiB".
std::string bytes_text(double bytes);

std::string bytes_text(std::integral auto bytes) { return bytes_text(static_cast<double>(bytes)); }

}  // namespace causal::terminal
