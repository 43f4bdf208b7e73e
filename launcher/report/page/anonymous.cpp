#include "report/page/anonymous.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <unordered_map>

namespace causal::page {
namespace {

using nlohmann::json;

constexpr std::string_view kBeforePath = " \t\n\"'`(=,";
constexpr std::string_view kAfterPath = " \t\n\"'`),";

bool is_one_of(std::string_view key, std::initializer_list<std::string_view> keys) {
  return std::find(keys.begin(), keys.end(), key) != keys.end();
}

bool is_host_key(std::string_view key) { return is_one_of(key, {"host", "hosts"}); }
bool is_place_key(std::string_view key) { return is_one_of(key, {"file", "location", "binary", "program", "path"}); }
bool is_prose_key(std::string_view key) {
  return is_one_of(key, {"title", "baseline_title", "notes", "doubts", "cause", "remedy", "text", "reason"});
}

std::string base_name(const std::string& path) { return path.substr(path.rfind('/') + 1); }

// Without ":LINE".
std::string file_of(const std::string& location) {
  const std::size_t colon = location.find_last_not_of("0123456789");
  return colon != std::string::npos && location[colon] == ':' ? location.substr(0, colon) : location;
}

bool leaves_its_folder(std::string_view path) { return path.starts_with('/') || path.starts_with("../"); }

// "c", "b/c" and "a/b/c" for "/a/b/c".
std::vector<std::string> endings(const std::string& path) {
  constexpr std::size_t kMostFolders = 64;
  std::vector<std::string> found;
  for (std::size_t at = path.size(); at > 0 && found.size() < kMostFolders; --at) {
    if (path[at - 1] == '/') found.push_back(path.substr(at));
  }
  return found;
}

// Calls `visit` with each string and the key that it, or its array, is under.
template <typename Visit>
void for_each_string(json& node, std::string_view key, const Visit& visit) {
  if (node.is_string()) {
    visit(key, node.get_ref<std::string&>());
  } else if (node.is_array()) {
    for (json& child : node) for_each_string(child, key, visit);
  } else if (node.is_object()) {
    for (auto& [name, child] : node.get_ref<json::object_t&>()) {
      if (name != "excerpts" && name != "curve") for_each_string(child, name, visit);
    }
  }
}

bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

void replace_words(std::string& text, const std::string& words, const std::string& replacement) {
  for (std::size_t at = 0; !words.empty() && (at = text.find(words, at)) != std::string::npos;) {
    const std::size_t end = at + words.size();
    const bool within_a_word = (at > 0 && is_word_character(text[at - 1]) && is_word_character(words.front())) ||
                               (is_word_character(text[end]) && is_word_character(words.back()));
    if (!within_a_word) text.replace(at, words.size(), replacement);
    at += within_a_word ? 1 : replacement.size();
  }
}

// The kernel's files stay whole, since remedies name them.
void shorten_paths_in(std::string& text) {
  for (std::size_t at = 0; (at = text.find('/', at)) != std::string::npos; ++at) {
    if (at > 0 && kBeforePath.find(text[at - 1]) == std::string_view::npos) continue;
    const std::string path = text.substr(at, text.find_first_of(kAfterPath, at) - at);
    if (path.rfind('/') > 0 && !path.starts_with("/proc/") && !path.starts_with("/sys/"))
      text.replace(at, path.size(), base_name(path));
  }
}

// A note has such words of its own, and quotes an argument like them only as the name of a program.
bool is_plain_word(std::string_view word) {
  const auto only = [&](std::string_view set) { return word.find_first_not_of(set) == std::string_view::npos; };
  return word.size() < 4 || only("abcdefghijklmnopqrstuvwxyz") || only("0123456789.");
}

class Disguise {
 public:
  Disguise(json& data, const std::filesystem::path& working_folder) {
    take_runs(data);
    std::set<std::string> files;
    for_each_string(data, "", [&](std::string_view key, const std::string& text) {
      if (is_place_key(key)) files.insert(file_of(text));
      if (is_host_key(key) && !text.empty() && host_names_.try_emplace(text, host_name(hosts_.size())).second)
        hosts_.push_back(text);
    });
    shorten(files);
    folders_.insert(working_folder);
    for (const std::string& folder : folders_) {
      if (folder.size() > 1) private_words_.insert({{folder + '/', ""}, {folder, "."}});
    }
    for (const auto& [path, name] : short_paths_) private_words_[path] = name;
    for (const auto& [host, name] : host_names_) private_words_[host] = name;
  }

