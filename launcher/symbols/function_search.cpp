#include "symbols/function_search.h"

#include <set>

#include "symbols/names.h"

namespace causal::symbols {
namespace {

class FunctionFinder {
 public:
  FunctionFinder(const SymbolTable& symbols, std::string_view name) : symbols_(symbols), query_(name) {}

  void search(const InlineTree& tree, FunctionNames& names) {
    for (const InlineTree::Instance& instance : tree.instances()) {
      if (!query_.may_match(text_of(instance.die, DW_AT_name))) continue;
      const FunctionName& function = names.of(instance.die);
      if (!query_.matches(function.name)) continue;
      if (instance.caller == InlineTree::kNone) described_.insert(instance.entry);
      if (!is_piece(instance, tree, names)) entries_[function.name].insert(instance.entry);
    }
  }

  void search_symbols() {
    symbols_.for_each([&](const Symbol& symbol) {
      if (!query_.may_match(symbol.name) || is_split_piece(symbol.name)) return;
      const std::string name = readable_name(symbol.name);
      if (query_.matches(name) && described_.insert(symbol.range.begin).second) {
        entries_[name].insert(symbol.range.begin);
      }
    });
  }

  std::vector<FunctionMatch> result() const {
    std::vector<FunctionMatch> matches;
    matches.reserve(entries_.size());
    for (const auto& [name, entries] : entries_) matches.push_back({name, {entries.begin(), entries.end()}});
    return matches;
  }

 private:
  // GCC splits the rest of a function from its first test, and may then inline it again, as a call from the line
  // where the function begins. To count that too would count each call twice.
  bool is_piece(const InlineTree::Instance& instance, const InlineTree& tree, FunctionNames& names) const {
    if (instance.caller == InlineTree::kNone) {
      const auto symbol = symbols_.at(instance.entry);
      return symbol && is_split_piece(symbol->name);
    }
    const FunctionName& function = names.of(instance.die);
    return &names.of(tree.instances()[instance.caller].die) == &function &&
           number_of(instance.die, DW_AT_call_line).value_or(function.line) == function.line;
  }

  const SymbolTable& symbols_;
  const NameQuery query_;
  std::map<std::string, std::set<FileAddress>> entries_;
  std::set<FileAddress> described_;
};

}  // namespace

std::vector<FunctionMatch> search_function(const SymbolTable& symbols, DebugInfo* debug_info, std::string_view name) {
  FunctionFinder finder(symbols, name);
  if (debug_info != nullptr) {
    debug_info->for_each_unit([&](Dwarf_Die unit) {
      for (const Dwarf_Die& function : debug_info->functions_of(unit).all()) {
        finder.search(InlineTree(function), debug_info->names());
      }
    });
  }
  finder.search_symbols();
  return finder.result();
}

}  // namespace causal::symbols
