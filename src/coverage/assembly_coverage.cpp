// A statement covers each line from its start to its end, except the lines of the statements that are nested
// strictly inside it, as in a lambda. Coverlet has the same rule.

#include "assembly_coverage.hpp"

#include "included_methods.hpp"
#include "method_source.hpp"
#include "td/analysis/covered_code.hpp"
#include "td/base/error.hpp"

#include <algorithm>
#include <utility>

namespace td::coverage {

using namespace assembly;

namespace {

// Limits the memory that a malformed PDB can demand.
constexpr std::uint32_t k_max_statement_line_count = 100'000;

struct Statement {
  std::uint32_t start_line;
  std::uint32_t end_line;
  std::uint32_t type_index;
  bool is_covered;
  std::vector<const std::set<std::string>*> class_labels;
};

// The statements and branches of one source file.
struct DocumentCode {
  FileCoverage file;
  Token last_type;
  std::uint32_t last_type_index = 0;
  std::vector<Statement> statements;
  std::vector<std::pair<std::uint32_t, std::string>> branches; // The line and the outcomes.
};

fingerprint::DebugSymbols load_symbols(const Image& image, const fs::path& path, const fs::path& root) {
  try {
    return {image, path, root};
  } catch (const Error&) {
    throw Error("it has no portable PDB");
  }
}

// Returns the source file of `project` that `compiler_path` names under a PathMap, or an empty string.
std::string find_mapped_source(const std::string& compiler_path, const msbuild::Project& project,
                               const fs::path& root) {
  const fs::path directory = project.path.parent_path().lexically_relative(root);
  for (std::size_t start = 0; start < compiler_path.size();
       start = std::min(compiler_path.find('/', start), compiler_path.size()) + 1) {
    const std::string suffix = compiler_path.substr(start);
    for (const std::string& path : {(directory / suffix).lexically_normal().generic_string(), suffix}) {
      if (!suffix.starts_with('/') && project.sources.contains(path)) {
        return path;
      }
    }
  }
  return {};
}

bool is_build_product(const std::string& path, const msbuild::Project& project) {
  return std::ranges::any_of(project.product_directories,
                             [&](const std::string& directory) { return path.starts_with(directory + "/"); });
}

bool is_line_in_nested_statement(std::uint32_t line, const std::vector<Statement>& statements,
                                 std::size_t index) {
  const Statement& outer = statements[index];
  for (++index; index < statements.size() && statements[index].start_line <= line; ++index) {
    const Statement& inner = statements[index];
    if (inner.start_line > outer.start_line && inner.end_line < outer.end_line && line <= inner.end_line) {
      return true;
    }
  }
  return false;
}

FileCoverage convert_to_lines(DocumentCode code, const std::vector<std::uint32_t>& changed_lines) {
  std::vector<Statement>& statements = code.statements;
  std::ranges::sort(statements, std::less(), &Statement::start_line);
  // No later statement starts before the current one, so a line is never missing from the middle of `lines`.
  std::vector<ExecutableLine>& lines = code.file.lines;
  for (std::size_t index = 0; index < statements.size(); ++index) {
    const Statement& statement = statements[index];
    for (std::uint32_t number = statement.start_line; number <= statement.end_line; ++number) {
      if (lines.empty() || lines.back().number < number) {
        lines.push_back({.number = number, .type_index = statement.type_index});
      }
      if (statement.is_covered && !is_line_in_nested_statement(number, statements, index)) {
        (lines.end() - 1 - (lines.back().number - number))->is_covered = true;
        for (const std::set<std::string>* labels : statement.class_labels) {
          if (std::ranges::binary_search(changed_lines, number)) {
            code.file.covering_classes[number].insert(labels->begin(), labels->end());
          }
        }
      }
    }
  }
  for (const auto& [number, outcomes] : code.branches) {
    std::string& text =
        std::ranges::lower_bound(lines, number, std::less(), &ExecutableLine::number)->outcomes;
    text += (text.empty() ? "" : " ") + outcomes;
  }
  return std::move(code.file);
}

} // namespace

AssemblyCoverage::AssemblyCoverage(fingerprint::AssemblyFingerprint& owner, const fs::path& path,
                                   const msbuild::Project& project, const fs::path& root,
                                   const CoverageFilter& filter, const git::ChangedLines& changed_lines)
    : m_owner(owner), m_filter(filter), m_changed_lines(changed_lines), m_assembly_name(path.stem().string()),
      m_symbols(load_symbols(owner.get_image(), path, root)),
      m_flags(owner.get_metadata().get_rows(Table::method_def).count + 1) {
  bool has_source = m_symbols.get_sources().empty();
  for (const fingerprint::DebugSymbols::Source& source : m_symbols.get_sources()) {
    const std::string file = source.path && fs::exists(root / *source.path)
                                 ? *source.path
                                 : find_mapped_source(source.compiler_path, project, root);
    has_source = has_source || !file.empty();
    m_document_paths.push_back(
        !file.empty() && !is_build_product(file, project) && filter.includes_file(file) ? file : "");
  }
  if (!has_source && !project.sources.empty()) {
    throw Error("its PDB names no file of the repository");
  }
  find_changed_methods();
}

void AssemblyCoverage::find_changed_methods() {
  if (std::ranges::none_of(m_document_paths,
                           [&](const std::string& path) { return m_changed_lines.contains(path); })) {
    return;
  }
  const auto has_changed_line = [&](const SequencePoint& point) {
    const auto file = m_changed_lines.find(m_document_paths[point.document]);
    return file != m_changed_lines.end() && std::ranges::lower_bound(file->second, point.start_line) !=
                                                std::ranges::upper_bound(file->second, point.end_line);
  };
  for (const Token method : m_owner.get_metadata().get_rows(Table::method_def)) {
    if (std::ranges::any_of(m_symbols.get_pdb().read_sequence_points(method), has_changed_line)) {
      m_changed_methods.try_emplace(method);
    }
  }
}

void AssemblyCoverage::add_flags(Token method, const std::string& flags,
                                 const std::set<std::string>& class_labels) {
  analysis::merge_flags(m_flags.at(method.get_row()), flags);
  if (const auto changed = m_changed_methods.find(method); changed != m_changed_methods.end()) {
    changed->second[flags].insert(class_labels.begin(), class_labels.end());
  }
}

std::map<std::string, FileCoverage> AssemblyCoverage::compute_files() const {
  const Metadata& metadata = m_owner.get_metadata();
  std::vector<DocumentCode> documents(m_document_paths.size());
  const auto add_method = [&](Token type, Token method, const std::vector<SequencePoint>& points,
                              const MethodBody& body) {
    const ProbeLayout layout(body);
    const MethodSource source = find_method_source(metadata, body, layout, points);
    const std::string& flags = m_flags[method.get_row()];
    const auto changed = m_changed_methods.find(method);
    for (const SequencePoint& point : source.statements) {
      DocumentCode& code = documents[point.document];
      if (std::exchange(code.last_type, type) != type) {
        code.last_type_index =
            code.file.add_type_name(get_full_name(metadata, get_nesting(metadata, type).back()));
      }
      Statement& statement = code.statements.emplace_back(
          Statement{point.start_line, std::min(point.end_line, point.start_line + k_max_statement_line_count),
                    code.last_type_index, !flags.empty() && layout.is_reached(flags, point.offset)});
      if (changed != m_changed_methods.end()) {
        for (const auto& [class_flags, labels] : changed->second) {
          if (layout.is_reached(class_flags, point.offset)) {
            statement.class_labels.push_back(&labels);
          }
        }
      }
    }
    for (const auto& [block, point] : source.branches) {
      std::string outcomes(layout.get_blocks()[block].successors.size(), '0');
      for (std::size_t outcome = 0; outcome < outcomes.size() && !flags.empty(); ++outcome) {
        outcomes[outcome] = flags[layout.get_outcome_flag(block, outcome)] != 0 ? '1' : '0';
      }
      documents[point.document].branches.emplace_back(point.start_line, std::move(outcomes));
    }
  };
  const std::vector<bool> is_included = find_included_methods(m_owner, m_filter);
  for (const Token type : metadata.get_rows(Table::type_def)) {
    for (const Token method : metadata.get_list(type, column::type_methods)) {
      const std::vector<SequencePoint> points = is_included.at(method.get_row())
                                                    ? m_symbols.get_pdb().read_sequence_points(method)
                                                    : std::vector<SequencePoint>();
      if (const std::optional<MethodBody> body =
              points.empty() ? std::nullopt : read_body(m_owner.get_image(), method)) {
        add_method(type, method, points, *body);
      }
    }
  }

  std::map<std::string, FileCoverage> files;
  for (std::size_t index = 0; index < documents.size(); ++index) {
    const std::string& path = m_document_paths[index];
    if (!path.empty() && !documents[index].statements.empty()) {
      const auto changed = m_changed_lines.find(path);
      documents[index].file.assembly_name = m_assembly_name;
      merge_file_coverage(convert_to_lines(std::move(documents[index]), changed == m_changed_lines.end()
                                                                            ? std::vector<std::uint32_t>()
                                                                            : changed->second),
                          files[path]);
    }
  }
  return files;
}

} // namespace td::coverage
