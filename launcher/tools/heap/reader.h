// Reads a heap file, gzipped as written or unpacked.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "tools/heap/recording.h"

namespace causal::heap {

// The first note of a run whose program died of `signal`.
std::string death_note(int signal);

// False for anything else, and for what cannot be read. It reads nothing from a pipe.
bool is_heap_file(const std::string& path);

// These throw Error. Reading stops, with a note, at a record that is torn or damaged.
Header read_header(const std::string& path);
Recording read_recording(const std::string& path);

// `next_line` gives nothing at the end. `name` is for messages.
Recording parse_recording(const std::function<std::optional<std::string>()>& next_line, const std::string& name);

}  // namespace causal::heap
