#include "symbols/line_search.h"

#include <filesystem>
#include <set>

#include "symbols/path_parts.h"

namespace causal::symbols {
namespace {

// Leading `..` says nothing of where the file was when it was compiled.
std::string normalised_query(std::string_view file) {
  std::string path = std::filesystem::path(file).lexically_normal();
  while (path.starts_with("../")) path.erase(0, 3);
  return path;
}

class LineFinder {
 public:
  LineFinder(DebugInfo& debug_info, std::string_view file, std::uint32_t line)
      : debug_info_(debug_info), file_(normalised_query(file)), line_(line) {}

  void search(Dwarf_Die unit) {
    std::optional<FileTable> table = debug_info_.sources().read_table(unit.cu);
    if (!table || !select_files(*table)) return;
    std::vector<LineRow> rows = scan_rows(LineTable(table->program(), debug_info_.file()));
    for (const Dwarf_Die& function : debug_info_.functions_of(unit).all()) scan_function(InlineTree(function), rows);
    for (const LineRow& row : rows) undescribed_.push_back(row.address);
  }

  LineSearch result(const std::function<FileAddress(FileAddress)>& function_of) {
    std::map<FileAddress, FileAddress> first_in_function;
    std::sort(undescribed_.begin(), undescribed_.end());
    for (const FileAddress address : undescribed_) first_in_function.try_emplace(function_of(address), address);
    for (const auto& [function, address] : first_in_function) entries_.insert(address);

    LineSearch found{.entries = {entries_.begin(), entries_.end()}};
    for (const auto& [path, lines] : lines_with_code_) {
      const auto next = lines.lower_bound(line_);
      if (next != lines.end() && *next == line_) found.matches.push_back({std::string(path), line_});
      if (next != lines.begin()) found.nearest.push_back({std::string(path), *std::prev(next)});
      if (next != lines.end()) found.nearest.push_back({std::string(path), *next});
    }
    if (!found.matches.empty()) found.nearest.clear();
    return found;
  }

 private:
  bool select_files(FileTable& table) {
    selected_.clear();
    for (std::size_t i = 0; i < table.program().file_count(); ++i) {
      if (file_.empty() || last_component(table.program().file_name(i)) != last_component(file_)) continue;
      // A build with -fdebug-prefix-map may know only the end of the path that the user gave.
      const std::string_view path = table.path(i);
      if (ends_with_components(path, file_) ||
          (file_.starts_with('/') && ends_with_components(file_, normalised_query(path)))) {
        selected_[i] = path;
      }
    }
    return !selected_.empty();
  }

  // Returns the line's rows: those that start a statement, and then the others, each in order of address.
  std::vector<LineRow> scan_rows(const LineTable& lines) {
    std::vector<LineRow> found;
    for (const auto& sequence : lines.sequences()) {
      const LineSequence& rows = sequence.value;
      for (std::size_t i = 0; i + 1 < rows.size(); ++i) {
        const auto file = selected_.find(rows[i].file);
        if (file == selected_.end() || rows[i].line == 0) continue;
        const bool has_code = rows[i].address < rows[i + 1].address;
        if (has_code) lines_with_code_[file->second].insert(rows[i].line);
        if (rows[i].line == line_ && (has_code || rows[i].is_statement)) found.push_back(rows[i]);
      }
    }
    std::stable_partition(found.begin(), found.end(), [](const LineRow& row) { return row.is_statement; });
    return found;
  }

  // Takes the function's rows out of `rows`, and adds one entry for each copy of the line in it.
  void scan_function(const InlineTree& tree, std::vector<LineRow>& rows) {
    const auto& instances = tree.instances();
    std::vector<bool> is_called_here(instances.size());
    std::map<int, FileAddress> first_calls;
    for (std::size_t i = 1; i < instances.size(); ++i) {
      const auto file = selected_.find(number_of(instances[i].die, DW_AT_call_file).value_or(UINT64_MAX));
      const auto line = static_cast<std::uint32_t>(number_of(instances[i].die, DW_AT_call_line).value_or(0));
      if (file == selected_.end() || line == 0) continue;
      lines_with_code_[file->second].insert(line);
      if (line != line_) continue;
      is_called_here[i] = true;
      FileAddress& first = first_calls.try_emplace(instances[i].caller, instances[i].entry).first->second;
      first = std::min(first, instances[i].entry);
    }

    std::map<int, FileAddress> copies;
    std::set<int> with_statement;
    std::erase_if(rows, [&](const LineRow& row) {
      if (tree.instance_at(row.address) == InlineTree::kNone) return false;
      const int owner = owner_of(row, tree, is_called_here);
      copies.try_emplace(owner, row.address);
      if (row.is_statement) with_statement.insert(owner);
      return true;
    });
    for (const auto& [caller, address] : first_calls) {
      if (is_called_here[caller]) continue;  // A one-line function called from its own line is part of that copy.
      copies.try_emplace(caller, address);
      with_statement.insert(caller);
    }
    // Stray instructions that the scheduler moved out of their instance are not another copy.
    for (const auto& [owner, address] : copies) {
      if (with_statement.empty() || with_statement.contains(owner)) entries_.insert(address);
    }
  }

  // The instance whose function holds the row's line. A statement's row often lies at the first address of a callee.
  int owner_of(const LineRow& row, const InlineTree& tree, const std::vector<bool>& is_called_here) {
    int owner = tree.instance_at(row.address);
    std::uint32_t nearest_start = 0;
    for (int i = owner; i != InlineTree::kNone; i = tree.instances()[i].caller) {
      const FunctionName& function = debug_info_.names().of(tree.instances()[i].die);
      if (function.file == selected_[row.file] && function.line <= line_ && function.line > nearest_start) {
        owner = i;
        nearest_start = function.line;
      }
      if (is_called_here[i]) {
        owner = tree.instances()[i].caller;
        nearest_start = line_;
      }
    }
    return owner;
  }

  DebugInfo& debug_info_;
  const std::string file_;
  const std::uint32_t line_;
  std::map<std::uint64_t, std::string_view> selected_;  // The matching files of the unit being searched.
  std::map<std::string_view, std::set<std::uint32_t>> lines_with_code_;
  std::set<FileAddress> entries_;
  std::vector<FileAddress> undescribed_;  // Rows of functions that have no entry in DWARF.
};

}  // namespace

LineSearch search_line(DebugInfo& debug_info, std::string_view file, std::uint32_t line,
                       const std::function<FileAddress(FileAddress)>& function_of) {
  LineFinder finder(debug_info, file, line);
  debug_info.for_each_unit([&](Dwarf_Die unit) { finder.search(unit); });
  return finder.result(function_of);
}

}  // namespace causal::symbols
