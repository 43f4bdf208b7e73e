// libdw's view of one file.
#pragma once

#include <elfutils/libdw.h>

#include <memory>
#include <vector>

#include "symbols/elf_file.h"
#include "symbols/line_program.h"

namespace causal::symbols {

class DwarfFile {
 public:
  // Throws Malformed.
  explicit DwarfFile(const ElfFile& file);

  Dwarf* get() const { return dwarf_.get(); }
  Bytes info() const { return info_; }
  const LineSections& line_sections() const { return line_sections_; }

 private:
  void prepare_compressed(Elf_Scn* section, const Section& description);
  Bytes section_data(const ElfFile& file, std::string_view name) const;

  std::vector<std::unique_ptr<std::uint8_t[]>> expanded_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_;
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_;
  Bytes info_;
  LineSections line_sections_;
};

}  // namespace causal::symbols
