// Decides where a page may take sources from. A profile can come from anyone and name any path, so it grants nothing.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace causal::page {

class SourceFinder {
 public:
  // Allows `working_folder`, the Git checkout that holds it, and each NEW of the OLD=NEW in `source_maps`.
  // Throws Error for a map that has another form, or whose NEW does not exist.
  SourceFinder(const std::filesystem::path& working_folder, const std::vector<std::string>& source_maps);

  // Where the file that a profile calls `name` would be, with links resolved. Nothing if that is outside the allowed
  // folders, or hidden within them, as .ssh and .env are.
  std::optional<std::filesystem::path> find(const std::string& name) const;

 private:
  struct Move {
    std::filesystem::path from;
    std::filesystem::path to;
  };

  std::filesystem::path working_folder_;
  std::vector<Move> moves_;  // The longest `from` is first.
  std::vector<std::filesystem::path> allowed_;
};

}  // namespace causal::page
