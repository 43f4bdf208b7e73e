#include "symbols/source_files.h"

#include <filesystem>

#include "symbols/die.h"

namespace causal::symbols {

std::string_view PathPool::normalised(std::string path) {
  const auto [entry, is_new] = paths_.try_emplace(std::move(path));
  if (is_new) entry->second = std::filesystem::path(entry->first).lexically_normal();
  return entry->second;
}

std::string_view FileTable::path(std::uint64_t index) {
  if (index >= paths_.size()) return {};
  if (paths_[index].empty()) paths_[index] = pool_->normalised(program_.file_path(index));
  return paths_[index];
}

std::optional<FileTable> SourceFiles::read_table(Dwarf_CU* unit) {
  if (const auto skeleton = skeletons_.find(unit); skeleton != skeletons_.end()) unit = skeleton->second;
  Dwarf_Die root;
  if (dwarf_cu_info(unit, nullptr, nullptr, &root, nullptr, nullptr, nullptr, nullptr) != 0) return std::nullopt;
  const Dwarf* owner = dwarf_cu_getdwarf(root.cu);
  const DwarfFile* file = owner == main_.get() ? &main_ : shared_;
  const auto offset = number_of(root, DW_AT_stmt_list);
  if (!offset || file == nullptr || file->get() != owner) return std::nullopt;
  return FileTable(LineProgram(file->line_sections(), *offset, text_of(root, DW_AT_comp_dir)), pool_);
}

FileTable* SourceFiles::table(Dwarf_CU* unit) {
  auto entry = tables_.find(unit);
  if (entry == tables_.end()) entry = tables_.emplace(unit, read_table(unit)).first;
  return entry->second ? &*entry->second : nullptr;
}

std::string_view SourceFiles::path(Dwarf_CU* unit, std::uint64_t index) {
  FileTable* files = table(unit);
  return files == nullptr ? std::string_view() : files->path(index);
}

}  // namespace causal::symbols
