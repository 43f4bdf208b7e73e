// Where in the source each byte of one out-of-line function comes from.
#pragma once

#include <string_view>
#include <vector>

#include "symbols/binary.h"
#include "symbols/function_names.h"
#include "symbols/inline_tree.h"
#include "symbols/unit.h"

namespace causal::symbols {

class FunctionCode {
 public:
  // `symbol` names the function if DWARF does not. Throws Malformed.
  FunctionCode(const InlineTree& tree, const LineTable& lines, Dwarf_CU* unit, SourceFiles& files, FunctionNames& names,
               std::string_view symbol);

  std::vector<AddressRange> ranges() const;
  InlineChain frames_at(FileAddress address) const;
  std::vector<CodeSpan> spans() const;

 private:
  struct Place {
    std::string_view file;
    std::uint32_t line = 0;
    std::uint32_t column = 0;
    bool operator==(const Place&) const = default;
  };

  struct Instance {
    std::string_view name;
    Place definition;
    Place call;
    int caller = InlineTree::kNone;
  };

  struct Piece {
    AddressRange range;
    int instance = 0;
    Place place;
  };

  void add_piece(const Piece& piece);
  void place_lineless_pieces();
  InlineChain frames_of(const Piece& piece) const;

  std::vector<Instance> instances_;
  std::vector<Piece> pieces_;  // In order of address.
};

}  // namespace causal::symbols
