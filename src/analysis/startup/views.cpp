#include "views.hpp"

#include "library_usage.hpp"
#include "td/base/text.hpp"

namespace td::analysis {

bool CompiledView::may_be_page(std::string_view page_name) const {
  const std::string suffix = normalize_view_path(page_name) + ".cshtml";
  if (!is_page || !path.ends_with(suffix)) {
    return false;
  }
  const std::string_view root = std::string_view(path).substr(0, path.size() - suffix.size());
  return root.ends_with("/pages") || std::ranges::count(root, '/') <= 1;
}

bool is_view_query(const LogEntry& entry) {
  return entry.event == Event::attributes_requested && entry.origin != Origin::runner &&
         entry.text.ends_with(k_view_attribute);
}

std::string normalize_view_path(std::string_view path) {
  const std::string normalized = fold_name(replace_all(path, "\\", "/"));
  return normalized.starts_with('/') ? normalized : "/" + normalized;
}

std::vector<CompiledView> list_compiled_views(const StartupContext& context) {
  std::set<LoadedAssembly*> owners;
  for (const LogEntry& entry : context.entries) {
    owners.insert(is_view_query(entry) ? context.assemblies.find_assembly(entry) : nullptr);
  }
  owners.erase(nullptr);
  std::vector<CompiledView> views;
  for (const LoadedAssembly* owner : owners) {
    const Metadata& metadata = owner->assembly->get_metadata();
    for (const Token attribute : metadata.find_rows(column::attribute_parent, Token(Table::assembly, 1))) {
      if (fingerprint::get_attribute_name(metadata, attribute) == k_view_attribute) {
        assembly::Cursor arguments(metadata.get_blob(attribute, column::attribute_value), 2);
        const Bytes type_name = arguments.read_blob();
        const Bytes kind = arguments.read_blob();
        const Bytes path = arguments.read_blob();
        views.push_back({normalize_view_path(path),
                         Hasher().add(owner->path).add(type_name).add(kind).add(path).finish(),
                         kind == "mvc.1.0.razor-page"});
      }
    }
  }
  return views;
}

} // namespace td::analysis
