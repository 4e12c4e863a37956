#include "interpose/linux/argument_parsing.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::tracer;

TEST_CASE("a path is resolved lexically against its directory") {
  const auto [directory, path, expected] = GENERATE(table<std::string, std::string, std::string>({
      {"/work", "a.txt", "/work/a.txt"},
      {"/", "a.txt", "/a.txt"},
      {"/work/bin", ".././data//a.txt", "/work/data/a.txt"},
      {"/work", "../../../a.txt", "/a.txt"},
      {"", "/work/bin/../", "/work"},
      {"pipe:[12]", "../a.txt", ""},
  }));
  std::array<char, 64> buffer{};
  CHECK(append_normalized_path(buffer, directory.copy(buffer.data(), buffer.size()), path) == expected);
}

TEST_CASE("a path component that does not fit the buffer is not written") {
  std::array<char, 8> buffer{};
  CHECK(append_normalized_path(buffer, 0, "/abc/defghijk") == "/abc");
}

TEST_CASE("the flags and the result of open decide its event") {
  CHECK(classify_open(O_RDONLY, false, true) == Event::file_read);
  CHECK(classify_open(O_RDONLY, false, false) == Event::file_probed);
  CHECK(classify_open(O_PATH, false, true) == Event::file_probed);
  CHECK(classify_open(O_RDWR | O_CREAT, true, true) == Event::file_opened_or_created);
  CHECK(classify_open(O_RDWR | O_CREAT | O_EXCL, true, true) == Event::file_replaced);
  CHECK(classify_open(O_WRONLY | O_CREAT, true, true) == Event::file_replaced);
  CHECK(classify_open(O_WRONLY | O_TRUNC, false, true) == Event::file_replaced);
  CHECK(classify_open(O_WRONLY | O_CREAT, false, true) == Event::file_modified);
}

TEST_CASE("only the command line of a test host names the runner's address") {
  const char* const host[] = {"testhost", "--endpoint", "127.0.0.1:038241", "--parentprocessid", "7"};
  const char* const client[] = {"psql", "--port", "38241"};
  CHECK(is_runner_address(host, "38241"));
  CHECK_FALSE(is_runner_address(host, "8241"));
  CHECK_FALSE(is_runner_address(client, "38241"));
}
