#include "symbols/function_code.h"

#include <algorithm>

namespace causal::symbols {

FunctionCode::FunctionCode(const InlineTree& tree, const LineTable& lines, Dwarf_CU* unit, SourceFiles& files,
                           FunctionNames& names, std::string_view symbol) {
  for (const InlineTree::Instance& source : tree.instances()) {
    Instance& instance = instances_.emplace_back(Instance{.caller = source.caller});
    if (source.die.addr == nullptr) continue;
    const FunctionName& function = names.of(source.die);
    instance.name = function.name;
    instance.definition = {function.file, function.line};
    if (const auto file = number_of(source.die, DW_AT_call_file)) {
      instance.call = {files.path(unit, *file),
                       static_cast<std::uint32_t>(number_of(source.die, DW_AT_call_line).value_or(0)),
                       static_cast<std::uint32_t>(number_of(source.die, DW_AT_call_column).value_or(0))};
    }
  }
  if (instances_.front().name.empty()) instances_.front().name = symbol;

  FileTable* table = files.table(unit);
  for (const auto& [range, instance] : tree.stretches()) {
    for (FileAddress next = range.begin; next < range.end;) {
      const std::span<const LineRow> rows = lines.rows_from(next);
      if (rows.empty() || table == nullptr) {
        add_piece({{next, range.end}, instance});
        break;
      }
      for (std::size_t i = 0; i + 1 < rows.size() && next < range.end; ++i) {
        const FileAddress end = std::min(rows[i + 1].address, range.end);
        if (next < end) add_piece({{next, end}, instance, {table->path(rows[i].file), rows[i].line, rows[i].column}});
        next = end;
      }
    }
  }
  place_lineless_pieces();
}

void FunctionCode::add_piece(const Piece& piece) {
  Piece* last = pieces_.empty() ? nullptr : &pieces_.back();
  if (last != nullptr && last->range.end == piece.range.begin && last->instance == piece.instance &&
      last->place == piece.place) {
    last->range.end = piece.range.end;
  } else {
    pieces_.push_back(piece);
  }
}

// LLVM gives line 0 to code that it merged or hoisted. Its time goes to the line before it in the same function.
void FunctionCode::place_lineless_pieces() {
  std::vector<Place> latest;
  latest.reserve(instances_.size());
  for (const Instance& instance : instances_) latest.push_back(instance.definition);
  for (Piece& piece : pieces_) {
    if (piece.place.line == 0) piece.place = latest[piece.instance];
    latest[piece.instance] = piece.place;
    for (int i = piece.instance; instances_[i].caller != InlineTree::kNone; i = instances_[i].caller) {
      Instance& callee = instances_[i];
      if (callee.call.line == 0) callee.call = latest[callee.caller];
      latest[callee.caller] = callee.call;
    }
  }
}

InlineChain FunctionCode::frames_of(const Piece& piece) const {
  std::size_t depth = 0;
  for (int i = piece.instance; i != InlineTree::kNone; i = instances_[i].caller) ++depth;
  InlineChain frames;
  frames.reserve(depth);
  const Place* place = &piece.place;
  for (int i = piece.instance; i != InlineTree::kNone; i = instances_[i].caller) {
    const Instance& instance = instances_[i];
    frames.push_back(
        {instance.name, place->file, place->line, place->column, instance.definition.file, instance.definition.line});
    place = &instance.call;
  }
  return frames;
}

std::vector<AddressRange> FunctionCode::ranges() const {
  std::vector<AddressRange> result;
  for (const Piece& piece : pieces_) {
    if (result.empty() || result.back().end != piece.range.begin) result.push_back(piece.range);
    result.back().end = piece.range.end;
  }
  return result;
}

InlineChain FunctionCode::frames_at(FileAddress address) const {
  const auto piece = std::partition_point(pieces_.begin(), pieces_.end(),
                                          [&](const Piece& each) { return each.range.end <= address; });
  return piece != pieces_.end() && piece->range.contains(address) ? frames_of(*piece) : InlineChain();
}

std::vector<CodeSpan> FunctionCode::spans() const {
  std::vector<CodeSpan> result;
  result.reserve(pieces_.size());
  for (const Piece& piece : pieces_) result.push_back({piece.range, frames_of(piece)});
  return result;
}

}  // namespace causal::symbols
