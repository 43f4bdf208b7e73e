#include "symbols/binary.h"

#include <elf.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>
#include <zlib.h>

#include <set>
#include <unordered_map>
#include <utility>

#include "symbols/debug_info.h"
#include "symbols/eh_frame_index.h"
#include "symbols/function_search.h"
#include "symbols/line_search.h"
#include "symbols/names.h"
#include "symbols/symbol_table.h"

namespace causal::symbols {

// Each part is read on first use.
struct Binary::State {
  State(std::shared_ptr<const ElfFile> elf, Reading reading)
      : owned_file(std::move(elf)), file(*owned_file), has_sought_dwarf_(reading == Reading::kSymbolsOnly) {}

  const ElfFile* dwarf_file() {
    if (!std::exchange(has_sought_dwarf_, true)) {
      if (!file.has_dwarf()) separate_file_ = find_debug_file(file, warnings);
      dwarf_file_ = file.has_dwarf() ? &file : separate_file_.get();
    }
    return dwarf_file_;
  }

  DebugInfo* debug_info() {
    if (dwarf_file() != nullptr && !std::exchange(has_opened_dwarf_, true)) {
      try {
        debug_info_.emplace(*dwarf_file_, warnings);
      } catch (const Malformed& error) {
        warnings.push_back(fmt::format("cannot read the debug information in {}: {}. Rebuild it with -g.",
                                       dwarf_file_->path(), error.what()));
      }
    }
    return debug_info_ ? &*debug_info_ : nullptr;
  }

  const SymbolTable& symbols(SymbolTable::Kind kind) {
    auto& table = kind == SymbolTable::Kind::kFunctions ? functions_ : variables_;
    if (!table) {
      const bool is_separate = file.section_bytes(".symtab").empty() && dwarf_file() != nullptr &&
                               !dwarf_file_->section_bytes(".symtab").empty();
      table.emplace(is_separate ? *dwarf_file_ : file, kind);
    }
    return *table;
  }

  std::optional<DebugInfo::Outline> outline_at(FileAddress address) {
    if (const auto symbol = symbols(SymbolTable::Kind::kFunctions).at(address)) {
      const auto [entry, is_new] = readable_names_.try_emplace(symbol->name.data());
      if (is_new) entry->second = readable_name(symbol->name);
      return DebugInfo::Outline{symbol->range, entry->second};
    }
    const auto range = eh_frame_range(file, address);
    return range ? std::optional(DebugInfo::Outline{*range}) : std::nullopt;
  }

  const FunctionCode* code_at(FileAddress address) {
    return debug_info() == nullptr ? nullptr : debug_info_->function_at(address, [&] { return outline_at(address); });
  }

  std::optional<CodeSpan> symbol_span_at(FileAddress address) {
    const auto outline = outline_at(address);
    if (!outline || outline->name.empty()) return std::nullopt;
    return CodeSpan{outline->range, {Frame{outline->name}}};
  }

  const std::shared_ptr<const ElfFile> owned_file;
  const ElfFile& file;
  Warnings warnings;

