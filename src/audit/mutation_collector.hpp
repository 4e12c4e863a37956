#pragma once

#include "td/assembly/image.hpp"
#include "td/audit/mutations.hpp"

namespace td::audit {

// Accumulates mutations of an assembly that preserve its file layout. Each `target_bytes` is a view into the
// file.
class MutationCollector {
protected:
  explicit MutationCollector(assembly::Bytes file)
      : m_file(file), m_image(file), m_metadata(m_image.get_metadata()) {}

  std::string describe_row(assembly::Token row) const;
  // Returns the location of the instruction at `offset` in `method`. The token distinguishes overloads.
  std::string describe_instruction(assembly::Token method, std::ptrdiff_t offset) const;

  // Sets Mutation::owner_token of the following mutations to the type that `row` belongs to, or to 0 if there
  // is none.
  void set_owner_type(assembly::Token row);
  void set_owner_method(assembly::Token method) { m_owner = method; }

  // Adds a mutation that writes `bytes` at the start of `target_bytes`.
  void add_mutation(const char* kind, std::string location, assembly::Bytes target_bytes, std::string bytes);
  // Adds a mutation that inverts the lowest bit of the first of `target_bytes`.
  void add_bit_flip(const char* kind, std::string location, assembly::Bytes target_bytes);
  // Adds a mutation that stores `value` in `column` of `row`.
  void add_cell_mutation(const char* kind, std::string location, assembly::Token row, assembly::Column column,
                         std::uint32_t value);

  assembly::Bytes m_file;
  assembly::Image m_image;
  const assembly::Metadata& m_metadata;
  MutationsByKind m_mutations;

private:
  assembly::Token m_owner;
};

} // namespace td::audit
