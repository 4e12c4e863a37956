#include "td/coverage/diff_coverage.hpp"

#include "td/base/error.hpp"
#include "td/base/text.hpp"

#include <algorithm>
#include <array>
#include <sstream>

namespace td::coverage {

namespace {

constexpr std::uint32_t k_context_line_count = 3;

// Returns the lines of `file`, or none if it cannot be read.
std::vector<std::string> read_lines(const fs::path& file) {
  std::istringstream stream;
  try {
    stream.str(read_text_file(file));
  } catch (const Error&) {
    return {};
  }
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) {
    lines.push_back(line.substr(0, line.find_last_not_of('\r') + 1));
  }
  return lines;
}

// Sets the coverage of the changed `line`. `file` is null if the executable lines are unknown.
void classify_line(const FileCoverage* file, bool is_unknown, bool has_text, DiffLine& line) {
  line.state = LineState::not_executable;
  if (file == nullptr) {
    const std::string_view text = trim(line.text);
    line.state = has_text && (text.empty() || text.starts_with("//")) ? line.state : LineState::unknown;
    return;
  }
  const auto executable =
      std::ranges::lower_bound(file->lines, line.number, std::less(), &ExecutableLine::number);
  if (executable == file->lines.end() || executable->number != line.number) {
    return;
  }
  line.state = executable->is_covered ? LineState::covered
               : is_unknown           ? LineState::unknown
                                      : LineState::uncovered;
  line.branches = is_unknown ? CoverageRatio() : executable->count_branches();
  if (const auto classes = file->covering_classes.find(line.number);
      classes != file->covering_classes.end()) {
    line.covering_classes = classes->second;
  }
}

} // namespace

bool is_source_code(const std::string& path) {
  constexpr std::array k_extensions{".cs", ".vb", ".fs", ".razor", ".cshtml", ".vbhtml"};
  return std::ranges::count(k_extensions, to_lower(fs::path(path).extension().string())) > 0;
}

std::vector<DiffFile> compute_diff_coverage(const SuiteCoverage& suite,
                                            const git::ChangedLines& changed_lines, const fs::path& root) {
  std::vector<DiffFile> diff;
  for (const auto& [path, numbers] : changed_lines) {
    const auto measured = suite.files.find(path);
    const FileCoverage* file = measured == suite.files.end() ? nullptr : &measured->second;
    const bool is_unknown = suite.unknown_files.contains(path);
    if (file == nullptr && !is_unknown) {
      continue;
    }
    const std::vector<std::string> texts = read_lines(root / path);
    std::vector<DiffLine>& lines = diff.emplace_back(DiffFile{path}).lines;
    for (const std::uint32_t changed : numbers) {
      const std::uint32_t first = std::max(lines.empty() ? 1 : lines.back().number + 1,
                                           changed - std::min(changed, k_context_line_count));
      for (std::uint32_t number = first; number <= changed + k_context_line_count; ++number) {
        const bool has_text = number <= texts.size();
        DiffLine line{.number = number, .text = has_text ? texts[number - 1] : ""};
        if (std::ranges::binary_search(numbers, number)) {
          classify_line(file, is_unknown, has_text, line);
        } else if (!has_text) {
          continue;
        }
        lines.push_back(std::move(line));
      }
    }
  }
  return diff;
}

} // namespace td::coverage
