// Writes what `causal plot` makes, and never in place of a profile.
#pragma once

#include <string>
#include <string_view>

namespace causal::page {

// What an existing file must be for the new one to replace it. No profile is any of these, however damaged.
enum class Replaces { kOurPage, kAnyPage, kJsonDocument };

bool is_standard_output(const std::string& path);

// Leaves either the old file or the whole new one. Throws Error.
void write_output(const std::string& path, std::string_view content, Replaces replaces);

}  // namespace causal::page
