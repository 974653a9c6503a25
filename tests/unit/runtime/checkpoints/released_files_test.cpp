// Opens files written by commit 92fa684. released/make_samples.sh generated them.
#include "tests/unit/frontends/command_line/command_test.hpp"

#include <nef/array_file.hpp>

#include <filesystem>
#include <format>
#include <ranges>
#include <span>
#include <sstream>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace nef::test {
namespace {

class ReleasedFilesTest : public CommandTest {
protected:
  ReleasedFilesTest() {
    std::filesystem::copy("tests/unit/runtime/checkpoints/released", get_path(),
                          std::filesystem::copy_options::recursive);
  }

  std::string run_nefsim(const std::string& arguments, int expected_status = 0) const {
    return run_and_get_stderr("nefsim " + arguments + " --precision double", expected_status);
  }

  /// Compares each array other than metadata with its expected rows, starting at `first_row`.
  void expect_arrays_near(const std::string& actual_file, const std::string& expected_file,
                          Index first_row = 0) const {
    const NamedArrays actual = read_npz_arrays(actual_file);
    for (const auto& [key, expected] : read_npz_arrays(expected_file)) {
      if (!key.starts_with("meta/") || key == "meta/loss_history") {
        const std::span<const double> rows = expected.values().subspan(first_row * expected.cols());
        EXPECT_THAT(copy_array_values(actual.at(key)),
                    testing::Pointwise(DoubleNear(1e-9), std::vector(rows.begin(), rows.end())))
            << actual_file << ": " << key;
      }
    }
  }

  std::vector<std::string> read_csv_cells(const std::string& file) const {
    std::istringstream stream(read(file));
    std::vector<std::string> cells;
    for (std::string cell; std::getline(stream, cell, ',');) {
      cells.push_back(cell);
    }
    return cells;
  }
};

TEST_F(ReleasedFilesTest, ResumesRun) {
  run_nefsim("run run.yaml --time 0.05 --resume run.npz --out actual.npz");
  expect_arrays_near("actual.npz", "run-unbroken.npz", 50);
}

TEST_F(ReleasedFilesTest, LoadsRun) {
  run_nefsim("run run.yaml --time 0.05 --load run.npz --out actual.npz");
  expect_arrays_near("actual.npz", "run-loaded.npz");
}

TEST_F(ReleasedFilesTest, PreservesEveryParameterWithAnotherSeed) {
  for (const auto& [model, file] : {std::pair<std::string, std::string>{"run.yaml", "run.npz"},
                                    {"run.yaml", "reseeded.npz"},
                                    {"training.yaml", "training.npz"},
                                    {"training.yaml", "weights.npz"}}) {
    run_nefsim(std::format("run {} --time 0 --seed 99 --save actual.npz --load {}", model, file));
    const NamedArrays actual = read_npz_arrays("actual.npz");
    for (const auto& [key, expected] : read_npz_arrays(file)) {
      if (!key.starts_with("meta/") && !key.starts_with("state/")) {
        EXPECT_TRUE(actual.at(key) == expected) << file << ": " << key;
      }
    }
  }
}

TEST_F(ReleasedFilesTest, ResumesTraining) {
  run_nefsim("train training.yaml --trials 16 --resume training.npz --weights actual.npz");
  expect_arrays_near("actual.npz", "training-unbroken.npz");
}

TEST_F(ReleasedFilesTest, LoadsTrainedWeights) {
  for (const std::string file : {"training.npz", "weights.npz"}) {
    run_nefsim("run training.yaml --out actual.npz --load " + file);
    expect_arrays_near("actual.npz", "weights-loaded.npz");
  }
}

TEST_F(ReleasedFilesTest, RejectsEditedTuning) {
  for (const auto& [assignment, object, key] :
       {std::tuple<std::string, std::string, std::string>{"encoders=[[1],[1],[1],[-1]]", "explicit",
                                                          "encoders"},
        {"bias=2", "explicit", "bias"},
        {"intercepts={type: Uniform, low: -0.8, high: 0.7}", "sampled", "intercepts"},
        {"max_rates=150", "sampled", "max_rates"}}) {
    EXPECT_THAT(run_nefsim("run run.yaml --load run.npz --set '" + assignment + "'", 2),
                AllOf(HasSubstr(object + ": "), HasSubstr("different value of " + key),
                      HasSubstr("[checkpoint_mismatch]")));
  }
  EXPECT_THAT(run_nefsim("run training.yaml --load weights.npz --set intercepts=0.25", 2),
              AllOf(HasSubstr("hidden: "), HasSubstr("max_rates or intercepts"),
                    HasSubstr("[checkpoint_mismatch]")));
}

TEST_F(ReleasedFilesTest, RebuildsEditedDecoders) {
  const std::string command = "run run.yaml --time 0 --set point_count=50 "
                              "--set 'decoders=[[1], [2], [3], [4]]' --save ";
  run_nefsim(command + "actual.npz --load run.npz");
  run_nefsim(command + "expected.npz");
  const NamedArrays actual = read_npz_arrays("actual.npz");
  EXPECT_THAT(copy_array_values(actual.at("given/decoders")), ElementsAre(1, 2, 3, 4));
  for (const char* key : {"product/decoders", "probes/value/decoders"}) {
    EXPECT_THAT(copy_array_values(actual.at(key)),
                testing::Pointwise(DoubleNear(1e-12),
                                   copy_array_values(read_npz_arrays("expected.npz").at(key))));
    EXPECT_FALSE(actual.at(key) == read_npz_arrays("run.npz").at(key));
  }
}

TEST_F(ReleasedFilesTest, LoadsFileWithEditedArrays) {
  NamedArrays arrays = read_npz_arrays("run.npz");
  arrays.at("explicit/gain").edit()[0] = 7;
  arrays.at("given/decoders").edit()[0] = 0.5;
  write_npz(get_path("edited.npz"), arrays);
  run_nefsim("run run.yaml --time 0 --load edited.npz --save actual.npz");
  EXPECT_EQ(read_npz_arrays("actual.npz").at("explicit/gain")[0], 7);
  EXPECT_EQ(read_npz_arrays("actual.npz").at("given/decoders")[0], 0.5);
}

TEST_F(ReleasedFilesTest, ResumesSweep) {
  const CommandResult result =
      run("nefsim sweep swept.yaml --set pole=1,0.005,2,3,4 --out sweep --precision double");
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.out, StartsWith("Ran 2 of 5 runs"));
  EXPECT_THAT(result.err, HasSubstr("1 run failed; the first was run 1"));
  for (const std::string index : {"0", "1", "2", "3", "4"}) {
    const std::string file = "/runs/00000" + index + ".npz";
    expect_arrays_near("sweep" + file, "sweep-unbroken" + file);
  }
  const std::vector<std::string> actual = read_csv_cells("sweep/summary.csv");
  const std::vector<std::string> expected = read_csv_cells("sweep-unbroken/summary.csv");
  ASSERT_EQ(actual.size(), expected.size());
  for (const auto& [actual_cell, expected_cell] : std::views::zip(actual, expected)) {
    if (actual_cell != expected_cell) {
      EXPECT_NEAR(std::stod(actual_cell), std::stod(expected_cell), 1e-9);
    }
  }
}

} // namespace
} // namespace nef::test
