#include "framework/io/arrays/npz_writer.hpp"
#include "tests/support/command.hpp"
#include "tests/support/diagnostics.hpp"

#include <nef/array_file.hpp>

#include <gmock/gmock.h>

#include <csignal>
#include <numeric>
#include <sys/resource.h>
#include <sys/stat.h>
#include <thread>

namespace nef::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

Index count_files(const Workspace& workspace) {
  return std::distance(fs::directory_iterator(workspace.get_path()), {});
}

Array make_sequence_array(const Shape& shape) {
  std::vector<double> values(count_elements(shape));
  std::iota(values.begin(), values.end(), 0.1);
  return Array::from(shape, values);
}

/// Simulates a full disk: within its scope, writes beyond offset `max_bytes` of any file fail.
class ScopedFileSizeLimit {
public:
  explicit ScopedFileSizeLimit(rlim_t max_bytes)
      : previous_handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &previous_limit_);
    const rlimit limit{max_bytes, previous_limit_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~ScopedFileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &previous_limit_);
    std::signal(SIGXFSZ, previous_handler_);
  }

private:
  rlimit previous_limit_{};
  void (*previous_handler_)(int);
};

TEST(OutputFileTest, ReplacesTargetOnlyOnCommit) {
  const Workspace workspace;
  workspace.write("out", "old");
  fs::permissions(workspace.get_path("out"), fs::perms::owner_read | fs::perms::owner_write);
  OutputFile(workspace.get_path("out")).write("uncommitted");
  EXPECT_EQ(count_files(workspace), 1);

  OutputFile file(workspace.get_path("out"));
  const std::string large_text(1 << 20, 'b');
  file.write("a");
  file.write(large_text);
  file.write("c");
  EXPECT_EQ(workspace.read("out"), "old");
  file.commit();
  EXPECT_TRUE(workspace.read("out") == "a" + large_text + "c");
  EXPECT_EQ(fs::status(workspace.get_path("out")).permissions() & fs::perms::group_all,
            fs::perms::none);
  EXPECT_EQ(count_files(workspace), 1);
}

TEST(OutputFileTest, WritesThroughSymlink) {
  const Workspace workspace;
  fs::create_symlink("real", workspace.get_path("link"));
  OutputFile file(workspace.get_path("link"));
  file.write("new");
  file.commit();
  EXPECT_TRUE(fs::is_symlink(workspace.get_path("link")));
  EXPECT_EQ(workspace.read("real"), "new");
}

TEST(OutputFileTest, RejectsUnwritableTargetOnConstruction) {
  const Workspace workspace;
  const auto capture_open_error = [&](const std::string& name) {
    return capture_error_message<FileError>(
        [&] { const OutputFile file(workspace.get_path(name)); });
  };
  EXPECT_THAT(capture_open_error("missing/out.csv"),
              HasSubstr("out.csv': the parent directory does not exist"));
  EXPECT_THAT(capture_open_error("."), HasSubstr("names a directory"));
  EXPECT_THAT(capture_open_error(std::string(300, 'a')), HasSubstr("too long"));
}

TEST(OutputFileTest, RejectsCommitAfterFailedWrite) {
  const Workspace workspace;
  OutputFile file(workspace.get_path("out"));
  {
    const ScopedFileSizeLimit size_limit(100);
    EXPECT_THROW(file.write(std::string(1 << 20, 'a')), FileError);
  }
  EXPECT_THROW(file.commit(), FileError);
  EXPECT_FALSE(fs::exists(workspace.get_path("out")));
}

TEST(NpzWriterTest, RoundTripsNamesShapesAndValues) {
  const Workspace workspace;
  const NamedArrays arrays{{"a->b#2", make_sequence_array({2, 3, 4})},
                           {"net/重み", {5e-324, -HUGE_VAL}},
                           {"scalar", 0.1},
                           {"empty", Array::zeros({0, 2})}};
  write_npz(workspace.get_path("a.npz"), arrays);
  EXPECT_EQ(read_npz(workspace.get_path("a.npz")), arrays);
  write_npz(workspace.get_path("a.npz"), {});
  EXPECT_TRUE(read_npz(workspace.get_path("a.npz")).empty());
}