  const std::vector<std::string>& hosts() const { return hosts_; }

  void apply(std::string_view key, std::string& text) const {
    if (is_host_key(key)) {
      if (!text.empty()) text = host_names_.at(text);
    } else if (is_place_key(key) || (key == "name" && file_of(text) != text)) {
      // A progress point is named after its line by default. Other names, such as "/api/users", are the user's own.
      const std::string file = file_of(text);
      const auto known = short_paths_.find(file);
      if (leaves_its_folder(file))
        text.replace(0, file.size(), known != short_paths_.end() ? known->second : base_name(file));
    } else if (key != "name") {
      if (is_prose_key(key)) {
        for (const auto& [words, replacement] : private_words_) replace_words(text, words, replacement);
      }
      shorten_paths_in(text);  // Even a function's name can hold one: "(lambda at /home/a/b.cpp:1:2)".
    }
  }

 private:
  struct LongestFirst {
    bool operator()(const std::string& a, const std::string& b) const {
      return a.size() != b.size() ? a.size() > b.size() : a < b;
    }
  };

  static std::string host_name(std::size_t index) { return fmt::format("host {}", index + 1); }

  void take_command(json& command) {
    for (std::size_t i = 1; i < command.size(); ++i) {
      const auto argument = command[i].get<std::string>();
      if (!is_plain_word(argument)) private_words_[argument] = "…";
    }
    command = json::array({base_name(command[0].get<std::string>())});
  }

  // Removes commands' arguments and folders, and remembers them.
  void take_runs(json& node) {
    if (node.contains("command") && node["command"].is_array() && !node["command"].empty())
      take_command(node["command"]);
    if (node.contains("directory") && node["directory"].is_string()) {
      folders_.insert(node["directory"].get<std::string>());
      node.erase("directory");
    }
    for (json& child : node) {
      if (child.is_structured()) take_runs(child);
    }
  }

  void shorten(const std::set<std::string>& files) {
    std::unordered_map<std::string, int> uses;
    for (const std::string& file : files) {
      for (const std::string& ending : leaves_its_folder(file) ? endings(file) : std::vector{file}) ++uses[ending];
    }
    for (const std::string& file : files) {
      if (!leaves_its_folder(file)) continue;
      const auto folder = std::find_if(folders_.begin(), folders_.end(), [&](const std::string& each) {
        return each.size() > 1 && file.starts_with(each + '/');
      });
      const std::size_t least = folder == folders_.end() ? 0 : file.size() - folder->size() - 1;
      const std::vector<std::string> choices = endings(file);
      const auto chosen = std::find_if(choices.begin(), choices.end(), [&](const std::string& ending) {
        return ending.size() >= least && uses[ending] == 1;
      });
      short_paths_[file] = chosen != choices.end() ? *chosen : choices.back();
    }
  }

  std::vector<std::string> hosts_;
  std::map<std::string, std::string> host_names_;
  std::map<std::string, std::string> short_paths_;
  std::set<std::string, LongestFirst> folders_;
  std::map<std::string, std::string, LongestFirst> private_words_;
};

}  // namespace

std::vector<std::string> make_anonymous(json& data, const std::filesystem::path& working_folder) {
  const Disguise disguise(data, working_folder);
  for_each_string(data, "", [&](std::string_view key, std::string& text) { disguise.apply(key, text); });
  return disguise.hosts();
}

}  // namespace causal::page
