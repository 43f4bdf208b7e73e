// How targets are spelled, in files and on the command line.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "profile/records.h"

namespace causal::profile {

// In the order of their enumeration.
inline constexpr std::array<std::string_view, 9> kKindNames = {"line",   "function", "file",   "wait", "call",
                                                               "thread", "process",  "binary", "group"};

std::string_view name_of(TargetKind kind);
std::optional<TargetKind> target_kind_named(std::string_view name);

// Whether it is a piece of the source: a line, a call, a function or a file.
bool is_code(TargetKind kind);

struct SourcePlace {
  std::string file;  // Empty where the target has no source.
  std::optional<int> line;
};

SourcePlace source_place(const Target& target);

// What follows the last slash.
std::string_view base_name(std::string_view path);

}  // namespace causal::profile
