// Reading DWARF's debugging information entries through libdw. Entries are passed by value: libdw writes to them.
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <optional>
#include <string_view>

#include "symbols/address.h"
#include "symbols/byte_reader.h"

namespace causal::symbols {

// Deeper than any program nests its scopes. It keeps a damaged file from overflowing the stack.
inline constexpr int kDeepestNesting = 1000;

inline int tag_of(Dwarf_Die die) { return dwarf_tag(&die); }

inline std::optional<std::uint64_t> number_of(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  return dwarf_formudata(dwarf_attr(&die, name, &attribute), &value) == 0 ? std::optional(value) : std::nullopt;
}

// Also looks in the entries that this one is an instance or the definition of.
inline std::string_view text_of(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  const char* text = dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute));
  return text == nullptr ? std::string_view() : text;
}

inline std::optional<Dwarf_Die> reference_of(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Die target;
  if (dwarf_formref_die(dwarf_attr(&die, name, &attribute), &target) == nullptr) return std::nullopt;
  return target;
}

// Throws Malformed.
template <typename Visitor>
void for_each_child(Dwarf_Die parent, Visitor visit) {
  Dwarf_Die child;
  int status = dwarf_child(&parent, &child);
  for (; status == 0; status = dwarf_siblingof(&child, &child)) {
    if (dwarf_tag(&child) == 0) throw Malformed("an entry is of no known kind");
    visit(child);
  }
  if (status < 0) throw Malformed(dwarf_errmsg(-1));
}

// Leaves out empty ranges.
template <typename Visitor>
void for_each_range(Dwarf_Die die, Visitor visit) {
  Dwarf_Addr base = 0;
  Dwarf_Addr begin = 0;
  Dwarf_Addr end = 0;
  for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&die, next, &base, &begin, &end)) > 0;) {
    if (begin < end) visit(AddressRange{FileAddress{begin}, FileAddress{end}});
  }
}

}  // namespace causal::symbols
