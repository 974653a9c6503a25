#include "tests/support/command.hpp"
#include "tests/support/diagnostics.hpp"

#include <nef/array_file.hpp>

#include <gmock/gmock.h>

#include <cmath>

namespace nef::test {
namespace {

using testing::HasSubstr;

/// Written by make_files.py.
const std::filesystem::path data_directory = "tests/unit/io/arrays/files";

std::string capture_read_error(const std::filesystem::path& file, std::string_view key = {}) {
  return capture_error_message([&] { read_array(file, key); });
}

TEST(NumpyFiles, EveryTypeAndOrderGivesItsValues) {
  const NamedArrays arrays = read_npz(data_directory / "types.npz");
  ASSERT_EQ(arrays.size(), 23);
  for (const auto& [name, array] : arrays) {
    std::vector<double> expected;
    for (int k = 0; k < 24; ++k) {
      const std::map<char, double> values_by_dtype_kind{
          {'f', (k - 5) / 4.0}, {'i', k - 5}, {'u', k * 11}, {'b', k % 3 == 0}};
      expected.push_back(values_by_dtype_kind.at(name.front()));
    }
    EXPECT_EQ(array, Array::from({2, 3, 4}, expected)) << name;
  }
}

TEST(NumpyFiles, UnusualArraysLoad) {
  EXPECT_EQ(read_array(data_directory / "matrix.npy"), Array({{1.5, -2, 3}, {4, 5, 6}}));
  EXPECT_EQ(read_array(data_directory / "single.npz"), Array({1.5, -2, 3}));
  const auto read_edge_case = [](std::string_view key) {
    return read_array(data_directory / "odd.npz", key);
  };
  EXPECT_EQ(read_edge_case("重み"), Array({1, 2}));
  EXPECT_EQ(read_edge_case("scalar"), Array(2.5));
  EXPECT_EQ(read_edge_case("empty").shape(), Shape({0, 3}));
  EXPECT_EQ(read_edge_case("half"), Array({0x1p-24, 65504, -HUGE_VAL}));
  EXPECT_EQ(read_edge_case("version2"), Array::filled({1}, 7));
  EXPECT_EQ(read_edge_case("version3"), Array::filled({1}, 7));
}

TEST(NumpyFiles, WhatIsNotANumberIsRefused) {
  EXPECT_THAT(capture_read_error(data_directory / "odd.npz", "nan"),
              HasSubstr("element [1, 2] is NaN"));
  for (const char* key : {"complex", "text", "objects", "records"}) {
    EXPECT_THAT(capture_read_error(data_directory / "odd.npz", key), HasSubstr("not real numbers"));
  }
}

TEST(NumpyFiles, AWrongNameOrKeyIsExplained) {
  EXPECT_THAT(capture_read_error(data_directory / "odd.npz"),
              HasSubstr("choose one with key: complex, empty"));
  EXPECT_THAT(capture_read_error(data_directory / "odd.npz", "scaler"),
              HasSubstr("did you mean 'scalar'"));
  EXPECT_THAT(capture_read_error(data_directory / "matrix.npy", "W"),
              HasSubstr("only an NPZ file has keys"));
  EXPECT_THAT(capture_read_error(data_directory / "absent.npy"),
              HasSubstr("absent.npy': there is no such file"));
  EXPECT_THAT(capture_read_error(data_directory), HasSubstr("not a file"));
  EXPECT_THAT(capture_error_message([] { read_npz(data_directory / "matrix.npy"); }),
              HasSubstr("not an NPZ file"));
}

TEST(NumpyFiles, EveryTruncationIsRefused) {
  const Workspace workspace;
  for (const char* name : {"matrix.npy", "single.npz", "streamed.npz"}) {
    const std::string bytes = read_file_text(data_directory / name);
    for (std::size_t length = 0; length < bytes.size(); ++length) {
      workspace.write(name, bytes.substr(0, length));
      EXPECT_THROW(read_array(workspace.get_path(name)), ModelError)
          << name << " cut to " << length;
    }
  }
}

TEST(NumpyFiles, AnAlteredArchiveNeverGivesOtherArrays) {
  const Workspace workspace;
  const NamedArrays original{{"a", {1, 2}}, {"b", 3}};
  write_npz(workspace.get_path("good.npz"), original);
  const std::string bytes = workspace.read("good.npz");
  std::size_t rejected_count = 0;
  for (std::size_t byte_offset = 0; byte_offset < bytes.size(); ++byte_offset) {
    for (const char bit : {'\x01', '\x80'}) {
      std::string corrupted_bytes = bytes;
      corrupted_bytes[byte_offset] = static_cast<char>(corrupted_bytes[byte_offset] ^ bit);
      workspace.write("bad.npz", corrupted_bytes);
      try {
        EXPECT_EQ(read_npz(workspace.get_path("bad.npz")), original) << "byte " << byte_offset;
      } catch (const ModelError&) {
        ++rejected_count;
      }
    }
  }
  EXPECT_GT(rejected_count, bytes.size());
}

TEST(NumpyFiles, ReadsDataDescriptorsAndDetectsCorruption) {
  const Workspace workspace;
  const NamedArrays expected{{"a", {1, 2}}, {"b", 3}};
  EXPECT_EQ(read_npz(data_directory / "streamed.npz"), expected);
  const std::string bytes = read_file_text(data_directory / "streamed.npz");
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    std::string corrupted = bytes;
    corrupted[index] ^= 4;
    workspace.write("bad.npz", corrupted);
    try {
      EXPECT_EQ(read_npz(workspace.get_path("bad.npz")), expected) << "byte " << index;
    } catch (const ModelError& error) {
      EXPECT_THAT(error.what(), HasSubstr("bad.npz"));
    }
  }
}

TEST(NumpyFiles, AHeaderCannotClaimMoreThanTheFileHolds) {
  const Workspace workspace;
  std::string npy = read_file_text(data_directory / "matrix.npy");
  const std::string oversized_shape = "(2000000000000, 3), }";
  workspace.write("huge.npy",
                  npy.replace(npy.find("(2, 3)"), oversized_shape.size(), oversized_shape));
  EXPECT_THAT(capture_read_error(workspace.get_path("huge.npy")), HasSubstr("but 48 bytes follow"));

  write_npz(workspace.get_path("huge.npz"), {{"a", 1}});
  std::string npz = workspace.read("huge.npz");
  constexpr std::size_t local_size_offset = 22;
  constexpr std::size_t central_size_offset = 24;
  npz[local_size_offset + 3] = npz[npz.find("PK\1\2") + central_size_offset + 3] = 0x70;
  workspace.write("huge.npz", npz);
  EXPECT_THAT(capture_read_error(workspace.get_path("huge.npz")),
              HasSubstr("claims more data than it holds"));
}

} // namespace
} // namespace nef::test
