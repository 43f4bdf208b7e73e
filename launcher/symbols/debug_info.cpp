#include "symbols/debug_info.h"

#include <fmt/format.h>
#include <unistd.h>

#include <utility>

namespace causal::symbols {
namespace {

constexpr int kMostUnitWarnings = 3;

std::uint8_t unit_type(Dwarf_Die unit) {
  std::uint8_t type = 0;
  dwarf_cu_info(unit.cu, nullptr, &type, nullptr, nullptr, nullptr, nullptr, nullptr);
  return type;
}

}  // namespace

DebugInfo::DebugInfo(const ElfFile& file, Warnings& warnings)
    : file_(file),
      warnings_(warnings),
      shared_file_(find_shared_debug_file(file, warnings)),
      shared_dwarf_(shared_file_ == nullptr ? nullptr : std::make_unique<DwarfFile>(*shared_file_)),
      dwarf_(file),
      sources_(dwarf_, shared_dwarf_.get()),
      names_(sources_) {
  if (shared_dwarf_ != nullptr) dwarf_setalt(dwarf_.get(), shared_dwarf_->get());
  index_units();
}

// .debug_aranges is no help: Clang writes none, so in a mixed build it is there but incomplete.
void DebugInfo::index_units() {
  std::vector<AddressMap<std::uint32_t>::Entry> ranges;
  for (Dwarf_Off offset = 0, next = 0; offset < dwarf_.info().size(); offset = next) {
    std::size_t header_size = 0;
    Dwarf_Die die;
    const bool has_next = dwarf_next_unit(dwarf_.get(), offset, &next, &header_size, nullptr, nullptr, nullptr, nullptr,
                                          nullptr, nullptr) == 0 &&
                          next > offset;
    if (!has_next || dwarf_offdie(dwarf_.get(), offset + header_size, &die) == nullptr || dwarf_tag(&die) == 0) {
      warn_of_unit(fmt::format("the unit at offset {:#x}", offset), "its header is damaged, or of an unknown version");
      if (!has_next) break;
      continue;
    }
    const std::size_t before = ranges.size();
    for_each_range(die, [&](AddressRange range) {
      if (file_.is_code(range.begin)) ranges.push_back({range, static_cast<std::uint32_t>(units_.size())});
    });
    if (ranges.size() > before) units_.push_back({die});
  }
  unit_ranges_ = AddressMap<std::uint32_t>(std::move(ranges));
}

const FunctionCode* DebugInfo::function_at(FileAddress address,
                                           const std::function<std::optional<Outline>()>& outline) {
  const auto known = functions_by_end_.upper_bound(address);
  if (known != functions_by_end_.end() && known->second.first.contains(address)) return known->second.second;
  const auto* entry = unit_ranges_.find(address);
  if (entry == nullptr) return nullptr;
  std::optional<FunctionCode> code = read_function(units_[entry->value], address, outline);
  if (!code) return nullptr;
  const FunctionCode& kept = functions_.emplace_back(std::move(*code));
  for (const AddressRange& range : kept.ranges()) functions_by_end_[range.end] = {range, &kept};
  return &kept;
}

// Lines and entries are in different sections, so damage to one leaves the other usable.
std::optional<FunctionCode> DebugInfo::read_function(Unit& unit, FileAddress address,
                                                     const std::function<std::optional<Outline>()>& outline) {
  if (!unit.lines) {
    unit.lines.emplace();
    attempt(unit, [&] {
      if (const FileTable* table = sources_.table(unit.die.cu)) unit.lines = LineTable(table->program(), file_);
    });
  }
  std::optional<FunctionCode> code;
  const auto read_described = [&] {
    if (!unit.functions) unit.functions = functions_of(unit.die);
    const auto function = unit.functions->at(address);
    if (!function) return;
    const auto symbol = names_.of(*function).name.empty() ? outline() : std::nullopt;
    code.emplace(InlineTree(*function), *unit.lines, unit.die.cu, sources_, names_, symbol ? symbol->name : "");
  };
  if (!unit.has_bad_entries) unit.has_bad_entries = !attempt(unit, read_described);
  const std::span<const LineRow> rows = unit.lines->rows_from(address);
  if (code || rows.empty()) return code;
  // The row may have begun in the function before, and run on through the padding after it.
  const Outline bounds = outline().value_or(Outline{{address, rows[1].address}});
  attempt(unit,
          [&] { code.emplace(InlineTree(bounds.range), *unit.lines, unit.die.cu, sources_, names_, bounds.name); });
  return code;
}

void DebugInfo::for_each_unit(const std::function<void(Dwarf_Die)>& visit) {
  for (Unit& unit : units_) attempt(unit, [&] { visit(unit.die); });
}

FunctionIndex DebugInfo::functions_of(Dwarf_Die unit) {
  if (unit_type(unit) != DW_UT_skeleton) return {unit, file_};
  Dwarf_Die split{};
  dwarf_cu_info(unit.cu, nullptr, nullptr, nullptr, &split, nullptr, nullptr, nullptr);
  if (split.addr != nullptr) {
    sources_.add_split_unit(split.cu, unit.cu);
    return {split, file_};
  }
  if (!std::exchange(has_warned_of_split_, true)) {
    const std::string package = file_.path() + ".dwp";
    const std::string_view name =
        text_of(unit, dwarf_hasattr(&unit, DW_AT_dwo_name) ? DW_AT_dwo_name : DW_AT_GNU_dwo_name);
    const std::string cause =
        access(package.c_str(), F_OK) == 0
            ? fmt::format("libdw cannot read {}", package)
            : fmt::format("{} needs {}, which is missing or from another build", file_.path(), name);
    warnings_.push_back(cause +
                        ": lines still work, but inlined code is not traced to the line that calls it. "
                        "Keep the .dwo files where they were built, or build without -gsplit-dwarf.");
  }
  return {unit, file_};
}

bool DebugInfo::attempt(Unit& unit, const std::function<void()>& read) try {
  read();
  return true;
} catch (const Malformed& error) {
  const std::string_view name = text_of(unit.die, DW_AT_name);
  if (!std::exchange(unit.was_reported, true)) warn_of_unit(name.empty() ? "a unit" : name, error.what());
  return false;
}

void DebugInfo::warn_of_unit(std::string_view name, std::string_view reason) {
  if (++unreadable_units_ > kMostUnitWarnings) return;
  warnings_.push_back(fmt::format(
      "cannot read the debug information of {} in {}: {}. Its code may have no lines; rebuild it.{}", name,
      file_.path(), reason, unreadable_units_ == kMostUnitWarnings ? " No more units will be listed." : ""));
}

}  // namespace causal::symbols
