// Takes out of a page's data what tells of the person and the place: a page is made to be passed on.
#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

namespace causal::page {

// Wherever they are in `data`, notes included: a command keeps only its program's name, working folders go, hosts are
// numbered, and an absolute path keeps the part below a run's folder, or else as much of its end as tells it from the
// others. Source text stays as it is. Returns the hosts' names: the first is now "host 1".
std::vector<std::string> make_anonymous(nlohmann::json& data, const std::filesystem::path& working_folder);

}  // namespace causal::page
