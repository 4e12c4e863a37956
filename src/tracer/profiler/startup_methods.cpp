#include "startup_methods.hpp"

#include "log_writer.hpp"
#include "td/assembly/structure.hpp"
#include "td/base/error.hpp"

namespace td::tracer {

using namespace assembly;

namespace {

bool is_startup_type(const Metadata& metadata, Token type) {
  const Token outermost = get_nesting(metadata, type).back();
  return get_settings().is_startup_type(get_namespace(metadata, outermost),
                                        get_type_name(metadata, outermost));
}

} // namespace

std::set<std::uint32_t> find_startup_methods(const std::string& path) {
  try {
    const Image image(map_file_permanently(path));
    const Metadata& metadata = image.get_metadata();
    std::set<std::uint32_t> methods;
    for (const Token type : image.get_entry_point() ? metadata.get_rows(Table::type_def) : Rows()) {
      for (const Token method :
           is_startup_type(metadata, type) ? metadata.get_list(type, column::type_methods) : Rows()) {
        methods.insert(method.value);
      }
    }
    return methods;
  } catch (const Error&) {
    return {};
  }
}

} // namespace td::tracer
