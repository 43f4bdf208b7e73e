#include "symbols/shared_libraries.h"

#include <dlfcn.h>
#include <link.h>

#include <filesystem>
#include <sstream>

#include "base/process/output.h"

namespace causal::symbols {
namespace {

std::string loader_listing(const std::string& program) {
  Dl_info loader{};
  if (dladdr(reinterpret_cast<void*>(_r_debug.r_brk), &loader) == 0) return "";
  return process::output_of({loader.dli_fname, "--list", program}, process::Errors::kKept).text;
}

}  // namespace

DynamicSection read_dynamic_section(const ElfFile& file) {
  const Segment* segment = file.find_segment(PT_DYNAMIC);
  std::vector<Elf64_Dyn> entries;
  Bytes strings;
  for (ByteReader reader(segment == nullptr ? Bytes() : segment->bytes); reader.rest().size() >= sizeof(Elf64_Dyn);) {
    const Elf64_Dyn& entry = entries.emplace_back(reader.read<Elf64_Dyn>());
    if (entry.d_tag == DT_NULL) break;
    if (entry.d_tag == DT_STRTAB) strings = file.bytes_from(FileAddress{entry.d_un.d_ptr});
  }
  DynamicSection section;
  for (const Elf64_Dyn& entry : entries) {
    if (entry.d_tag == DT_NEEDED) section.needed.emplace_back(string_at(strings, entry.d_un.d_val));
    if (entry.d_tag == DT_SONAME) section.own_name = string_at(strings, entry.d_un.d_val);
  }
  return section;
}

// A line is "\tNAME => PATH (ADDRESS)", or "\tPATH (ADDRESS)". $ORIGIN is the folder of the program's real path.
std::vector<std::string> linked_libraries(const std::string& program) {
  std::error_code missing;
  std::istringstream listing(loader_listing(std::filesystem::canonical(program, missing)));
  std::vector<std::string> libraries;
  for (std::string line; std::getline(listing, line);) {
    const std::size_t arrow = line.find(" => "), end = line.rfind(" (0x");
    if (!line.starts_with('\t') || end == std::string::npos) continue;
    const std::size_t begin = arrow < end ? arrow + 4 : 1;
    const std::string path = std::filesystem::canonical(line.substr(begin, end - begin), missing);
    if (!missing) libraries.push_back(path);
  }
  return libraries;
}

}  // namespace causal::symbols
