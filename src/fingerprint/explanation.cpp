// Describes dependencies in terms of the source code.

#include "td/base/error.hpp"
#include "td/fingerprint/assembly_fingerprint.hpp"
#include "td/fingerprint/build_output.hpp"
#include "td/fingerprint/debug_symbols.hpp"
#include "td/fingerprint/keyed_file.hpp"

#include <fmt/core.h>

namespace td::fingerprint {

namespace {

std::string format_keyed_subject(const Dependency& dependency, const std::string& file) {
  const bool is_entry = dependency.kind == DependencyKind::file_entry;
  if (get_keyed_format(dependency.path) != KeyedFormat::configuration) {
    return fmt::format("the static web asset {}/{}", is_entry ? "" : "directory ", dependency.name);
  }
  return !is_entry && dependency.name.empty()
             ? "the list of top-level keys in " + file
             : fmt::format("the configuration {} {} in {}", is_entry ? "key" : "section", dependency.name,
                           file);
}

std::string format_subject(const Dependency& dependency) {
  constexpr std::array<const char*, k_member_kind_count> k_member_kind_names{
      "methods", "constructors", "properties", "events", "fields", "nested types"};
  std::string file = dependency.path.substr(dependency.path.find('/') + 1);
  if (!dependency.path.empty() && !dependency.path.starts_with(k_in_output) &&
      !dependency.path.starts_with(k_in_repository)) {
    file = (dependency.path.starts_with("parent/") ? "../"
            : dependency.path.starts_with("home/") ? "~/"
            : dependency.path.starts_with("temp/") ? "$TMPDIR/"
                                                   : "/") +
           file;
  }
  const std::string assembly = fs::path(file).filename().string();
  switch (dependency.kind) {
  case DependencyKind::method:
  case DependencyKind::blocks:
    return dependency.name;
  case DependencyKind::declaration:
    return "the declaration of " + dependency.name;
  case DependencyKind::source_lines:
    return "the line numbers of " + dependency.name;
  case DependencyKind::type_layout:
    return "the type " + dependency.name;
  case DependencyKind::members: {
    const MembersDetail query = MembersDetail::decode(dependency.detail);
    const char* kind =
        k_member_kind_names.at(static_cast<std::size_t>(query.list.kind) % k_member_kind_count);
    return query.name.empty() ? fmt::format("the {} of {}", kind, dependency.name)
                              : fmt::format("the {} named {} in {}", kind, query.name, dependency.name);
  }
  case DependencyKind::dispatch: {
    const std::string method_name = DispatchDetail::decode(dependency.detail).method_name;
    return method_name.empty() ? "the overrides in " + dependency.name
                               : fmt::format("the overrides of {} in {}", method_name, dependency.name);
  }
  case DependencyKind::assembly:
    return "the attributes or initializer of " + assembly;
  case DependencyKind::description:
    return fmt::format("the {} of {}", dependency.name.empty() ? "description" : dependency.name, assembly);
  case DependencyKind::statics: {
    const std::string field_name = StaticsDetail::decode(dependency.detail).field_name;
    return field_name.empty() ? "the static fields of " + dependency.name
                              : fmt::format("the initializer of {}.{}", dependency.name, field_name);
  }
  case DependencyKind::version:
    return "the version of " + assembly;
  case DependencyKind::hooks:
    return "the test hooks in " + assembly;
  case DependencyKind::types:
  case DependencyKind::exported_types:
    return "the list of types in " + assembly;
  case DependencyKind::type_name:
    return fmt::format("the type {} in {}", dependency.name, assembly);
  case DependencyKind::resource: {
    const std::string key = ResourceDetail::decode(dependency.detail).key;
    return key.empty() ? "the resource " + dependency.name
                       : fmt::format("the key {} of the resource {}", key, dependency.name);
  }
  case DependencyKind::resources:
    return "the list of resources in " + assembly;
  case DependencyKind::links:
    return "the unresolved references of " + assembly;
  case DependencyKind::references:
    return "the references of " + assembly;
  case DependencyKind::directory: {
    const std::string pattern = DirectoryDetail::decode(dependency.detail).pattern;
    return fmt::format("the files {}in {}", pattern.empty() ? "" : "that match " + pattern + " ",
                       dependency.path == "out/." ? "the output directory" : file);
  }
  case DependencyKind::package_asset:
    return "the package that provides " + dependency.name;
  case DependencyKind::file_entry:
  case DependencyKind::file_section:
  case DependencyKind::section_presence:
    return format_keyed_subject(dependency, file);
  case DependencyKind::import_map:
    return "a script in the import map of " + file;
  case DependencyKind::generated_members:
    return "the compiler-generated members of " + (dependency.key == 0 ? assembly : dependency.name);
  case DependencyKind::variable:
    return "the environment variable " + dependency.name;
  case DependencyKind::configuration_key:
    return "the environment variable for the configuration key " + dependency.name;
  case DependencyKind::configuration_section:
    return "the list of environment variables for the configuration section " + dependency.name;
  case DependencyKind::environment:
    return "the environment, which it enumerates or passes to a program,";
  case DependencyKind::program:
    return "the program " + dependency.name;
  case DependencyKind::unaccounted_files:
    return fmt::format("it {}, and a file that no project compiles", dependency.name);
  case DependencyKind::project_sources:
    return "it connects to another process, and the source of " +
           (dependency.name.empty() ? "a library" : dependency.name);
  default:
    return file;
  }
}

std::vector<std::string> list_callee_names(const AssemblyFingerprint& assembly, Token method) {
  std::vector<std::string> names;
  for (assembly::Cursor code(read_body(assembly.get_image(), method).value_or(assembly::MethodBody()).code);
       !code.is_at_end();) {
    const Token token = assembly::read_instruction(code).token;
    if (token.get_table() == Table::method_def || token.get_table() == Table::member_ref ||
        token.get_table() == Table::method_spec) {
      names.emplace_back(get_member_name(assembly.get_metadata(), token));
    }
  }
  return names;
}

} // namespace

// Falls back on the display name, because to the user a method with another signature, or without one of its
// lambdas, is still the same method.
std::optional<std::pair<std::string, std::uint32_t>>
BuildOutput::find_method_position(const Dependency& dependency) {
  AssemblyFingerprint* assembly = is_method_kind(dependency.kind) ? load_assembly(dependency.path) : nullptr;
  if (assembly == nullptr) {
    return std::nullopt;
  }
  const Token same_key_method = assembly->get_token_hasher().find_method(dependency.key);
  const Token method =
      same_key_method ? same_key_method : assembly->find_method_by_display_name(dependency.name);
  try {
    return method ? std::optional(load_symbols(dependency.path).find_source_position(method)) : std::nullopt;
  } catch (const Error&) {
    return std::pair("", 0); // The assembly has no portable PDB.
  }
}

const DebugSymbols& BuildOutput::load_symbols(const std::string& path) {
  std::shared_ptr<DebugSymbols>& symbols = m_symbols[path];
  if (!symbols) {
    symbols = std::make_shared<DebugSymbols>(load_assembly(path)->get_image(), decode_path(path),
                                             m_cache.get_checkout().root);
  }
  return *symbols;
}

Explanation BuildOutput::explain_change(const Dependency& dependency) {
  try {
    const auto position = find_method_position(dependency);
    if (compute_checksum(dependency) == k_absent && !position) {
      return {format_subject(dependency) + " was removed"};
    }
    const auto [file, line] = position.value_or(std::pair("", 0));
    return {format_subject(dependency) + (dependency.checksum == k_absent ? " is new" : " changed") +
                (file.empty() ? "" : fmt::format(", {}:{}", file, line)),
            file};
  } catch (const std::exception& error) {
    return {error.what()};
  }
}

std::vector<SourceMethod> BuildOutput::find_source_methods(const std::string& path,
                                                           const std::set<std::string>& files,
                                                           const std::set<Hash>& keys) {
  std::vector<SourceMethod> methods;
  AssemblyFingerprint* assembly = load_assembly(path);
  for (const Token method :
       assembly == nullptr ? assembly::Rows() : assembly->get_metadata().get_rows(Table::method_def)) {
    const Hash key = assembly->get_token_hasher().get_method_key(method);
    if (auto [file, line] = load_symbols(path).find_source_position(method);
        files.contains(file) || keys.contains(key)) {
      methods.push_back({key, assembly->compute_checksum({.kind = DependencyKind::method, .key = key}),
                         assembly->format_name(method), std::move(file), line,
                         std::string(get_member_name(assembly->get_metadata(), method)),
                         list_callee_names(*assembly, method)});
    }
  }
  return methods;
}

std::vector<Hash> BuildOutput::compute_method_checksums(const std::string& path) {
  std::vector<Hash> checksums;
  AssemblyFingerprint* assembly = load_assembly(path);
  for (const Token method :
       assembly == nullptr ? assembly::Rows() : assembly->get_metadata().get_rows(Table::method_def)) {
    checksums.push_back(assembly->compute_checksum(
        {.kind = DependencyKind::method, .key = assembly->get_token_hasher().get_method_key(method)}));
  }
  return checksums;
}

} // namespace td::fingerprint
