// A route template may contain a secret from the configuration, so no checksum covers its text. The statement
// or the attribute that defines it does, and the truncated hashes of its segments decide what it matches.

#include "route_template.hpp"
#include "startup_context.hpp"
#include "td/base/text.hpp"
#include "type_hierarchy.hpp"
#include "views.hpp"

namespace td::analysis {

using trace_log::get_field;

namespace {

constexpr std::size_t k_max_request_count = 2000;

// Returns the value of the route parameter "controller" for `type`, in lower case.
std::string get_controller_name(Definition type) {
  constexpr std::string_view k_suffix = "controller";
  const std::string name = to_lower(get_type_name(type.get_metadata(), type.token));
  return name.ends_with(k_suffix) ? name.substr(0, name.size() - k_suffix.size()) : name;
}

// The display name of a page is its path, and that of a minimal API may be its template, `route`.
bool is_page(std::string_view display_name, std::string_view route) {
  return display_name.starts_with('/') && display_name.substr(0, display_name.find(" => ")) != route;
}

// The first action with an area or another route value adds that key to all actions, which affects any link.
Hash hash_route_keys(const Metadata& metadata) {
  Hash sum = 0;
  for (const Token type : metadata.get_rows(Table::type_ref)) {
    const std::string_view name = get_type_name(metadata, type);
    sum += name == "AreaAttribute" || name == "RouteValueAttribute" || name == "IRouteValueProvider"
               ? hash_bytes(name)
               : 0;
  }
  return sum;
}

struct Action {
  std::vector<Definition> controllers; // Empty unless it is the action of a first-party controller.
  std::string_view name;
};

class RouteAnalysis {
public:
  RouteAnalysis(const StartupContext& context, StartupResult& result)
      : m_context(context), m_result(result), m_views(list_compiled_views(context)) {}

  StartupPart analyze_log() {
    add_statements();
    for (const LogEntry& entry : m_context.entries) {
      if (entry.event == Event::endpoint_added) {
        add_endpoint(entry);
      } else if (entry.event == Event::handler_mapped) {
        add_handler(entry);
      } else if (entry.event == Event::asset_endpoint_requested) {
        m_part.used_results.insert(
            {.kind = DependencyKind::route, .detail = encode_request_path(entry.text)});
      }
    }
    add_controllers();
    m_part.is_observed = !m_part.used_results.empty();
    m_result.progress += m_part.is_observed ? 1 : 0;
    if (m_part.used_results.size() > k_max_request_count) {
      m_part.used_results.clear();
    }
    // Without a request, only code that the log does not show can have used the routes.
    if (m_part.used_results.empty() || m_context.has_event(Event::endpoints_listed) ||
        m_context.usage.has_usage(TypeUsage::all_endpoints)) {
      m_part.used_results.insert({.kind = DependencyKind::all_routes});
    }
    add_links();
    add_views();
    return std::move(m_part);
  }

private:
  void add_statements() {
    for (const auto& [method, code] : m_context.methods) {
      const Hash method_key = method.owner->assembly->get_token_hasher().get_method_key(method.token);
      for (const Registration& registration : code->registrations) {
        if (registration.kind == Registration::Kind::route) {
          const Hash checksum = Hasher().add(method_key).add(registration.checksum).finish() +
                                hash_members(registration.type_name, registration.handler_name);
          m_statements[{registration.type_name, registration.handler_name}] += checksum;
          m_result.route_sources += checksum;
        }
      }
    }
  }

  // Returns the hash of the declarations of the methods `name` in the type `type_name`, including lambdas.
  Hash hash_members(std::string_view type_name, std::string_view name) const {
    Hash sum = 0;
    for (const Definition type : m_context.types.find_types(type_name)) {
      for (const Token method : type.get_metadata().get_list(type.token, column::type_methods)) {
        if (get_member_name(type.get_metadata(), method) == name) {
          sum += type.owner->assembly->get_declaration_hasher().hash_method(
              method, fingerprint::Annotations::counted);
        }
      }
    }
    return sum;
  }

  // Returns the hash of all that MVC reads of `controller` for the action `name`, or for all if that is
  // empty.
  Hash hash_action(Definition controller, std::string_view name) const {
    Hash sum = 0;
    for (const Definition type : m_context.types.find_ancestors(controller)) {
      fingerprint::DeclarationHasher& declarations = type.owner->assembly->get_declaration_hasher();
      sum += Hasher()
                 .add(type.owner->assembly->get_token_hasher().get_type_key(type.token))
                 .add(declarations.hash_type_layout(type.token))
                 .add(declarations.hash_members(type.token, {{MemberKind::methods, true}, std::string(name)}))
                 .add(declarations.hash_members(type.token, {{MemberKind::properties, true}}))
                 .finish();
    }
    return sum;
  }

  // The display name of an action has the form "Shop.CartController.Add (Shop)".
  Action find_action(std::string_view display_name) const {
    const std::string_view action = display_name.substr(0, display_name.rfind(" ("));
    const std::size_t dot_index = action.rfind('.');
    return action == display_name || dot_index == std::string_view::npos
               ? Action()
               : Action{m_context.types.find_types(action.substr(0, dot_index)),
                        action.substr(dot_index + 1)};
  }

