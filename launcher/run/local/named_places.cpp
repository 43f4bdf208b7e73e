#include "run/local/named_places.h"

namespace causal::run {

std::vector<protocol::CodeAddress> NamedPlaces::addresses_of(const Place& place) const {
  std::vector<protocol::CodeAddress> addresses;
  for (const auto& [id, file] : modules_) {
    if (!file->is_readable()) continue;
    for (const symbols::FileAddress entry : entries_of(place, *file->binary)) {
      addresses.push_back(protocol::code_address(id, static_cast<std::uint64_t>(entry)));
    }
  }
  return addresses;
}

void NamedPlaces::arm() {
  for (const Place& place : options_.progress) {
    if (armed_.contains(place.text)) continue;
    const std::vector<protocol::CodeAddress> addresses = addresses_of(place);
    if (addresses.empty()) continue;
    armed_.insert(place.text);
    breakpoints_.count_visits(place.text, addresses);
  }
}

}  // namespace causal::run
