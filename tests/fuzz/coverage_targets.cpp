#include "support/sample_coverage.hpp"
#include "targets.hpp"
#include "td/analysis/covered_code.hpp"
#include "td/assembly/rewriter.hpp"
#include "td/assembly/structure.hpp"
#include "td/report/coverage_formats.hpp"

namespace td::fuzz {

using namespace assembly;

namespace {

// The same `bytes` serve as the method body and as its encoded flags.
void read_probe_layout(Bytes bytes) {
  const MethodBody body = read_method_body(bytes);
  const ProbeLayout layout(body);
  const std::string flags = layout.decode_flags(bytes);
  check_invariant(layout.encode_flags(flags).size() <= flags.size() * (body.clauses.size() + 1) + 1 &&
                      layout.is_reached(flags, 0),
                  "the encoded flags are bounded, and include the entry");
  layout.is_reached(flags, static_cast<std::uint32_t>(body.code.size()));
  insert_probes(body, layout, [](std::size_t) { return std::string(9, '\0'); });
}

void read_coverage_marker(Bytes bytes) {
  const std::vector<analysis::CoveredMethod> methods = analysis::decode_covered_methods(bytes);
  check_invariant(analysis::decode_covered_methods(analysis::encode_covered_methods(methods)) == methods,
                  "covered methods survive encoding");
}

void read_cobertura_file(Bytes bytes) {
  report::is_cobertura(bytes);
  const SuiteCoverage suite = report::read_cobertura(std::string(bytes));
  report::render_cobertura(suite, "/repo", {});
  report::render_lcov(suite);
}

} // namespace

std::vector<Target> make_coverage_targets() {
  const Image image(get_sample_assembly());
  std::vector<std::string> bodies;
  for (const Token method : image.get_metadata().get_rows(Table::method_def)) {
    if (const std::optional<MethodBody> body = read_body(image, method)) {
      bodies.push_back(write_method_body(*body));
    }
  }
  return {{"probes", read_probe_layout, bodies},
          {"marker", read_coverage_marker, {analysis::encode_covered_methods({{1, 2, "ab"}, {3, 4, ""}})}},
          {"cobertura",
           read_cobertura_file,
           {report::render_cobertura(testing::make_sample_coverage().suite, "/repo", {})}}};
}

} // namespace td::fuzz
