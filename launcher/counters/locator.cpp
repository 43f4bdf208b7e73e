#include "counters/locator.h"

#include <fmt/format.h>

#include <sstream>

#include "base/error.h"
#include "base/files/small_file.h"
#include "counters/machine.h"
#include "symbols/scope.h"

namespace causal::counters {

CodePoint code_point(const AddressSpaces& spaces, pid_t process, Mode mode, Address address) {
  const Mapping* mapping = mode == Mode::kUser ? spaces.find(process, address) : nullptr;
  if (mapping == nullptr || !mapping->executable || mapping->name.empty()) return {mode, "", raw(address)};
  return {mode, mapping->name, raw(address) - raw(mapping->begin) + mapping->offset};
}

std::optional<Code> Locator::code_at(const CodePoint& point) {
  if (!point.file.starts_with('/')) return std::nullopt;
  const auto [entry, is_new] = binaries_.try_emplace(point.file);
  if (is_new) {
    try {
      entry->second = std::make_unique<symbols::Binary>(point.file);
    } catch (const Error&) {
      return std::nullopt;  // Its sites are shown by offset.
    }
  }
  const auto address = entry->second ? entry->second->address_of_offset(point.offset) : std::nullopt;
  if (!address) return std::nullopt;
  return Code{entry->second.get(), *address};
}

Site Locator::site_at(const CodePoint& point) {
  if (point.file.empty()) {
    return {fmt::format("{:#x}", point.offset), point.mode == Mode::kKernel ? kernel_function(point.offset) : ""};
  }
  const std::optional<Code> code = code_at(point);
  Site site{fmt::format("{}+{:#x}", std::filesystem::path(point.file).filename().string(),
                        code ? static_cast<std::uint64_t>(code->address) : point.offset),
            "", point.file};
  const symbols::InlineChain chain = code ? code->binary->frames_at(code->address) : symbols::InlineChain{};
  if (chain.empty()) return site;
  const symbols::Scope scope;
  const symbols::Frame* own = scope.first_frame(chain);
  const symbols::Frame& frame = own != nullptr ? *own : chain.front();
  site.function = frame.function;
  site.in_own_source = own != nullptr && scope.may_include_binary(point.file, false);
  if (frame.line != 0 && !frame.file.empty()) site.location = fmt::format("{}:{}", frame.file, frame.line);
  return site;
}

std::optional<std::string> Locator::variable_at(const AddressSpaces& spaces, pid_t process, Address address) {
  // A file's variables lie above its code, so the owner is the nearest file below.
  const Mapping* owner = nullptr;
  for (const Mapping* mapping : spaces.code_of(process)) {
    if (mapping->begin <= address && mapping->name.starts_with('/')) owner = mapping;
  }
  if (owner == nullptr) return std::nullopt;
  // The mapping may begin in the padding before its segment; some page boundary in it is inside.
  for (std::uint64_t step = 0; step < raw(owner->end) - raw(owner->begin); step += 0xfff) {
    if (const auto code = code_at({Mode::kUser, owner->name, owner->offset + step})) {
      const std::uint64_t bias = raw(owner->begin) + step - static_cast<std::uint64_t>(code->address);
      return code->binary->variable_at(symbols::FileAddress{raw(address) - bias});
    }
  }
  return std::nullopt;
}

std::string Locator::kernel_function(std::uint64_t address) {
  if (!kernel_symbols_) {
    kernel_symbols_.emplace();
    std::istringstream lines(read_small_file("/proc/kallsyms"));
    std::uint64_t start = 0;
    char kind = 0;
    for (std::string name, module; lines >> std::hex >> start >> kind >> name; std::getline(lines, module)) {
      if (start != 0 && (kind == 't' || kind == 'T')) kernel_symbols_->emplace(start, name);
    }
  }
  const auto after = kernel_symbols_->upper_bound(address);
  return after == kernel_symbols_->begin() ? "" : std::prev(after)->second;
}

}  // namespace causal::counters
