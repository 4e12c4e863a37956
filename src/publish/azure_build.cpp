#include "azure_build.hpp"

#include "http.hpp"
#include "td/base/error.hpp"
#include "td/base/text.hpp"

#include <fmt/core.h>

#include <charconv>

namespace td::publish {

namespace {

std::string get_trimmed_variable(const VariableLookup& variables, const std::string& name) {
  return std::string(trim(variables(name).value_or("")));
}

std::string get_required_variable(const VariableLookup& variables, const std::string& name) {
  std::string value = get_trimmed_variable(variables, name);
  if (value.empty()) {
    throw Error(name + " is not set");
  }
  return value;
}

std::optional<int> parse_positive_integer(const std::string& text) {
  int number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() && number > 0 ? std::optional(number)
                                                                                : std::nullopt;
}

AzureStep read_step(const VariableLookup& variables, const std::string& prefix) {
  return {get_trimmed_variable(variables, prefix + "NAME"),
          parse_positive_integer(get_trimmed_variable(variables, prefix + "ATTEMPT")).value_or(1)};
}

} // namespace

bool is_variable_true(const VariableLookup& variables, const std::string& name) {
  return equals_ignoring_case(get_trimmed_variable(variables, name), "true");
}

AzureBuild read_azure_build(const VariableLookup& variables) {
  const std::string token = get_trimmed_variable(variables, "SYSTEM_ACCESSTOKEN");
  if (token.empty()) {
    throw Error(
        "SYSTEM_ACCESSTOKEN is not set; add `SYSTEM_ACCESSTOKEN: $(System.AccessToken)` to the step's `env`");
  }
  const std::string collection = get_required_variable(variables, "SYSTEM_COLLECTIONURI");
  if (const std::string lower = to_lower(collection);
      !lower.starts_with("https://") && !lower.starts_with("http://")) {
    throw Error("SYSTEM_COLLECTIONURI must start with http:// or https://");
  }
  const std::string id_text = get_required_variable(variables, "BUILD_BUILDID");
  const std::optional<int> id = parse_positive_integer(id_text);
  if (!id) {
    throw Error(fmt::format("BUILD_BUILDID is \"{}\", expected a positive integer", id_text));
  }
  return {.project_url = fmt::format("{}{}{}", collection, collection.ends_with('/') ? "" : "/",
                                     percent_encode(get_required_variable(variables, "SYSTEM_TEAMPROJECT"))),
          .token = token,
          .id = *id,
          .stage = read_step(variables, "SYSTEM_STAGE"),
          .phase = read_step(variables, "SYSTEM_PHASE"),
          .job = read_step(variables, "SYSTEM_JOB")};
}

} // namespace td::publish
