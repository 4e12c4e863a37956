#include "td/fingerprint/variables.hpp"

#include "td/base/secrets.hpp"
#include "td/base/text.hpp"

#include <algorithm>
#include <span>

namespace td::fingerprint {

namespace {

using Variable = std::pair<const std::string, std::string>;

// A name that ends in '_' is a prefix.
constexpr std::string_view k_ci_variables[] = {"ACTIONS_",
                                               "AGENT_",
                                               "APPVEYOR_",
                                               "AZURE_HTTP_USER_AGENT",
                                               "BITBUCKET_",
                                               "BRANCH_NAME",
                                               "BUILDKITE_",
                                               "BUILD_",
                                               "CHANGE_AUTHOR",
                                               "CHANGE_BRANCH",
                                               "CHANGE_ID",
                                               "CHANGE_TARGET",
                                               "CHANGE_TITLE",
                                               "CHANGE_URL",
                                               "CIRCLE_",
                                               "CI_",
                                               "CODEBUILD_",
                                               "COMMON_TESTRESULTSDIRECTORY",
                                               "DRONE_",
                                               "ENDPOINT_URL_",
                                               "EXECUTOR_NUMBER",
                                               "GITHUB_",
                                               "GITLAB_",
                                               "GIT_BRANCH",
                                               "GIT_COMMIT",
                                               "GIT_PREVIOUS_",
                                               "HUDSON_",
                                               "ImageVersion",
                                               "JENKINS_",
                                               "JOB_",
                                               "MSDEPLOY_HTTP_USER_AGENT",
                                               "NODE_LABELS",
                                               "NODE_NAME",
                                               "PIPELINE_",
                                               "RESOURCES_",
                                               "RUNNER_",
                                               "RUN_DISPLAY_URL",
                                               "STATS_",
                                               "SYSTEM_",
                                               "TASK_",
                                               "TEAMCITY_",
                                               "TRAVIS_",
                                               "VSTS_",
                                               "WORKSPACE"};
// These identify a run, its machine or one of its files.
constexpr std::string_view k_run_identifiers[] = {"AGENT_BUILDDIRECTORY",
                                                  "AGENT_ID",
                                                  "AGENT_MACHINENAME",
                                                  "AGENT_NAME",
                                                  "AGENT_TEMPDIRECTORY",
                                                  "BITBUCKET_BUILD_NUMBER",
                                                  "BITBUCKET_COMMIT",
                                                  "BUILDKITE_BUILD_ID",
                                                  "BUILDKITE_BUILD_NUMBER",
                                                  "BUILDKITE_COMMIT",
                                                  "BUILDKITE_JOB_ID",
                                                  "BUILD_ARTIFACTSTAGINGDIRECTORY",
                                                  "BUILD_BUILDID",
                                                  "BUILD_BUILDNUMBER",
                                                  "BUILD_BUILDURI",
                                                  "BUILD_CONTAINERID",
                                                  "BUILD_ID",
                                                  "BUILD_NUMBER",
                                                  "BUILD_SOURCEVERSION",
                                                  "BUILD_TAG",
                                                  "BUILD_URL",
                                                  "BUILD_VCS_NUMBER",
                                                  "CIRCLE_BUILD_NUM",
                                                  "CIRCLE_SHA1",
                                                  "CIRCLE_WORKFLOW_ID",
                                                  "CI_COMMIT_SHA",
                                                  "CI_COMMIT_SHORT_SHA",
                                                  "CI_JOB_ID",
                                                  "CI_JOB_STARTED_AT",
                                                  "CI_JOB_URL",
                                                  "CI_PIPELINE_CREATED_AT",
                                                  "CI_PIPELINE_ID",
                                                  "CI_PIPELINE_IID",
                                                  "CI_PIPELINE_URL",
                                                  "CI_RUNNER_ID",
                                                  "GITHUB_ACTION",
                                                  "GITHUB_ENV",
                                                  "GITHUB_OUTPUT",
                                                  "GITHUB_PATH",
                                                  "GITHUB_RUN_",
                                                  "GITHUB_SHA",
                                                  "GITHUB_STATE",
                                                  "GITHUB_STEP_SUMMARY",
                                                  "GITHUB_WORKFLOW_SHA",
                                                  "GIT_COMMIT",
                                                  "HOME",
                                                  "HOSTNAME",
                                                  "INVOCATION_ID",
                                                  "RUNNER_NAME",
                                                  "RUNNER_TEMP",
                                                  "RUNNER_TRACKING_ID",
                                                  "SYSTEM_JOBATTEMPT",
                                                  "SYSTEM_JOBID",
                                                  "SYSTEM_PLANID",
                                                  "SYSTEM_PULLREQUEST_PULLREQUESTID",
                                                  "SYSTEM_PULLREQUEST_PULLREQUESTNUMBER",
                                                  "SYSTEM_STAGEATTEMPT",
                                                  "SYSTEM_TIMELINEID"};
constexpr std::string_view k_session_variables[] = {"COLUMNS",
                                                    "DBUS_SESSION_BUS_ADDRESS",
                                                    "HOME",
                                                    "HOSTNAME",
                                                    "INVOCATION_ID",
                                                    "JOURNAL_STREAM",
                                                    "LINES",
                                                    "LOGNAME",
                                                    "LS_COLORS",
                                                    "MEMORY_PRESSURE_",
                                                    "SSH_",
                                                    "SUDO_",
                                                    "SYSTEMD_EXEC_PID",
                                                    "TERM",
                                                    "TERM_",
                                                    "TMUX",
                                                    "TMUX_",
                                                    "USER",
                                                    "VSCODE_",
                                                    "WINDOWID",
                                                    "XDG_RUNTIME_DIR",
                                                    "XDG_SESSION_"};
constexpr std::string_view k_ignored_variables[] = {"OLDPWD", "PWD", "SHLVL", "TD_RUN_ALL",
                                                    "TEMP",   "TMP", "TMPDIR"};

constexpr std::size_t k_secret_fragment_length = 8;

bool has_matching_pattern(std::span<const std::string_view> patterns, std::string_view name) {
  return std::ranges::any_of(patterns, [&](std::string_view pattern) {
    return pattern.ends_with('_') ? name.starts_with(pattern) : name == pattern;
  });
}

bool is_alphanumeric(char character) {
  return (character >= '0' && character <= '9') || ((character | 0x20) >= 'a' && (character | 0x20) <= 'z');
}

std::string normalize_name(std::string_view text) {
  std::string name = to_lower(text);
  std::erase_if(name, std::not_fn(is_alphanumeric));
  return name;
}

// Ignores letter case and separators, so it covers "__" for ":" and any other such mapping.
std::string get_configuration_key(std::string_view variable) {
  const std::string name = normalize_name(variable);
  const std::size_t marker = name.find("connstr"); // Azure App Service's SQLCONNSTR_ and the like.
  return marker == std::string::npos || to_lower(variable).find("connstr_") == std::string::npos
             ? name
             : "connectionstrings" + name.substr(marker + 7);
}

bool is_enumerated(std::string_view name) {
  return !is_ci_variable(name) && !has_matching_pattern(k_session_variables, name) &&
         !is_ignored_variable(name) && name != "PATH";
}

bool is_run_identifier(std::string_view name) {
  return has_matching_pattern(k_run_identifiers, name);
}

std::vector<const Variable*> find_variables(const Checkout& checkout, const Dependency& dependency) {
  const std::string key = normalize_name(dependency.name);
  std::vector<const Variable*> found;
  for (const Variable& variable : checkout.variables) {
    const std::string& name = variable.first;
    const auto matches = [&] {
      switch (dependency.kind) {
      case DependencyKind::variable:
        return name == dependency.name;
      case DependencyKind::configuration_key: {
        // A connection string's provider name is derived from the same variable.
        const std::string variable_key = get_configuration_key(name);
        return !is_ignored_variable(name) &&
               (variable_key == key || normalize_name(name) == key || variable_key + "providername" == key);
      }
      case DependencyKind::configuration_section:
        return is_enumerated(name) &&
               (get_configuration_key(name).starts_with(key) || normalize_name(name).starts_with(key));
      default:
        return dependency.kind == DependencyKind::environment && is_enumerated(name);
      }
    };
    if (matches()) {
      found.push_back(&variable);
    }
  }
  return found;
}

Hash compute_program_checksum(AssemblyCache& cache, const std::string& name) {
  for (const std::string& directory : get_path_directories(cache.get_checkout())) {
    std::error_code ignored;
    if (const fs::path file = fs::path(directory) / fs::path(name).filename();
        fs::is_regular_file(file, ignored)) {
      return cache.hash_file(file);
    }
  }
  return k_absent;
}

// Returns true for text like a hash code or Base64, which changes between letters, digits and cases often.
bool is_encoded_text(std::string_view name) {
  const auto classify_character = [](char character) {
    return character <= '9' ? 0 : character <= 'Z' ? 1 : 2;
  };
  std::size_t length = 0;
  std::size_t transition_count = 0;
  std::size_t digit_count = 0;
  for (std::size_t index = 0; index < name.size(); ++index) {
    if (!is_alphanumeric(name[index])) {
      length = transition_count = digit_count = 0;
      continue;
    }
    const int previous =
        length++ == 0 ? classify_character(name[index]) : classify_character(name[index - 1]);
    transition_count += previous != classify_character(name[index]) ? 1 : 0;
    digit_count += classify_character(name[index]) == 0 ? 1 : 0;
    if (length >= 6 && (transition_count * 2 >= length || digit_count * 2 >= length)) {
      return true;
    }
  }
  return false;
}

} // namespace

// The names of these settings are in mixed case, unlike those that the SDK and the libraries read.
bool is_runtime_knob(std::string_view name) {
  const bool is_mixed_case =
      std::ranges::any_of(name, [](char character) { return character >= 'a' && character <= 'z'; });
  return name.starts_with("COMPlus_") || (name.starts_with("DOTNET_") && is_mixed_case) ||
         name == "DOTNET_PROCESSOR_COUNT";
}

bool is_ci_variable(std::string_view name) {
  // Two underscores separate the sections of a configuration key.
  return has_matching_pattern(k_ci_variables, name) && name.find("__") == std::string_view::npos;
}

bool is_ignored_variable(std::string_view name) {
  return name == "_" || is_runtime_knob(name) || name.starts_with("DOTNET_ROOT") ||
         has_matching_pattern(k_ignored_variables, name);
}

Hash compute_variable_checksum(AssemblyCache& cache, const Dependency& dependency) {
  if (dependency.kind == DependencyKind::program) {
    return compute_program_checksum(cache, dependency.name);
  }
  const Checkout& checkout = cache.get_checkout();
  Hash checksum = k_absent;
  for (const Variable* variable : find_variables(checkout, dependency)) {
    const auto& [name, value] = *variable;
    const bool has_value = dependency.kind != DependencyKind::configuration_section &&
                           !is_run_identifier(name) && !is_secret(name, value);
    checksum += Hasher()
                    .add(name)
                    .add(has_value ? "=" + replace_all(value, checkout.root.native(), "<root>") : "")
                    .finish();
  }
  return checksum;
}

bool has_omitted_secret(const Checkout& checkout, const Dependency& dependency) {
  return dependency.kind != DependencyKind::configuration_section &&
         std::ranges::any_of(find_variables(checkout, dependency), [](const Variable* variable) {
           return !is_run_identifier(variable->first) && is_secret(variable->first, variable->second);
         });
}

std::vector<std::string> get_path_directories(const Checkout& checkout) {
  const auto path = checkout.variables.find("PATH");
  return path == checkout.variables.end() ? std::vector<std::string>() : split(path->second, ':');
}

bool contains_secret(const Checkout& checkout, std::string_view text, bool has_read_secret) {
  const std::size_t min_length = has_read_secret ? 4 : 12;
  const std::string normalized = checkout.secrets.empty() ? "" : normalize_name(text);
  return std::ranges::any_of(checkout.secrets, [&](const std::string& secret) {
    const std::string part = normalize_name(secret);
    return part.size() >= min_length && normalized.find(part) != std::string::npos;
  });
}

bool may_reveal_secret(const Checkout& checkout, std::string_view name, bool has_read_secret) {
  if (is_secret_value(name) || contains_secret(checkout, name, has_read_secret)) {
    return true;
  }
  const std::string normalized = normalize_name(name);
  const auto shares_fragment = [&](const std::string& secret) {
    const std::string normalized_secret = normalize_name(secret);
    for (std::size_t start = 0; start + k_secret_fragment_length <= normalized.size(); ++start) {
      if (normalized_secret.find(std::string_view(normalized).substr(start, k_secret_fragment_length)) !=
          std::string::npos) {
        return true;
      }
    }
    return false;
  };
  return has_read_secret && (is_encoded_text(name) || std::ranges::any_of(checkout.secrets, shares_fragment));
}

} // namespace td::fingerprint
