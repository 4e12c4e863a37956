#include "targets.hpp"
#include "td/assembly/pdb.hpp"
#include "td/assembly/rewriter.hpp"
#include "td/assembly/structure.hpp"

#include <algorithm>

namespace td::fuzz {

using namespace assembly;

namespace {

void read_pe(Bytes bytes) {
  const Image image(bytes);
  image.get_entry_point();
  for (const Token resource : image.get_metadata().get_rows(Table::manifest_resource)) {
    image.get_resource(resource);
  }
  for (const Token method : image.get_metadata().get_rows(Table::method_def)) {
    read_body(image, method);
  }
  if (const Bytes embedded = image.get_embedded_pdb(); !embedded.empty()) {
    inflate_pdb(embedded);
  }
}

void read_il(Bytes bytes) {
  const MethodBody body = read_method_body(bytes);
  const std::vector<Block> blocks = split_into_blocks(body);
  const RewrittenMethod rewritten =
      insert_code(body, blocks, [](std::size_t) { return std::string(9, '\0'); });
  const std::vector<Block> new_blocks = split_into_blocks(read_method_body(rewritten.body));
  check_invariant(std::ranges::equal(blocks, new_blocks, {}, &Block::successors, &Block::successors),
                  "insert_code preserves the control flow");
}

void read_pdb(Bytes bytes) {
  const Pdb pdb(bytes);
  pdb.read_compilation_options();
  const std::size_t document_count = pdb.read_documents().size();
  for (const Token row : Metadata(bytes).get_rows(Table::method_debug_information)) {
    const std::optional<Pdb::SourceLocation> position =
        pdb.find_source_location(Token(Table::method_def, row.get_row()));
    check_invariant(!position || position->document < document_count,
                    "the document index of a source location is in range");
  }
}

} // namespace

std::vector<Target> make_assembly_targets() {
  const Image image(get_sample_assembly());
  std::vector<std::string> bodies;
  for (const Token method : image.get_metadata().get_rows(Table::method_def)) {
    if (const std::optional<MethodBody> body = read_body(image, method)) {
      bodies.push_back(write_method_body(*body));
    }
  }
  return {{"pe", read_pe, {get_sample_assembly()}},
          {"il", read_il, bodies},
          {"pdb", read_pdb, {inflate_pdb(image.get_embedded_pdb())}}};
}

} // namespace td::fuzz
