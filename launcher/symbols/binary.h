// One ELF file with its debug information. Opening is cheap: a unit is read when an address first lands in it.
#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "symbols/address.h"

namespace causal::symbols {

// The views live as long as the Binary.
struct Frame {
  std::string_view function;  // Demangled and qualified, without parameters. Empty if unknown.
  std::string_view file;      // Normalised, and absolute where the unit says enough. Empty if unknown.
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::string_view function_file;  // Where the function is defined.
  std::uint32_t function_line = 0;
};

// Innermost first: the code itself, then each call that it was inlined through.
using InlineChain = std::vector<Frame>;

struct CodeSpan {
  AddressRange range;
  InlineChain frames;
};

struct SourceLine {
  std::string file;
  std::uint32_t line = 0;
  auto operator<=>(const SourceLine&) const = default;
};

struct LineSearch {
  std::vector<SourceLine> matches;   // One for each matching file that has code at the line.
  std::vector<SourceLine> nearest;   // If there is no match, the closest lines of those files that have code.
  std::vector<FileAddress> entries;  // For each copy of the line, the place where a debugger would break.
};

struct FunctionMatch {
  std::string name;
  std::vector<FileAddress> entries;  // Of each copy, inlined or not.
};

enum class Processor { kX86_64, kArm64, kOther };

// kSymbolsOnly never reads DWARF or a separate debug file: it is for binaries that are out of scope.
enum class Reading { kDebugInfo, kSymbolsOnly };

class ElfFile;

// For one thread at a time.
class Binary {
 public:
  // Throws Error if the file is missing, or is not a sound 64-bit ELF file.
  explicit Binary(const std::string& path, Reading reading = Reading::kDebugInfo);
  explicit Binary(std::shared_ptr<const ElfFile> file, Reading reading = Reading::kDebugInfo);
  ~Binary();

  const std::string& path() const;
  Processor processor() const;
  bool has_debug_info() const;

  // In hex: the linker's, or a checksum of the code and constants if it wrote none.
  std::string build_id() const;

  // From the first byte of the lowest executable segment to the last of the highest.
  AddressRange code_range() const;

  // Without debug information, one frame that has only its function; empty if there is no symbol either.
  // For a return address, pass that address less one.
  InlineChain frames_at(FileAddress address);

  // All the code of the out-of-line function around `address`, in order. Empty if there is none.
  std::vector<CodeSpan> function_spans(FileAddress address);

  // The contiguous piece of function around `address`, from the symbol table or else from .eh_frame.
  std::optional<AddressRange> function_range(FileAddress address);

  // The file's bytes for as much of `range` as one segment holds.
  std::span<const std::uint8_t> bytes(AddressRange range) const;

  // For an offset into the file, as /proc/PID/maps and perf's mmap records give them.
  std::optional<FileAddress> address_of_offset(std::uint64_t offset) const;

  // The global variable at `address`, as "name" or "name+12".
  std::optional<std::string> variable_at(FileAddress address);

  // `file` matches the whole trailing components of a path. A line that only calls inlined code has code too.
  // A statement that was optimised down to no instruction of its own has entries, but no match.
  LineSearch find_line(std::string_view file, std::uint32_t line);

  // `name` matches a qualified name, or its whole trailing components, with or without template arguments.
  std::vector<FunctionMatch> find_function(std::string_view name);

  // The same by the symbol table alone, which is quick, and knows of no inlined copy.
  std::vector<FunctionMatch> find_symbol(std::string_view name);

  // The name of each function in the symbol table.
  void for_each_symbol(const std::function<void(const std::string&)>& visit);

  // The sources of the units, without reading their line programs. Headers are included.
  std::vector<std::string> source_files();

  // What could not be read since the last call, each with its remedy.
  std::vector<std::string> take_warnings();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace causal::symbols
