#include "symbols/unit.h"

namespace causal::symbols {

LineTable::LineTable(const LineProgram& program, const ElfFile& file) {
  std::vector<AddressMap<LineSequence>::Entry> entries;
  for (LineSequence& rows : program.decode()) {
    const AddressRange range{rows.front().address, rows.back().address};
    if (file.is_code(range.begin)) entries.push_back({range, std::move(rows)});
  }
  sequences_ = AddressMap<LineSequence>(std::move(entries));
}

std::span<const LineRow> LineTable::rows_from(FileAddress address) const {
  const auto* sequence = sequences_.find(address);
  if (sequence == nullptr) return {};
  // Of several rows at one address, the last describes the instruction; the others are statements without code.
  const LineSequence& rows = sequence->value;
  const auto next = std::partition_point(rows.begin(), rows.end(), [&](auto& row) { return row.address <= address; });
  return {std::prev(next), rows.end()};
}

std::optional<Dwarf_Die> FunctionIndex::at(FileAddress address) {
  while (true) {
    if (const auto* found = functions_.find(address)) return found->value;
    if (depth_ == Depth::kEverything) return std::nullopt;
    depth_ = depth_ == Depth::kNothing ? Depth::kNamespaces : Depth::kEverything;
    std::vector<Dwarf_Die> functions;
    collect(unit_, depth_, 0, functions);
    std::vector<AddressMap<Dwarf_Die>::Entry> entries;
    for (const Dwarf_Die& function : functions) {
      for_each_range(function, [&](AddressRange range) { entries.push_back({range, function}); });
    }
    functions_ = AddressMap<Dwarf_Die>(std::move(entries));
  }
}

std::vector<Dwarf_Die> FunctionIndex::all() const {
  std::vector<Dwarf_Die> functions;
  collect(unit_, Depth::kEverything, 0, functions);
  return functions;
}

void FunctionIndex::collect(Dwarf_Die scope, Depth depth, int nesting, std::vector<Dwarf_Die>& functions) const {
  if (nesting > kDeepestNesting) throw Malformed("its scopes nest too deeply");
  for_each_child(scope, [&](Dwarf_Die child) {
    switch (tag_of(child)) {
      case DW_TAG_subprogram: {
        bool has_code = false;
        bool is_discarded = false;
        for_each_range(child,
                       [&](AddressRange range) { (file_->is_code(range.begin) ? has_code : is_discarded) = true; });
        if (has_code && !is_discarded) functions.push_back(child);
        [[fallthrough]];
      }
      case DW_TAG_class_type:
      case DW_TAG_structure_type:
      case DW_TAG_union_type:
      case DW_TAG_enumeration_type:
      case DW_TAG_lexical_block:
      case DW_TAG_inlined_subroutine:
        if (depth != Depth::kEverything) break;
        [[fallthrough]];
      case DW_TAG_namespace:
      case DW_TAG_module: collect(child, depth, nesting + 1, functions); break;
      default: break;
    }
  });
}

}  // namespace causal::symbols
