#include "td/base/error.hpp"
#include "td/base/files.hpp"
#include "td/base/repository_path.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace std::string_literals;
using Catch::Contains;

TEST_CASE("get_relative_path compares path components") {
  CHECK(get_relative_path("/a/b", "/a/b/c/../d/") == "d");
  CHECK(get_relative_path("/a/b", "/a/b") == ".");
  CHECK_FALSE(get_relative_path("/a/b", "/a/bc"));
  CHECK_FALSE(get_relative_path("/a/b", "/a/b/../c"));
}

TEST_CASE("RepositoryPath rejects absolute paths and parent components") {
  for (const char* text : {"/a", "..", "../a", "a/..", "a/../b"}) {
    CHECK_THROWS_WITH(RepositoryPath(text), text + " is outside the repository"s);
  }
  CHECK((RepositoryPath("..a") / RepositoryPath("b../c")).to_absolute("/root") == "/root/..a/b../c");
}

TEST_CASE("read_file returns the content of a regular file, and rejects other paths") {
  const TemporaryDirectory directory;
  const fs::path file = directory.get_path() / "a" / "b";
  CHECK_THROWS_WITH(read_file(file), Contains(file.string()) && Contains("No such file"));
  for (const std::string& content : {""s, "a\0b"s}) {
    write_file(file, content);
    CHECK(read_file(file) == content);
  }
  CHECK_THROWS_WITH(read_file(file.parent_path()), Contains("not a regular file"));
}

TEST_CASE("read_text_file converts UTF-16 and removes the byte order mark") {
  const TemporaryDirectory directory;
  const fs::path file = directory.get_path() / "text";
  for (const std::string& content :
       {"\xEF\xBB\xBFé😀"s, "\xFF\xFE\xE9\x00\x3D\xD8\x00\xDE"s, "\xFE\xFF\x00\xE9\xD8\x3D\xDE\x00"s}) {
    write_file(file, content);
    CHECK(read_text_file(file) == "é😀");
  }
  for (const std::string& content : {"\xFF\xFE\x41"s, "\xFF\xFE\x3D\xD8"s, "\xFF\xFE\x00\xDE"s}) {
    write_file(file, content);
    CHECK_THROWS_WITH(read_text_file(file), Contains("not valid UTF-16"));
  }
}

TEST_CASE("TemporaryDirectory is private, and is removed with its content") {
  fs::path path;
  {
    const TemporaryDirectory directory;
    path = directory.get_path();
    write_file(path / "a" / "b", "");
    CHECK(fs::status(path).permissions() == fs::perms::owner_all);
  }
  CHECK_FALSE(fs::exists(path));
}

TEST_CASE("get_support_file names a missing file") {
  CHECK_THROWS_WITH(get_support_file("absent"), Contains("/lib/td/absent is missing"));
}
