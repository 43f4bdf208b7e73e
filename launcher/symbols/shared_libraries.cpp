#include "symbols/shared_libraries.h"

#include <elf.h>
#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <filesystem>
#include <fstream>
#include <memory>
#include <set>

#include "cli/error.h"

namespace causal::symbols {
namespace {

namespace fs = std::filesystem;
using Folders = std::vector<std::string>;

void add_folders(std::string_view list, const std::string& origin, Folders& folders) {
  for (std::size_t start = 0; !list.empty() && start <= list.size();) {
    const std::size_t end = std::min(list.find(':', start), list.size());
    std::string folder(list.substr(start, end - start));
    for (const std::string_view variable : {"$ORIGIN", "${ORIGIN}"}) {
      if (folder.starts_with(variable)) folder.replace(0, variable.size(), origin);
    }
    folders.push_back(folder.empty() ? "." : folder);
    start = end + 1;
  }
}

// What ldconfig puts in the loader's cache, and then the loader's own folders.
Folders system_folders() {
  Folders folders;
  glob_t files{};
  glob("/etc/ld.so.conf", 0, nullptr, &files);
  glob("/etc/ld.so.conf.d/*.conf", GLOB_APPEND, nullptr, &files);
  for (std::size_t i = 0; i < files.gl_pathc; ++i) {
    std::ifstream file(files.gl_pathv[i]);
    for (std::string line; std::getline(file, line);) {
      if (line.starts_with('/')) folders.push_back(line.substr(0, line.find_first_of(" \t#")));
    }
  }
  globfree(&files);
  folders.insert(folders.end(), {"/lib64", "/usr/lib64", "/lib", "/usr/lib"});
  return folders;
}

// The loader passes over a file that is for another processor.
std::unique_ptr<ElfFile> open_library(const std::string& path, std::uint16_t machine) try {
  if (access(path.c_str(), R_OK) != 0) return nullptr;
  auto file = std::make_unique<ElfFile>(path);
  return file->machine() == machine ? std::move(file) : nullptr;
} catch (const Error&) {
  return nullptr;
}

std::unique_ptr<ElfFile> find_library(const std::string& name, const Folders& folders, std::uint16_t machine) {
  if (name.find('/') != std::string::npos) return open_library(name, machine);
  for (const std::string& folder : folders) {
    if (auto file = open_library(fs::path(folder) / name, machine)) return file;
  }
  return nullptr;
}

std::string real_path(const std::string& path) {
  std::error_code error;
  const fs::path real = fs::canonical(path, error);
  return error ? path : real.string();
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
    if (entry.d_tag == DT_RPATH) section.rpath = string_at(strings, entry.d_un.d_val);
    if (entry.d_tag == DT_RUNPATH) section.runpath = string_at(strings, entry.d_un.d_val);
  }
  return section;
}

std::vector<std::string> find_libraries(const ElfFile& program) {
  struct Loaded {
    DynamicSection dynamic;
    std::string origin;
    Folders inherited;  // The RPATHs of those that loaded it. RUNPATHs are not passed on.
  };
  const std::string program_folder = fs::path(real_path(program.path())).parent_path();
  const char* variable = std::getenv("LD_LIBRARY_PATH");
  const Folders system = system_folders();
  std::vector<std::string> libraries;
  std::set<std::string> seen;
  for (std::deque<Loaded> queue{{read_dynamic_section(program), program_folder}}; !queue.empty(); queue.pop_front()) {
    const Loaded& loader = queue.front();
    Folders rpath;
    if (loader.dynamic.runpath.empty()) add_folders(loader.dynamic.rpath, loader.origin, rpath);
    rpath.insert(rpath.end(), loader.inherited.begin(), loader.inherited.end());
    Folders folders = loader.dynamic.runpath.empty() ? rpath : Folders();
    add_folders(variable == nullptr ? "" : variable, program_folder, folders);
    add_folders(loader.dynamic.runpath, loader.origin, folders);
    folders.insert(folders.end(), system.begin(), system.end());
    for (const std::string& name : loader.dynamic.needed) {
      if (!seen.insert(name).second) continue;
      const auto library = find_library(name, folders, program.machine());
      if (library == nullptr) continue;
      const std::string path = real_path(library->path());
      if (std::find(libraries.begin(), libraries.end(), path) != libraries.end()) continue;
      libraries.push_back(path);
      queue.push_back({read_dynamic_section(*library), fs::path(library->path()).parent_path(), rpath});
    }
  }
  return libraries;
}

}  // namespace causal::symbols