  // Returns the route values of the controllers or the page whose endpoints decide the link `entry`. Returns
  // none if those are unknown.
  std::vector<std::string> find_link_targets(const LogEntry& entry) const {
    const std::string_view display_name = get_field(entry, 1);
    if (is_page(display_name, get_field(entry, 0))) {
      return {to_lower(display_name)};
    }
    std::vector<std::string> names;
    std::ranges::transform(find_action(display_name).controllers, std::back_inserter(names),
                           get_controller_name);
    // A conventional route accepts any controller, unless that has an attribute route for the action.
    const std::string controller = to_lower(get_field(entry, 3));
    if (display_name.starts_with("Route: ") && get_field(entry, 2).empty() &&
        m_result.controllers.contains(controller)) {
      names.push_back(controller);
    }
    return names;
  }

  // A link by route values can only lead to an action of the controller that those name, or to the page.
  void add_links() {
    bool has_unknown_link =
        m_context.count_events(Event::link_requested) != m_context.count_events(Event::link_resolved);
    for (const LogEntry& entry : m_context.entries) {
      if (entry.event != Event::endpoint_linked) {
        continue;
      }
      const std::vector<std::string> names = find_link_targets(entry);
      has_unknown_link = has_unknown_link || names.empty();
      for (const std::string& name : names) {
        m_part.used_results.insert({.kind = DependencyKind::controller_routes, .name = name});
      }
    }
    if (has_unknown_link) {
      m_part.used_results.insert({.kind = DependencyKind::all_routes});
    }
  }

  // A first-party page replaces a library's page with the same path.
  Hash hash_pages(std::string_view page_name) {
    Hash sum = 0;
    for (const CompiledView& view : m_views) {
      if (view.may_be_page(page_name)) {
        sum += view.checksum;
        m_routed_pages.insert(view.checksum);
      }
    }
    return sum;
  }

  void add_views() {
    for (const CompiledView& view : m_views) {
      m_result.views[encode_request_path(view.path)] += view.checksum;
      m_result.route_sources += view.is_page ? view.checksum : 0;
      // The endpoints of such a page are unknown.
      const bool is_unrouted = view.is_page && m_has_page_endpoint && !m_routed_pages.contains(view.checksum);
      m_result.progress += is_unrouted ? view.checksum : 0;
    }
    for (const LogEntry& entry : m_context.entries) {
      if (entry.event == Event::view_requested) {
        m_part.used_results.insert({.kind = DependencyKind::route,
                                    .name = std::string(k_view_lookup),
                                    .detail = encode_request_path(normalize_view_path(entry.text))});
      }
    }
  }

  void add_endpoint(const LogEntry& entry) {
    const std::string_view text = get_field(entry, 0);
    const std::string_view substituted_text = get_field(entry, 1);
    Endpoint endpoint{.checksum = 1};
    if (text.empty()) {
      endpoint.route = parse_route_template(substituted_text, {});
      std::ranges::for_each(endpoint.route.segments, [&](RouteTemplate::Segment& segment) {
        segment = {m_context.usage.has_parameter_transformer ? std::nullopt : segment.literal, true};
      });
    } else {
      endpoint.route =
          parse_route_template(text, m_context.usage.has_parameter_transformer ? text : substituted_text);
    }
    const std::string_view display_name = get_field(entry, 2);
    // A minimal API that is taken for a page only counts for more links.
    if (display_name.starts_with('/')) {

      m_has_page_endpoint = m_has_page_endpoint || is_page(display_name, text);
      endpoint.checksum += hash_pages(display_name);
      m_result.controllers[to_lower(display_name)] += endpoint.checksum;
    }
    const Action action = find_action(display_name);
    for (const Definition controller : action.controllers) {
      endpoint.checksum += hash_action(controller, action.name);
      m_part.identity += endpoint.checksum;
      m_part.inspected_types.merge(m_context.types.find_ancestors(controller));
    }
    m_result.endpoints.push_back(std::move(endpoint));
  }

  // The endpoint also has an Event::endpoint_added, which does not identify its statement.
  void add_handler(const LogEntry& entry) {
    const auto found = m_statements.find(
        {std::string(get_definition_name(get_field(entry, 2))), std::string(get_field(entry, 3))});
    if (found != m_statements.end()) {
      std::string_view route = get_field(entry, 1);
      route.remove_prefix(route.starts_with("~/") ? 1 : 0);
      const std::string text = std::string(get_field(entry, 0)) + "/" + std::string(route);
      m_result.endpoints.push_back({parse_route_template(text, text), found->second});
      m_part.identity += found->second;
    }
  }

  void add_controllers() {
    for (LoadedAssembly* loaded : m_context.list_scanned_assemblies()) {
      m_result.progress += hash_route_keys(loaded->assembly->get_metadata());
      TypeHierarchy hierarchy(m_context.build.decode_path(loaded->path).parent_path());
      for (const Token type : hierarchy.find_matching_types(*loaded->assembly, {"Controller"})) {
        const Hash checksum = hash_action({loaded, type}, "");
        m_result.route_sources += checksum;
        m_result.controllers[get_controller_name({loaded, type})] += checksum;
      }
    }
  }

  const StartupContext& m_context;
  StartupResult& m_result;
  std::vector<CompiledView> m_views;
  std::set<Hash> m_routed_pages; // The checksums of those that have an endpoint.
  bool m_has_page_endpoint = false;
  StartupPart m_part;
  // The checksum of the route statements by the type and the name of their handler.
  std::map<std::pair<std::string, std::string>, Hash> m_statements;
};

} // namespace

StartupPart analyze_routes(const StartupContext& context, StartupResult& result) {
  return RouteAnalysis(context, result).analyze_log();
}

} // namespace td::analysis
