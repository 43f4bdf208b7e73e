// `cargo causal run` builds a package with debug information, and profiles it.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "base/error.h"
#include "base/json/json.h"
#include "base/process/output.h"
#include "commands/commands.h"

namespace causal::commands {
namespace {

struct CargoFlags {
  std::string bin, example, bench, package, manifest_path;
  std::string profile = "release";
  cli::Words features;
  bool all_features = false;
  bool no_default_features = false;
  bool offline = false;
  bool locked = false;
  bool release = false;  // It is the default, and is accepted out of habit.
};

void add_if_given(cli::Words& words, const char* flag, const std::string& value) {
  if (!value.empty()) words.push_back(fmt::format("{}={}", flag, value));
}

void add_if_given(cli::Words& words, const char* flag, bool is_given) {
  if (is_given) words.emplace_back(flag);
}

// One JSON value for each line that cargo prints. Its messages go to the terminal.
std::vector<nlohmann::json> ask_cargo(const CargoFlags& flags, cli::Words words) {
  const char* const cargo = std::getenv("CARGO");
  words.insert(words.begin(), cargo != nullptr ? cargo : "cargo");
  add_if_given(words, "--manifest-path", flags.manifest_path);
  add_if_given(words, "--offline", flags.offline);
  add_if_given(words, "--locked", flags.locked);
  const process::Output output = process::output_of(words, process::Errors::kShown);
  if (!output.succeeded)
    throw Error(fmt::format("`cargo {}` failed", words[1]), "Mend what it reports, and run this again.");
  std::vector<nlohmann::json> values;
  std::istringstream lines(output.text);
  for (std::string line; std::getline(lines, line);) {
    // A procedural macro may print anything.
    if (auto value = nlohmann::json::parse(line, nullptr, false); value.is_object()) values.push_back(std::move(value));
  }
  return values;
}

// In a profile of its own, so that the package's release build stays as it is.
std::vector<nlohmann::json> build_executables(const CargoFlags& flags) {
  cli::Words words = {"build",
                      "--message-format=json-render-diagnostics",
                      "--profile=causal",
                      "--config=profile.causal.inherits=" + nlohmann::json(flags.profile).dump(),
                      "--config=profile.causal.debug=true",
                      "--config=profile.causal.strip=false"};
  add_if_given(words, "--bin", flags.bin);
  add_if_given(words, "--example", flags.example);
  add_if_given(words, "--bench", flags.bench);
  add_if_given(words, "--package", flags.package);
  for (const std::string& features : flags.features) add_if_given(words, "--features", features);
  add_if_given(words, "--all-features", flags.all_features);
  add_if_given(words, "--no-default-features", flags.no_default_features);
  const char* const kind = !flags.example.empty() ? "example" : !flags.bench.empty() ? "bench" : "bin";
  std::vector<nlohmann::json> artifacts = ask_cargo(flags, words);
  std::erase_if(artifacts, [&](nlohmann::json& one) {
    return !one["executable"].is_string() || one["target"]["kind"][0] != kind;
  });
  return artifacts;
}

// The one that `cargo run` would choose.
std::string choose_executable(const CargoFlags& flags, std::vector<nlohmann::json> built) {
  if (built.size() == 1) return built.front()["executable"];
  if (built.empty())
    throw Error("the package has no program", "Name one with --example NAME or --bench NAME, or use --package NAME.");
  nlohmann::json packages = ask_cargo(flags, {"metadata", "--no-deps", "--format-version=1"}).at(0)["packages"];
  cli::Words names, defaults;
  for (nlohmann::json& one : built) {
    names.push_back(one["target"]["name"]);
    for (nlohmann::json& package : packages) {
      if (package["id"] == one["package_id"] && package["default_run"] == names.back())
        defaults.push_back(one["executable"]);
    }
  }
  if (defaults.size() == 1) return defaults.front();
  std::ranges::sort(names);
  throw Error(fmt::format("the package has several programs: {}", fmt::join(names, ", ")),
              "Choose one with --bin NAME.", exit_status::kUsage);
}

}  // namespace

cli::Command cargo_run() {
  const auto flags = std::make_shared<CargoFlags>();
  cli::Command command = run();
  command.summary = "Build this Cargo package with debug information, and profile it";
  command.usage = "[OPTIONS] [-- ARGS...]";
  command.examples = {"cargo causal run", "cargo causal run --example sorter --duration 30 -- 100000"};
  command.options.insert(
      command.options.begin(),
      {{"--bin", "NAME", "Profile this program of the package.", &flags->bin},
       {"--example", "NAME", "Profile this example.", &flags->example},
       {"--bench", "NAME", "Profile this benchmark.", &flags->bench},
       {"--package", "NAME", "Build this package of the workspace.", &flags->package},
       {"--profile", "NAME", "Start from this Cargo profile (default: release).", &flags->profile},
       {"--release", "", "Start from the release profile, as is the default.", &flags->release},
       {"-F,--features", "LIST", "Build with these features. Repeatable.", &flags->features},
       {"--all-features", "", "Build with every feature.", &flags->all_features},
       {"--no-default-features", "", "Build without the default features.", &flags->no_default_features},
       {"--manifest-path", "FILE", "The package's Cargo.toml.", &flags->manifest_path},
       {"--offline", "", "Build without the network.", &flags->offline},
       {"--locked", "", "Build without changing Cargo.lock.", &flags->locked}});
  command.execute = [flags, run_program = command.execute](cli::Words words) {
    if (!flags->bench.empty()) words.emplace_back("--bench");  // As `cargo bench` does.
    words.insert(words.begin(), choose_executable(*flags, build_executables(*flags)));
    return run_program(words);
  };
  return command;
}

}  // namespace causal::commands