 private:
  bool has_sought_dwarf_;
  bool has_opened_dwarf_ = false;
  std::unique_ptr<ElfFile> separate_file_;
  const ElfFile* dwarf_file_ = nullptr;
  std::optional<DebugInfo> debug_info_;
  std::optional<SymbolTable> functions_;
  std::optional<SymbolTable> variables_;
  std::unordered_map<const char*, std::string> readable_names_;
};

Binary::Binary(const std::string& path, Reading reading) : Binary(std::make_shared<ElfFile>(path), reading) {}
Binary::Binary(std::shared_ptr<const ElfFile> file, Reading reading)
    : state_(std::make_unique<State>(std::move(file), reading)) {}
Binary::~Binary() = default;

const std::string& Binary::path() const { return state_->file.path(); }
bool Binary::has_debug_info() const { return state_->dwarf_file() != nullptr; }

std::string Binary::build_id() const {
  if (const Bytes id = state_->file.build_id(); !id.empty()) return fmt::format("{:02x}", fmt::join(id, ""));
  uLong checksum = 0;
  for (const Segment& segment : state_->file.segments()) {
    if (segment.type == PT_LOAD && !segment.bytes.empty())
      checksum = crc32_z(checksum, segment.bytes.data(), segment.bytes.size());
  }
  return fmt::format("{:08x}", checksum);
}

Processor Binary::processor() const {
  switch (state_->file.machine()) {
    case EM_X86_64: return Processor::kX86_64;
    case EM_AARCH64: return Processor::kArm64;
    default: return Processor::kOther;
  }
}

AddressRange Binary::code_range() const {
  AddressRange all;
  for (const Segment& segment : state_->file.segments()) {
    if (segment.type != PT_LOAD || (segment.flags & PF_X) == 0) continue;
    const AddressRange& range = segment.range;
    all = all.empty() ? range : AddressRange{std::min(all.begin, range.begin), std::max(all.end, range.end)};
  }
  return all;
}

InlineChain Binary::frames_at(FileAddress address) {
  if (const FunctionCode* code = state_->code_at(address)) return code->frames_at(address);
  return state_->symbol_span_at(address).value_or(CodeSpan()).frames;
}

std::vector<CodeSpan> Binary::function_spans(FileAddress address) {
  if (const FunctionCode* code = state_->code_at(address)) return code->spans();
  if (const auto span = state_->symbol_span_at(address)) return {*span};
  return {};
}

std::optional<AddressRange> Binary::function_range(FileAddress address) {
  const auto outline = state_->outline_at(address);
  return outline ? std::optional(outline->range) : std::nullopt;
}

std::span<const std::uint8_t> Binary::bytes(AddressRange range) const {
  const Bytes rest = state_->file.bytes_from(range.begin);
  return rest.first(std::min<std::uint64_t>(rest.size(), range.size()));
}

std::optional<FileAddress> Binary::address_of_offset(std::uint64_t offset) const {
  // A mapping starts on a page boundary, which lld and mold leave inside the segment before. It is code that is
  // asked about, so an executable segment has the first claim on the page where it starts.
  static const auto page_size = static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
  std::optional<FileAddress> found;
  for (const Segment& segment : state_->file.segments()) {
    if (segment.type != PT_LOAD) continue;
    const FileAddress address = advance(segment.range.begin, offset - segment.offset);
    const bool starts_mapping = offset == segment.offset - segment.offset % page_size;
    const bool is_inside = offset >= segment.offset && offset - segment.offset < segment.bytes.size();
    if ((segment.flags & PF_X) != 0 && (starts_mapping || is_inside)) return address;
    if (is_inside || (starts_mapping && !found)) found = address;
  }
  return found;
}

std::optional<std::string> Binary::variable_at(FileAddress address) {
  const auto symbol = state_->symbols(SymbolTable::Kind::kVariables).at(address);
  if (!symbol) return std::nullopt;
  const std::uint64_t offset = bytes_between(symbol->range.begin, address);
  return readable_name(symbol->name) + (offset == 0 ? "" : fmt::format("+{}", offset));
}

LineSearch Binary::find_line(std::string_view file, std::uint32_t line) {
  if (state_->debug_info() == nullptr) return {};
  const auto function_of = [&](FileAddress address) { return function_range(address).value_or(AddressRange()).begin; };
  return search_line(*state_->debug_info(), file, line, function_of);
}

std::vector<FunctionMatch> Binary::find_function(std::string_view name) {
  return search_function(state_->symbols(SymbolTable::Kind::kFunctions), state_->debug_info(), name);
}

std::vector<FunctionMatch> Binary::find_symbol(std::string_view name) {
  return search_function(state_->symbols(SymbolTable::Kind::kFunctions), nullptr, name);
}

void Binary::for_each_symbol(const std::function<void(const std::string&)>& visit) {
  state_->symbols(SymbolTable::Kind::kFunctions).for_each([&](const Symbol& one) { visit(readable_name(one.name)); });
}

std::vector<std::string> Binary::source_files() {
  DebugInfo* debug_info = state_->debug_info();
  if (debug_info == nullptr) return {};
  std::set<std::string_view> paths;
  debug_info->for_each_unit([&](Dwarf_Die unit) {
    std::optional<FileTable> table = debug_info->sources().read_table(unit.cu);
    for (std::size_t i = 0; table && i < table->program().file_count(); ++i) paths.insert(table->path(i));
  });
  paths.erase("");
  return {paths.begin(), paths.end()};
}

std::vector<std::string> Binary::take_warnings() { return std::exchange(state_->warnings, {}); }

}  // namespace causal::symbols
