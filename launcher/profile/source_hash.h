#pragma once

#include <string>
#include <string_view>

namespace causal::profile {

// FNV-1a, 64 bits, as 16 hex digits. Carriage returns are left out, so a checkout with CRLF hashes the same.
std::string hash_of_source(std::string_view content);

}  // namespace causal::profile
