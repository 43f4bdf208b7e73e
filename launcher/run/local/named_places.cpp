#include "run/local/named_places.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "symbols/close_names.h"

namespace causal::run {
namespace {

void add_addresses(protocol::ModuleId id, const std::vector<symbols::FileAddress>& entries,
                   std::vector<protocol::CodeAddress>& addresses) {
  for (const symbols::FileAddress entry : entries)
    addresses.push_back(protocol::code_address(id, static_cast<std::uint64_t>(entry)));
}

}  // namespace

std::string close_names(const std::string& name, const std::vector<OpenBinary*>& binaries) {
  symbols::CloseNames close(name);
  for (OpenBinary* file : binaries) {
    if (file->is_readable()) file->binary->for_each_symbol([&](const std::string& other) { close.consider(other); });
  }
  const std::vector<std::string> best = close.best();
  return best.empty() ? "" : fmt::format("The closest names: {}. ", fmt::join(best, ", "));
}

void NamedPlaces::add(protocol::ModuleId id, OpenBinary& file) {
  const bool is_searched = file.in_scope || (!file.is_executable && !file.path.ends_with("/libcoz.so"));
  if (!is_searched || !modules_.emplace(id, &file).second || !file.is_readable()) return;
  for (const ProgressPlace& place : options_.progress) {
    Search& search = searches_[&place];
    if (!search.is_final)
      add_addresses(id, entries_of(place, *file.binary), file.in_scope ? search.in_scope : search.out_of_scope);
  }
}

void NamedPlaces::arm() {
  for (auto& [place, search] : searches_) {
    const bool is_in_scope = !search.in_scope.empty();
    if (search.is_final || (!is_in_scope && (search.point || search.out_of_scope.empty()))) continue;
    search.is_final = is_in_scope;
    if (search.point) breakpoints_.stop_counting(*search.point, place->counter);
    search.point = breakpoints_.count_visits(
        place->point, is_in_scope ? search.in_scope : std::exchange(search.out_of_scope, {}), place->counter);
  }
}

std::vector<protocol::CodeAddress> NamedPlaces::addresses_of(const Place& place) const {
  std::vector<protocol::CodeAddress> addresses;
  for (const auto& [id, file] : modules_) {
    if (file->in_scope && file->is_readable()) add_addresses(id, entries_of(place, *file->binary), addresses);
  }
  return addresses;
}

std::vector<protocol::CodeAddress> NamedPlaces::symbols_named(const std::string& function) const {
  std::vector<protocol::CodeAddress> addresses;
  for (const auto& [id, file] : modules_) {
    if (!file->in_scope || !file->is_readable()) continue;
    for (const symbols::FunctionMatch& match : file->binary->find_symbol(function)) {
      if (match.name == function) add_addresses(id, match.entries, addresses);
    }
  }
  return addresses;
}

std::vector<OpenBinary*> NamedPlaces::binaries() const {
  std::vector<OpenBinary*> all;
  all.reserve(modules_.size());
  for (const auto& [id, file] : modules_) all.push_back(file);
  return all;
}

bool NamedPlaces::has_found_all_in_scope() const {
  return searches_.size() == options_.progress.size() &&
         std::ranges::all_of(searches_, [](const auto& entry) { return entry.second.is_final; });
}

}  // namespace causal::run
