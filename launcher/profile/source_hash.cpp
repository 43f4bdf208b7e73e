#include "profile/source_hash.h"

#include <fmt/format.h>

#include <cstdint>

namespace causal::profile {

std::string hash_of_source(std::string_view content) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char c : content) {
    if (c != '\r') hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  }
  return fmt::format("{:016x}", hash);
}

}  // namespace causal::profile
