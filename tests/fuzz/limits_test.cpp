// Input that exceeds a documented limit must be rejected, in a process with little memory and CPU time.

#include "common/frames.hpp"
#include "support/platform_messages.hpp"
#include "targets.hpp"
#include "td/assembly/pdb.hpp"
#include "td/assembly/signature.hpp"
#include "td/base/error.hpp"
#include "td/test_config/json.hpp"
#include "td/test_config/run_settings.hpp"

#include <catch2/catch.hpp>

#include <sys/resource.h>
#include <sys/wait.h>

using namespace td;
using Catch::Contains;

namespace {

std::string get_rejection_message(const std::function<void()>& read) {
  const TemporaryDirectory directory;
  const fs::path message_file = directory.get_path() / "answer";
  write_file(message_file, "The input was accepted, or the process exceeded a resource limit.");
  if (fork() == 0) {
    const rlimit memory{rlim_t{512} << 20U, rlim_t{512} << 20U};
    const rlimit cpu_seconds{10, 10};
    setrlimit(RLIMIT_AS, &memory);
    setrlimit(RLIMIT_CPU, &cpu_seconds);
    try {
      read();
    } catch (const std::exception& error) {
      write_file(message_file, error.what());
    }
    _exit(0);
  }
  wait(nullptr);
  return read_file(message_file);
}

std::string get_rejection_message(std::string_view name, const std::string& bytes) {
  const std::vector<fuzz::Target> targets = fuzz::make_all_targets();
  return get_rejection_message([&] { std::ranges::find(targets, name, &fuzz::Target::name)->read(bytes); });
}

std::string repeat_text(const std::string& text) {
  std::string repeated;
  for (int count = 0; count < 100'000; ++count) {
    repeated += text;
  }
  return repeated;
}

} // namespace

TEST_CASE("nesting beyond the maximum depth is rejected") {
  CHECK_THAT(get_rejection_message("filter", repeat_text("(")), Contains("more than 200 deep"));
  CHECK_THAT(get_rejection_message("messages", repeat_text(R"({"a":)")), Contains("more than 200 deep"));
  CHECK_THAT(get_rejection_message([] { assembly::read_type_signature(repeat_text("\x1D")); }),
             Contains("200 deep"));

  const TemporaryDirectory directory;
  const fs::path file = directory.get_path() / "file";
  write_file(file, repeat_text("<a>") + repeat_text("</a>"));
  CHECK_THAT(get_rejection_message([&] { const test_config::RunSettings settings(file); }),
             Contains("more than 64 deep"));
  write_file(file, repeat_text("[") + repeat_text("]"));
  CHECK_THAT(get_rejection_message([&] { test_config::read_json(file); }), Contains("more than 200 deep"));
}

TEST_CASE("a size beyond the maximum, or beyond the end of the input, is rejected") {
  const std::string max_int32 = "\xFF\xFF\xFF\x7F";
  CHECK_THAT(get_rejection_message([&] { assembly::inflate_pdb("MPDB" + max_int32); }),
             Contains("too large"));
  CHECK_THAT(get_rejection_message("il", "\x16\x45" + max_int32),
             Contains("past its end")); // A switch with that many cases.
  CHECK_THAT(get_rejection_message("log", max_int32), Contains("damaged"));
  CHECK_THAT(get_rejection_message("messages", execution::make_frame(testing::encode_request(
                                                   5, testing::encode_fields({{3, max_int32}})))),
             Contains("past its end"));

  const TemporaryDirectory directory;
  const fs::path file = directory.get_path() / "file";
  write_file(file, "");
  fs::resize_file(file, std::uintmax_t{4} << 30U);
  CHECK_THAT(get_rejection_message([&] { const test_config::RunSettings settings(file); }),
             Contains("larger than 16 MiB"));
  CHECK_THAT(get_rejection_message([&] { test_config::read_response_file(file); }),
             Contains("larger than 16 MiB"));
  CHECK_THAT(get_rejection_message([&] { test_config::read_json(file); }), Contains("larger than 1 MiB"));
}
