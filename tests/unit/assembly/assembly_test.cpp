#include "support/real_assembly.hpp"
#include "td/assembly/rewriter.hpp"
#include "td/assembly/signature.hpp"
#include "td/assembly/structure.hpp"
#include "td/base/error.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::assembly;
using namespace std::string_literals;

TEST_CASE("compressed integers are decoded as in the examples of ECMA-335") {
  CHECK(Cursor("\x7F").read_compressed() == 0x7F);
  CHECK(Cursor("\xAE\x57").read_compressed() == 0x2E57);
  CHECK(Cursor("\xDF\xFF\xFF\xFF").read_compressed() == 0x1FFFFFFF);
  CHECK_THROWS_AS(Cursor("\xAE").read_compressed(), Error);
}

TEST_CASE("a signature is split into its tokens and its remaining bytes") {
  // The signature is that of a static method that takes a List<Enum> and returns a class.
  const Signature signature = read_signature("\x00\x01\x12\x49\x15\x12\x05\x01\x11\x08"s);
  CHECK(signature.skeleton == "\x00\x01\x12\x15\x12\x01\x11"s);
  CHECK(signature.types ==
        std::vector<Token>{{Table::type_ref, 0x12}, {Table::type_ref, 1}, {Table::type_def, 2}});
  CHECK_THROWS_WITH(read_type_signature(std::string(100'000, '\x1D')), Catch::Contains("200 deep"));
}

TEST_CASE("insert_code preserves the control flow of every method in a runtime assembly") {
  const MappedFile file(testing::find_runtime_assembly("System.Threading.Channels.dll"));
  const Image image(file.get_bytes());
  const Metadata& metadata = image.get_metadata();
  CHECK(metadata.get_string(Token(Table::assembly, 1), column::assembly_name) == "System.Threading.Channels");

  const std::string padding(100, '\0'); // These nops put short branches out of range.
  std::size_t handler_method_count = 0;
  for (const Token method : metadata.get_rows(Table::method_def)) {
    const std::optional<MethodBody> body = read_body(image, method);
    if (!body) {
      continue;
    }
    const std::vector<Block> blocks = split_into_blocks(*body);
    const RewrittenMethod rewritten =
        insert_code(*body, blocks, [&](std::size_t) { return std::string(padding); });
    const MethodBody new_body = read_method_body(rewritten.body);
    const std::vector<Block> new_blocks = split_into_blocks(new_body);
    INFO(get_full_name(metadata, get_declaring_type(metadata, method))
         << "." << get_member_name(metadata, method));
    REQUIRE(std::ranges::equal(blocks, new_blocks, [&](const Block& expected, const Block& actual) {
      return expected.successors == actual.successors && actual.code.starts_with(padding);
    }));
    REQUIRE(std::ranges::equal(body->clauses, new_body.clauses,
                               [&](const ExceptionClause& expected, const ExceptionClause& actual) {
                                 return find_block_index(blocks, expected.try_offset) ==
                                            find_block_index(new_blocks, actual.try_offset) &&
                                        find_block_index(blocks, expected.handler_offset) ==
                                            find_block_index(new_blocks, actual.handler_offset);
                               }));
    handler_method_count += body->clauses.empty() ? 0 : 1;
  }
  CHECK(handler_method_count > 10);
}
