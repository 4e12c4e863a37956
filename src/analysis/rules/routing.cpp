// ASP.NET Core's endpoint routing and minimal APIs.

#include "library_rule.hpp"

#include <map>

namespace td::analysis {

namespace {

// Returns true for the extension methods that only add metadata or a filter to an endpoint.
bool is_convention(std::string_view type_name, std::string_view method_name) {
  static const std::set<std::string_view> k_types{
      "Microsoft.AspNetCore.Builder.AuthorizationEndpointConventionBuilderExtensions",
      "Microsoft.AspNetCore.Builder.CorsEndpointConventionBuilderExtensions",
      "Microsoft.AspNetCore.Builder.OpenApiEndpointConventionBuilderExtensions",
      "Microsoft.AspNetCore.Builder.RateLimiterEndpointConventionBuilderExtensions",
      "Microsoft.AspNetCore.Builder.RoutingEndpointConventionBuilderExtensions",
      "Microsoft.AspNetCore.Http.EndpointFilterExtensions",
      "Microsoft.AspNetCore.Http.OpenApiRouteHandlerBuilderExtensions",
      "Microsoft.Extensions.DependencyInjection.OutputCacheConventionBuilderExtensions"};
  // A factory is first-party code that runs during the startup.
  return k_types.contains(type_name) && method_name != "AddEndpointFilterFactory";
}

class RoutingRule final : public LibraryRule {
public:
  CallEffect classify_call(std::string_view type_name, std::string_view method_name) const override {
    if (type_name == "Microsoft.AspNetCore.Builder.EndpointRouteBuilderExtensions") {
      return method_name == "MapGroup"      ? CallEffect::route_group
             : method_name == "MapFallback" ? CallEffect::unknown
                                            : CallEffect::route;
    }
    return is_convention(type_name, method_name) ? CallEffect::route_convention : CallEffect::unknown;
  }

  TypeUsage classify_type(std::string_view type_name) const override {
    static const std::map<std::string_view, TypeUsage> k_usages{
        {"Microsoft.AspNetCore.Builder.WebApplication", TypeUsage::registration},
        {"Microsoft.AspNetCore.Routing.IEndpointRouteBuilder", TypeUsage::registration},
        {"Microsoft.AspNetCore.Routing.RouteGroupBuilder", TypeUsage::registration},
        {"Microsoft.AspNetCore.Builder.EndpointBuilder", TypeUsage::all_endpoints},
        {"Microsoft.AspNetCore.Routing.CompositeEndpointDataSource", TypeUsage::all_endpoints},
        {"Microsoft.AspNetCore.Routing.EndpointDataSource", TypeUsage::all_endpoints},
        {"Microsoft.AspNetCore.Routing.MatcherPolicy", TypeUsage::all_endpoints}};
    const auto found = k_usages.find(type_name);
    return found == k_usages.end() ? TypeUsage::unknown : found->second;
  }

  // They add endpoints, or metadata to the endpoints that their caller passes.
  bool is_known_consumer(std::string_view file_name, TypeUsage usage) const override {
    return usage == TypeUsage::all_endpoints &&
           (file_name == "Microsoft.AspNetCore.OpenApi.dll" ||
            file_name == "Swashbuckle.AspNetCore.Swagger.dll" ||
            file_name == "Microsoft.AspNetCore.Components.WebAssembly.Server.dll");
  }
};

} // namespace

const LibraryRule& get_routing_rule() {
  static const RoutingRule k_rule;
  return k_rule;
}

} // namespace td::analysis
