#pragma once

#include "startup_context.hpp"

namespace td::analysis {

// Finds the dependencies on members that can affect a class only through the models of EF Core.
class ModelInputFinder {
public:
  ModelInputFinder(const StartupContext& context, const ModelPart& model);

  // `dependency` is a part of `owner`.
  bool is_input(LoadedAssembly& owner, const Dependency& dependency) const;

private:
  bool is_model_list(Definition type, MemberKind kind) const;

  const ModelPart& m_model;
  std::set<std::pair<Definition, MemberKind>> m_other_reads; // By code other than EF Core.
  bool m_has_unsafe_accessor = false;
};

} // namespace td::analysis
