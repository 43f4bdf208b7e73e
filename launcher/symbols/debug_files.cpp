#include "symbols/debug_files.h"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <filesystem>
#include <functional>

#include "base/error.h"
#include "symbols/debuginfod.h"

namespace causal::symbols {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSystemFolder = "/usr/lib/debug";

fs::path real_folder(const ElfFile& file) {
  std::error_code error;
  const fs::path real = fs::canonical(file.path(), error);
  return (error ? fs::path(file.path()) : real).parent_path();
}

void add_build_id_paths(Bytes id, const fs::path& folder, std::vector<fs::path>& paths) {
  if (id.size() < 2) return;
  std::string name = fmt::format(".build-id/{:02x}/", id[0]);
  for (const std::uint8_t byte : id.subspan(1)) name += fmt::format("{:02x}", byte);
  name += ".debug";
  paths.push_back(fs::path(kSystemFolder) / name);
  paths.push_back(folder / name);
}

bool same_bytes(Bytes a, Bytes b) { return std::equal(a.begin(), a.end(), b.begin(), b.end()); }

// The checksum is the link's last field. It costs a pass over the whole file, so build ids are preferred.
bool has_checksum(const ElfFile& file, Bytes link) {
  return link.size() > sizeof(std::uint32_t) && ByteReader(link.last(sizeof(std::uint32_t))).read<std::uint32_t>() ==
                                                    crc32_z(0, file.contents().data(), file.contents().size());
}

std::unique_ptr<ElfFile> first_that_belongs(const std::vector<fs::path>& paths, const ElfFile& owner,
                                            const std::function<bool(const ElfFile&)>& belongs, Warnings& warnings) {
  Warnings rejections;
  for (const fs::path& path : paths) {
    std::error_code ignored;
    if (!fs::exists(path, ignored) || fs::equivalent(path, owner.path(), ignored)) continue;
    try {
      auto file = std::make_unique<ElfFile>(path);
      if (!belongs(*file)) {
        rejections.push_back(fmt::format("{} is from another build of {}, and was ignored. Make the debug file again.",
                                         path.string(), owner.path()));
      } else if (file->has_dwarf()) {
        return file;
      }
    } catch (const Error& error) {
      rejections.push_back(fmt::format("{}. {}", error.what(), error.remedy()));
    }
  }
  warnings.insert(warnings.end(), rejections.begin(), rejections.end());
  return nullptr;
}

// Servers are asked only for what this machine lacks.
std::unique_ptr<ElfFile> find_or_download(const std::vector<fs::path>& paths, Bytes id, const ElfFile& owner,
                                          const std::function<bool(const ElfFile&)>& belongs, Warnings& warnings) {
  if (auto file = first_that_belongs(paths, owner, belongs, warnings)) return file;
  const std::optional<fs::path> downloaded = download_debug_file(id, owner.path());
  return downloaded ? first_that_belongs({*downloaded}, owner, belongs, warnings) : nullptr;
}

}  // namespace

std::unique_ptr<ElfFile> find_debug_file(const ElfFile& binary, Warnings& warnings) {
  const fs::path folder = real_folder(binary);
  const Bytes id = binary.build_id();
  const Bytes link = binary.section_bytes(".gnu_debuglink");
  std::vector<fs::path> paths;
  add_build_id_paths(id, folder, paths);
  if (const std::string_view name = string_at(link, 0); !name.empty()) {
    paths.push_back(folder / name);
    paths.push_back(folder / ".debug" / name);
    paths.push_back(kSystemFolder / folder.relative_path() / name);
  }
  const auto belongs = [&](const ElfFile& file) {
    return id.empty() || file.build_id().empty() ? has_checksum(file, link) : same_bytes(id, file.build_id());
  };
  return find_or_download(paths, id, binary, belongs, warnings);
}

std::unique_ptr<ElfFile> find_shared_debug_file(const ElfFile& debug_file, Warnings& warnings) {
  const Bytes link = debug_file.section_bytes(".gnu_debugaltlink");
  const std::string_view name = string_at(link, 0);
  if (name.empty()) return nullptr;
  const Bytes id = link.subspan(name.size() + 1);
  const fs::path folder = real_folder(debug_file);
  std::vector<fs::path> paths{folder / name, folder / fs::path(name).filename()};
  add_build_id_paths(id, folder, paths);
  const auto belongs = [&](const ElfFile& file) { return same_bytes(id, file.build_id()); };
  auto file = find_or_download(paths, id, debug_file, belongs, warnings);
  if (file == nullptr) {
    warnings.push_back(fmt::format("{} needs the dwz file {}; without it some names are lost. Put that file back.",
                                   debug_file.path(), name));
  }
  return file;
}

}  // namespace causal::symbols
