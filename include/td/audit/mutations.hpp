#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace td::audit {

// An edit that replaces `length` bytes at `offset` in a file by `replacement`.
struct Mutation {
  std::string location; // For example "Shop.Cart.Total (0x06000007)+IL_0012" or "line 41".
  std::size_t offset = 0;
  std::size_t length = 0;
  std::string replacement;
  // In an assembly, the token of the method whose IL changes, or of the type whose metadata does. Otherwise
  // 0.
  std::uint32_t owner_token = 0;

  std::string apply_to(std::string content) const { return content.replace(offset, length, replacement); }
};

using MutationsByKind = std::map<std::string, std::vector<Mutation>>;

constexpr std::string_view k_code_kinds[] = {"throw", "return", "branch", "number", "string"};
constexpr std::string_view k_metadata_kinds[] = {"attribute", "constant",   "name",
                                                 "override",  "visibility", "resource"};
// Mutants of these two kinds also exercise the diff, the pruning and the build.
constexpr std::string_view k_source_kind = "source";
constexpr std::string_view k_data_kind = "data";
// These change what an application sets up at start-up.
constexpr std::string_view k_startup_kinds[] = {"registration", "lifetime", "route", "configuration",
                                                "mapping"};

// A real fault: the source part of a bug-fix commit is reverted. It is not a default kind, since it needs
// history.
constexpr std::string_view k_revert_kind = "revert";

// Returns the kinds that an audit uses without --kinds, those that tests kill most often first.
std::vector<std::string> list_default_mutation_kinds();
// Returns the valid values of `td audit --kinds`.
std::vector<std::string> list_mutation_kinds();

// These return all mutations of the IL or the metadata in `assembly_bytes` that preserve the file layout.
// They throw Error if it is not a valid assembly.
MutationsByKind find_code_mutations(std::string_view assembly_bytes);
MutationsByKind find_metadata_mutations(std::string_view assembly_bytes);
// These return the mutations of the source or data file `text`. A mutated source file usually still compiles.
std::vector<Mutation> find_source_mutations(std::string_view text);
std::vector<Mutation> find_data_mutations(std::string_view text);

// Returns the mutations of the service registrations, routes and entity mappings in `assembly_bytes` that
// preserve the file layout. Throws Error if it is not a valid assembly.
MutationsByKind find_startup_mutations(std::string_view assembly_bytes);
// Returns those in the C# file `text` that compile to more IL or to a new metadata row.
MutationsByKind find_startup_source_mutations(std::string_view text);
// Returns the mutations that change, rename or delete one key of the JSON configuration file `text`, or none
// if it is malformed or exceeds 32 KiB. They do not preserve its comments and formatting, and their locations
// contain no value.
std::vector<Mutation> find_configuration_mutations(std::string_view text);

} // namespace td::audit
