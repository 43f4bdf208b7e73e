// Turns the names that linkers see into the names that people write.
#pragma once

#include <string>
#include <string_view>

namespace causal::symbols {

inline constexpr std::string_view kLambdaPrefix = "{lambda";

// Demangles C++ and Rust. Drops parameters, anonymous namespaces, ABI tags, symbol versions and the suffixes of
// clones. A lambda is `outer::{lambda#1}`.
std::string readable_name(std::string_view symbol);

// True for a piece that the compiler split off a function: running it is not a new call of that function.
bool is_split_piece(std::string_view symbol);

// What a user typed to name a function.
class NameQuery {
 public:
  explicit NameQuery(std::string_view text);

  // A quick test on a mangled or unqualified name: false only if `matches` would be.
  bool may_match(std::string_view raw_name) const { return raw_name.find(identifier_) != std::string_view::npos; }

  // For a readable name, or its whole trailing components, with or without template arguments.
  bool matches(std::string_view name) const;

 private:
  std::string text_;
  std::string identifier_;
};

}  // namespace causal::symbols
