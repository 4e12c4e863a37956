#include "entry.hpp"
#include "evaluator.hpp"
#include "saved_evaluation.hpp"
#include "td/base/text.hpp"

namespace td::msbuild {

Workspace evaluate_workspace(const fs::path& root, const BuildOptions& options) {
  const fs::path entry = find_entry(options);
  if (to_lower(entry.extension().string()) == ".cs") {
    return {
        .root = root, .entry = entry, .fallback_reason = entry.filename().string() + " is a file-based app"};
  }
  const Json evaluation = run_evaluator(root, entry, options);
  Workspace workspace = to_workspace(evaluation, root);
  // The evaluation is serialized now, because its inputs may be edited during a long recording.
  workspace.saved = serialize_evaluation(evaluation, root, options);
  return workspace;
}

} // namespace td::msbuild
