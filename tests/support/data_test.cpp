#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmath>
#include <filesystem>

#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/json.hpp"
#include "support/npy.hpp"
#include "support/numbers.hpp"
#include "support/temporary_folder.hpp"

namespace vliw5 {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;

#define EXPECT_REFUSED(call, words) \
  EXPECT_THAT([&] { call; }, testing::ThrowsMessage<InputError>(testing::HasSubstr(words)))

class Files : public testing::Test {
 protected:
  long entries() const { return std::distance(fs::directory_iterator(folder), {}); }

  Array npy(const std::string& header, const std::string& data) const {
    write_file(path, std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header + data);
    return read_npy(path);
  }

  const TemporaryFolder scratch;
  const fs::path folder = scratch.path();
  const std::string path = folder / "file";
};

TEST_F(Files, AppearOnlyWhenCommitted) {
  write_file(path, "old");
  chmod(path.c_str(), 0600);
  {
    OutputFile abandoned(path);
    abandoned.write(std::string(1 << 20, 'x'));
  }
  EXPECT_EQ(read_file(path), "old");
  EXPECT_EQ(entries(), 1);
  write_file(path, "new");
  EXPECT_EQ(read_file(path), "new");
  EXPECT_EQ(fs::status(path).permissions(), fs::perms(0600));
}

TEST_F(Files, WriteThroughALinkEvenToAMissingFile) {
  fs::create_symlink("file", folder / "link");
  write_file(folder / "link", "text");
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(read_file(path), "text");
  EXPECT_TRUE(OutputFile(folder / "link").same_file(OutputFile(path)));
}

TEST_F(Files, WriteIntoAPipe) {
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  write_file("/dev/fd/" + std::to_string(ends[1]), "text");
  close(ends[1]);
  EXPECT_EQ(read_file("/dev/fd/" + std::to_string(ends[0])), "text");
  close(ends[0]);
}

TEST_F(Files, RefuseBadPathsAtOnce) {
  EXPECT_REFUSED(OutputFile(folder / "none" / "x"), "No such file");
  EXPECT_REFUSED(OutputFile{folder}, "Is a directory");
  EXPECT_REFUSED(OutputFile(folder / std::string(300, 'x')), "too long");
  EXPECT_REFUSED(read_file(folder), "Is a directory");
  EXPECT_REFUSED(read_file("/dev/zero", 1 << 20), "limit of 1 MiB");
  EXPECT_REFUSED(write_file("/dev/full", "text"), "No space left");
}

TEST_F(Files, NpyReadsAnyOrder) {
  const Array array =
      npy("{\"shape\": (2L, 3L), 'fortran_order': True, 'descr': '>i2'}", std::string("\0\1\0\4\0\2\0\5\0\3\1\0", 12));
  EXPECT_EQ(array.description(), "(2, 3) int16");
  EXPECT_THAT(array.to_vector<int16_t>(), ElementsAre(1, 2, 3, 4, 5, 256));
}

TEST_F(Files, NpyRefusesWhatItCannotRead) {
  const auto header = [](const std::string& descr, const std::string& shape) {
    return "{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + ", }";
  };
  EXPECT_REFUSED(npy(header("'<f4'", "(2,)"), "1234"), "has 4 of 8 bytes");
  EXPECT_REFUSED(npy(header("'<c8'", "(1,)"), ""), "holds 'c8'");
  EXPECT_REFUSED(npy(header("[('a', '<f4')]", "(1,)"), ""), "not integers or floats");
  EXPECT_REFUSED(npy(header("'<f8'", "(2000000000, 2000000000, 2000000000)"), ""), "limit of 2 GiB");
  EXPECT_REFUSED(npy(header("'<f8'", "(-1,)"), ""), "'-1' is not a whole number");
  EXPECT_REFUSED(npy("{'descr': '<f4'}", ""), "no valid 'fortran_order'");
}

TEST(Numbers, ParseInTheirType) {
  EXPECT_THAT(parse_numbers("0, +64,-1e3,0xFFFFFFFF", DType::int32).to_vector<int>(), ElementsAre(0, 64, -1000, -1));
  EXPECT_THAT(parse_numbers("0.1,-inf,0x3F800000", DType::float32).to_vector<float>(), ElementsAre(0.1F, -INFINITY, 1));
  EXPECT_THAT(parse_numbers("-0,1.5", DType::float16).to_vector<uint16_t>(), ElementsAre(0x8000, 0x3E00));
  for (const char* text : {"1.5", "256", "-1", "", "1,", "0x100", "1 2", "nan"})
    EXPECT_REFUSED(parse_numbers(text, DType::uint8), "not a number that uint8 holds");
  EXPECT_REFUSED(parse_numbers("1e39", DType::float32), "1e39");
  EXPECT_THAT(parse_extents("8X4x2"), ElementsAre(8, 4, 2));
  EXPECT_REFUSED(parse_extents("0x8"), "'0' is not");
}

TEST(Arrays, ViewsShareTheirBytes) {
  const Array words(std::vector<uint32_t>{0, 0x3FF00000, 0, 0x40000000, 0, 0}, {3, 2});
  EXPECT_EQ(words.viewed_as(DType::float64).description(), "(3, 1) float64");
  EXPECT_EQ(words.viewed_as(DType::uint32, {2, 3}).viewed_as(DType::float64).description(), "(3,) float64");
  EXPECT_EQ(words.viewed_as(DType::float64).number_at(1), 2.0);
  EXPECT_NE(words.copy().bytes().data(), words.bytes().data());
  EXPECT_REFUSED(words.viewed_as(DType::uint32, {5}), "do not make (5,) uint32");
}

TEST(TemporaryFolder, IsPrivateAndGoesWithItsFiles) {
  std::string path;
  {
    const TemporaryFolder folder;
    path = folder.path();
    write_file(path + "/file", "text");
    EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_all);
  }
  EXPECT_FALSE(fs::exists(path));
  EXPECT_REFUSED(TemporaryFolder{path}, "cannot make a folder in " + path);
}

TEST(Hash, IsXxh128) { EXPECT_EQ(content_hash(""), "99aa06d3014798d86001c324468d497f"); }

TEST(Records, NestAtDotsAndComeBack) {
  Record record;
  record.add("b.x", int64_t{1});
  record.add("b.y", 0.1);
  record.add("a", std::vector<std::string>{"\"q\""});
  EXPECT_EQ(to_json(record, true), "{\"b\":{\"x\":1,\"y\":0.1},\"a\":[\"\\\"q\\\"\"]}\n");
  EXPECT_EQ(parse_json("\xEF\xBB\xBF" + to_json(record), "f"), record);
  EXPECT_EQ(table_text({record.under("b")}), "x    y\n1  0.1\n");
  EXPECT_REFUSED(parse_json("{\n\"a\": }", "f"), "f: parse error at line 2");
  EXPECT_REFUSED(parse_json(std::string(100, '['), "f"), "nests more than");
}

}  // namespace
}  // namespace vliw5
