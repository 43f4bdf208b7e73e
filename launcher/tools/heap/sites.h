// Gives each stack its site: the innermost frame of the user's own code that is not a wrapper of the allocator.
#pragma once

#include <string>
#include <vector>

#include "tools/heap/recording.h"

namespace causal::heap {

// "FILE:LINE", or else "FUNCTION (BINARY)", or else "BINARY+0xADDRESS".
std::string location_of(const Frame& frame);

// The function's name, or else the location.
std::string label_of(const Frame& frame);

bool is_in_loader(const Frame& frame);
// That, or the C or C++ library.
bool is_in_runtime_library(const Frame& frame);

// Index into Sites::all(). Stacks whose sites agree in all three fields have one.
using SiteId = std::uint32_t;

struct Site {
  std::string location;
  std::string function;
  std::string
      library;  // The file name of the one beneath it that asked for the memory, unless that is the C or C++ library.
  auto operator<=>(const Site&) const = default;
};

class Sites {
 public:
  explicit Sites(const Recording& recording);

  // The stack itself, or the caller of it whose frame is its site.
  Stack node_of(Stack stack) const { return nodes_[stack]; }
  SiteId id_of(Stack stack) const { return ids_[stack]; }
  const std::vector<SiteId>& ids() const { return ids_; }  // By stack.
  const std::vector<Site>& all() const { return sites_; }

 private:
  std::vector<Stack> nodes_;
  std::vector<SiteId> ids_;
  std::vector<Site> sites_;
};

}  // namespace causal::heap
