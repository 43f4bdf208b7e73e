#include <gmock/gmock.h>

#include <random>

#include "base/error.h"
#include "sample_program.h"
#include "symbols/elf_file.h"
#include "symbols/executable.h"

namespace causal::symbols {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

// Two units, of which the sample is the second.
class Damage : public ::testing::Test {
 protected:
  Damage() {
    sample_.write("first.cpp", "#include \"inner.h\"\nvoid first() { MARK(C); }\n");
    sample_.must("g++ -O2 -g first.cpp main.cpp -o app");
    image_ = sample_.read("app");
  }

  std::pair<std::size_t, std::size_t> section(std::string_view name) const {
    const ElfFile file(sample_.file("app"));
    return {file.section_bytes(name).data() - file.contents().data(), file.section_bytes(name).size()};
  }

  std::string saved(const std::string& image) const {
    sample_.write("damaged", image);
    return sample_.file("damaged");
  }

  SampleProgram sample_;
  std::string image_;
};

TEST_F(Damage, AFileThatIsNotSoundElfIsRefusedWithItsCause) {
  const auto refused = [](const std::string& path, const char* cause) {
    EXPECT_THAT([&] { Binary{path}; }, ThrowsMessage<Error>(HasSubstr(cause)));
  };
  refused(sample_.file("absent"), "No such file");
  refused(sample_.path(), "not a regular file");
  refused(saved(""), "not an ELF file");
  refused(saved("int main() {}"), "not an ELF file");
  for (const std::size_t size :
       {std::size_t{4}, std::size_t{63}, std::size_t{200}, image_.size() / 2, image_.size() - 1}) {
    const std::string path = saved(image_.substr(0, size));
    refused(path, "corrupt or truncated");
    EXPECT_THROW(inspect_executable(path), Error);
  }
}

TEST_F(Damage, AUnitOfAnUnknownVersionCostsOneWarning) {
  image_[section(".debug_info").first + 4] = 99;
  Binary binary(saved(image_));
  EXPECT_EQ(describe_mark(binary, 'A'), kFramesOfA);
  EXPECT_EQ(describe_mark(binary, 'C'), "first");
  EXPECT_THAT(binary.take_warnings(), ElementsAre(HasSubstr("the unit at offset 0x0")));
}

TEST_F(Damage, AnUnreadableLineTableCostsOneWarning) {
  image_[section(".debug_line").first + 4] = 99;
  Binary binary(saved(image_));
  EXPECT_EQ(describe_mark(binary, 'C'), "first");
  EXPECT_EQ(describe_mark(binary, 'A'), kFramesOfA);
  EXPECT_EQ(binary.find_line("main.cpp", 4).matches.size(), 1);
  EXPECT_THAT(binary.take_warnings(), ElementsAre(HasSubstr("first.cpp")));
}

TEST_F(Damage, RandomDamageGivesAnAnswerOrAnError) {
  const FileAddress address = mark(Binary(sample_.file("app")), 'A');
  const std::vector<std::pair<std::size_t, std::size_t>> regions{{0, 1024},
                                                                 {image_.size() - 2400, 2400},
                                                                 section(".debug_info"),
                                                                 section(".debug_abbrev"),
                                                                 section(".debug_line"),
                                                                 section(".debug_rnglists"),
                                                                 section(".symtab"),
                                                                 section(".dynamic")};
  std::mt19937 random(1);
  int refused = 0;
  int understood = 0;
  for (std::size_t round = 0; round < 800; ++round) {
    std::string image = image_;
    const auto [offset, size] = regions[round % regions.size()];
    for (int i = 0; i < 4; ++i) image[offset + random() % size] = static_cast<char>(random());
    try {
      const std::string path = saved(image);
      inspect_executable(path);
      Binary binary(path);
      binary.function_spans(address);
      binary.find_line("main.cpp", 11);
      binary.find_function("inner");
      binary.source_files();
      understood += static_cast<int>(describe(binary.frames_at(address)) == kFramesOfA);
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
  EXPECT_GT(understood, 0);
}

}  // namespace
}  // namespace causal::symbols