TEST(NpzWriterTest, RejectsDuplicateAndInvalidNames) {
  const Workspace workspace;
  NpzWriter writer(workspace.get_path("a.npz"));
  writer.add("t", 1);
  for (const char* name : {"t", "../up", "/top", "caf\xE9", "a\\..\\b"}) {
    EXPECT_THROW(writer.start_array(name, {}), FileError) << name;
  }
}

TEST(NpzWriterTest, ConcatenatesChunksOfAnySize) {
  const Workspace workspace;
  constexpr Index row_count = 60'000;
  const Array data = make_sequence_array({row_count, 6});
  NpzWriter writer(workspace.get_path("a.npz"));
  const Index matrix_index = writer.start_array("wide", {2, 3});
  const Index column_index = writer.start_array("column", {});
  writer.start_array("unused", {2});
  for (Index first_row = 0, chunk_size = 1; first_row < row_count;
       first_row += chunk_size, chunk_size = chunk_size * 7 % 9973) {
    const ConstRows row_block =
        data.matrix().slice_rows(first_row, std::min(chunk_size, row_count - first_row));
    writer.append(matrix_index, row_block);
    writer.append(column_index, row_block.slice_cols(4, 1));
  }
  EXPECT_THROW(writer.append(column_index, data.matrix()), FileError);
  writer.commit();

  const NamedArrays arrays = read_npz(workspace.get_path("a.npz"));
  EXPECT_TRUE(arrays.at("wide") == data.reshape({row_count, 2, 3}));
  ASSERT_EQ(arrays.at("column").shape(), Shape{row_count});
  EXPECT_TRUE(std::ranges::equal(arrays.at("column").values(), data.transpose().matrix()[4]));
  EXPECT_EQ(arrays.at("unused").shape(), Shape({0, 2}));
  EXPECT_EQ(count_files(workspace), 1);
}

TEST(NpzWriterTest, FailedWritePreservesExistingFile) {
  const Workspace workspace;
  const fs::path target = workspace.get_path("a.npz");
  write_npz(target, {{"old", 1}});
  const Array large_array = make_sequence_array({100'000});
  {
    const ScopedFileSizeLimit size_limit(50'000);
    EXPECT_THAT(
        capture_error_message<FileError>([&] { write_npz(target, {{"new", large_array}}); }),
        HasSubstr("a.npz': File too large"));
    NpzWriter writer(target);
    EXPECT_THROW(writer.append(writer.start_array("new", {}), large_array.matrix()), FileError);
    EXPECT_THROW(writer.commit(), FileError);
  }
  EXPECT_EQ(read_array(target, "old"), Array(1));
  EXPECT_EQ(count_files(workspace), 1);
}

TEST(NpzWriterTest, WritesSameBytesToPipeAndFile) {
  const Workspace workspace;
  const NamedArrays arrays{{"a", make_sequence_array({50'000})}};
  write_npz(workspace.get_path("file"), arrays);
  ASSERT_EQ(mkfifo(workspace.get_path("pipe").c_str(), 0600), 0);
  std::string pipe_contents;
  std::thread reader([&] { pipe_contents = workspace.read("pipe"); });
  write_npz(workspace.get_path("pipe"), arrays);
  reader.join();
  EXPECT_TRUE(pipe_contents == workspace.read("file"));
  EXPECT_TRUE(fs::is_fifo(workspace.get_path("pipe")));
}

TEST(SlowNpzWriterTest, WritesArchiveAboveFourGibibytes) {
  const Workspace workspace;
  const Array chunk = make_sequence_array({1 << 20});
  NpzWriter writer(workspace.get_path("a.npz"));
  const Index array_index = writer.start_array("large", {});
  for (int chunk_index = 0; chunk_index < 513; ++chunk_index) {
    writer.append(array_index, chunk.matrix());
  }
  writer.add("after", {1, 2});
  writer.commit();
  EXPECT_GT(fs::file_size(workspace.get_path("a.npz")), std::uint64_t{513} << 23);
  EXPECT_EQ(read_array(workspace.get_path("a.npz"), "after"), Array({1, 2}));
}

} // namespace
} // namespace nef::test
