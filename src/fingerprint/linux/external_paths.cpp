#include "td/fingerprint/external_paths.hpp"

#include "td/base/secrets.hpp"
#include "td/fingerprint/variables.hpp"

#include <algorithm>
#include <span>

namespace td::fingerprint {

namespace {

// The name prefixes of the entries of /etc that belong to the machine or its distribution.
constexpr std::string_view k_system_configuration[] = {"alternatives",
                                                       "bash",
                                                       "ca-certificates",
                                                       "crypto-policies",
                                                       "debian_version",
                                                       "default",
                                                       "dotnet",
                                                       "fonts",
                                                       "gai.conf",
                                                       "gcrypt",
                                                       "gitattributes",
                                                       "gitconfig",
                                                       "group",
                                                       "gss",
                                                       "host",
                                                       "inputrc",
                                                       "krb5",
                                                       "ld.so",
                                                       "locale",
                                                       "localtime",
                                                       "lsb-release",
                                                       "machine-id",
                                                       "mtab",
                                                       "nsswitch.conf",
                                                       "os-release",
                                                       "passwd",
                                                       "perl",
                                                       "pki",
                                                       "profile",
                                                       "protocols",
                                                       "python",
                                                       "resolv.conf",
                                                       "selinux",
                                                       "services",
                                                       "ssl",
                                                       "terminfo",
                                                       "timezone"};
// The directories in which .NET keeps its internal state, relative to the home directory.
constexpr std::string_view k_dotnet_directories[] = {".aspnet/DataProtection-Keys", ".dotnet",
                                                     ".local/share/NuGet", ".local/share/Microsoft",
                                                     ".nuget/packages"};
constexpr std::string_view k_secret_extensions[] = {".jks", ".key", ".p12", ".pem", ".pfx"};
constexpr std::string_view k_secret_names[] = {".aws",   ".azure", ".docker", ".env",   ".git-credentials",
                                               ".gnupg", ".kube",  ".netrc",  ".npmrc", ".pgpass",
                                               ".ssh",   "secrets"};
constexpr std::uintmax_t k_max_credential_size = 4096;

fs::path get_directory(const Checkout& checkout, const std::string& variable, const fs::path& default_path) {
  const auto found = checkout.variables.find(variable);
  std::error_code ignored;
  return found != checkout.variables.end() && found->second.starts_with('/')
             ? fs::weakly_canonical(found->second, ignored)
             : default_path;
}

std::vector<std::pair<std::string_view, fs::path>> get_base_directories(const Checkout& checkout) {
  return {{"absolute/", "/"},
          {"temp/", get_temporary_directory(checkout)},
          {"home/", get_directory(checkout, "HOME", "/")},
          {"parent/", checkout.root.parent_path()}};
}

bool is_in_package(fs::path path) {
  for (std::error_code ignored; path.has_relative_path(); path = path.parent_path()) {
    if (fs::exists(path / ".nupkg.metadata", ignored)) {
      return true;
    }
  }
  return false;
}

} // namespace

std::vector<fs::path> get_ignored_directories(const Checkout& checkout) {
  std::vector<fs::path> directories{"/bin", "/dev",  "/lib", "/lib32", "/lib64",     "/proc",
                                    "/run", "/sbin", "/sys", "/usr",   "/var/cache", "/var/run"};
  directories.insert(directories.end(), checkout.tool_directories.begin(), checkout.tool_directories.end());
  for (const std::string_view name : k_dotnet_directories) {
    directories.push_back(get_directory(checkout, "HOME", "/") / name);
  }
  directories.emplace_back("/tmp/.dotnet");
  return directories;
}

std::vector<fs::path> get_local_directories() {
  return {"/dev/shm", "/run/secrets", "/usr/local", "/usr/src"};
}

bool is_system_path(const Checkout& checkout, const fs::path& path) {
  const auto is_in_any = [&](std::span<const fs::path> directories) {
    return std::ranges::any_of(directories, [&](const fs::path& directory) {
      return get_relative_path(directory, path).has_value();
    });
  };
  const std::string configuration = get_relative_path("/etc", path).value_or("");
  return is_in_any(checkout.tool_directories) ||
         (is_in_any(get_ignored_directories(checkout)) && !is_in_any(get_local_directories())) ||
         std::ranges::any_of(k_system_configuration,
                             [&](std::string_view name) { return configuration.starts_with(name); }) ||
         is_in_package(path);
}

bool is_secret_file(const Checkout& checkout, const fs::path& path) {
  const auto is_secret_part = [](const fs::path& part) {
    return std::ranges::count(k_secret_names, part.native()) > 0;
  };
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) &&
         (is_secret_name(path.stem().native()) ||
          std::ranges::count(k_secret_extensions, path.extension().native()) > 0 ||
          std::ranges::any_of(path, is_secret_part) ||
          (fs::file_size(path) <= k_max_credential_size && contains_secret(checkout, read_file(path))));
}

fs::path get_temporary_directory(const Checkout& checkout) {
  return get_directory(checkout, "TMPDIR", "/tmp");
}

std::string encode_external_path(const Checkout& checkout, const fs::path& path) {
  std::string encoded;
  std::size_t base_length = 0;
  for (const auto& [prefix, base] : get_base_directories(checkout)) {
    if (const std::optional<std::string> inside = get_relative_path(base, path);
        inside && base.native().size() > base_length) {
      encoded = std::string(prefix) + *inside;
      base_length = base.native().size();
    }
  }
  return encoded;
}

std::optional<fs::path> decode_external_path(const Checkout& checkout, std::string_view encoded) {
  for (const auto& [prefix, base] : get_base_directories(checkout)) {
    if (encoded.starts_with(prefix)) {
      return base / encoded.substr(prefix.size());
    }
  }
  return std::nullopt;
}

} // namespace td::fingerprint
