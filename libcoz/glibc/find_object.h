// Which loaded object holds an address. glibc tells from 2.35 on; before that, a table of ours does.
#pragma once

#include <link.h>

#include <cstdint>
#include <optional>

namespace causal::glibc {

struct Object {
  // If there are gaps between an executable's segments, these two may be those of the one segment.
  const std::uint8_t* start;
  const std::uint8_t* end;
  const link_map* map;
  const std::uint8_t* eh_frame_header;  // Null if it has none.
};

// Signal-safe, except for the first call in a process, which must come while the program starts.
std::optional<Object> find_object(const void* address);

// For when objects have been opened, and their opener still has the loader's lock.
void note_opened_objects();

// Calls `dlclose`.
int close_library(int (*dlclose)(void*), void* library);

}  // namespace causal::glibc
