// What it takes to get one of our libraries into a program.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "symbols/executable.h"

namespace causal::injection {

struct Obstacle {
  std::string cause;
  std::string remedy;
};

// Why the loader will not preload anything into this program, if it will not.
std::optional<Obstacle> obstacle(const std::string& path, const symbols::Executable& executable);

// Keeps a library loadable for as long as it lives, even from a folder whose name LD_PRELOAD cannot hold.
class Preload {
 public:
  explicit Preload(const std::filesystem::path& library);
  ~Preload();
  Preload(const Preload&) = delete;
  Preload& operator=(const Preload&) = delete;

  // The settings that load it, and then the second, ahead of the user's own preloads.
  std::vector<std::string> settings(const symbols::Executable& executable, const Preload* second = nullptr) const;

 private:
  std::string path_;
  std::filesystem::path link_folder_;
};

}  // namespace causal::injection
