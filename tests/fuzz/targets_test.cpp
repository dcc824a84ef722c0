#include "tests/fuzz/targets.hpp"

#include <gtest/gtest.h>

#include <filesystem>
#include <random>

#include "support/files.hpp"

namespace vliw5::fuzz {
namespace {

std::vector<std::string> seed_files() {
  std::vector<std::string> paths = {LLVM_OUTPUT "/compute.cypress.elf"};
  for (const std::string kept : {"examples/scale.il", "tests/cli/version1/result.json",
                                 "tests/cli/since_0_3_0/cal_image.bin", "tests/opencl/version2.bin"})
    paths.push_back(SOURCE_ROOT "/" + kept);
  for (const auto& entry : std::filesystem::directory_iterator(SOURCE_ROOT "/tests/fuzz/seeds"))
    paths.push_back(entry.path());
  return paths;
}

TEST(FuzzTargets, AcceptTheirSeedsAndSurviveEachHalfOfThem) {
  for (const Target& target : targets()) {
    int accepted = 0;
    for (const std::string& path : seed_files())
      for (const std::string& seed : target.seeds(path)) {
        accepted += target.feed(seed);
        target.feed(seed.substr(0, seed.size() / 2));
        target.feed(seed.substr(seed.size() / 2));
      }
    EXPECT_GT(accepted, 0) << target.name;
  }
}

TEST(FuzzTargets, EachDebuggedKernelAnswersTheSeedScript) {
  const std::string script = read_file(SOURCE_ROOT "/tests/fuzz/seeds/commands.debug");
  for (const char* padding : {"", " ", "  ", "   "}) EXPECT_TRUE(find_target("debugger").feed(script + padding));
}

TEST(FuzzTargets, SpirvWithAWrongWordIsCompiledOrRefused) {
  constexpr int trials = 100;
  const Target& target = find_target("spirv");
  const std::string seed = target.seeds(SOURCE_ROOT "/tests/fuzz/seeds/memories.comp").at(0);
  std::mt19937 random;
  int accepted = 0;
  for (int trial = 0; trial < trials; ++trial) {
    std::string input = seed;
    input[random() % input.size() / 4 * 4] = static_cast<char>(random());
    accepted += target.feed(input);
  }
  EXPECT_GT(accepted, 0);
  EXPECT_LT(accepted, trials);
}

TEST(FuzzTargets, MostRandomBytesRunAsMachineCode) {
  constexpr int trials = 200;
  std::mt19937 random;
  int started = 0;
  for (int trial = 0; trial < trials; ++trial) {
    std::string input(200, '\0');
    for (char& byte : input) byte = static_cast<char>(random());
    started += find_target("machine_code").feed(input);
  }
  EXPECT_GT(started, trials * 3 / 4);
}

}  // namespace
}  // namespace vliw5::fuzz
