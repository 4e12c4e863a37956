#include "td/base/secrets.hpp"

#include "td/base/text.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <vector>

namespace td {

namespace {

using namespace std::string_view_literals;

// A segment that ends with one of these is a secret, so that PGPASSWORD and NPMTOKEN match.
constexpr std::array k_secret_suffixes{
    "accesskey"sv,        "accountkey"sv, "apikey"sv,     "authkey"sv,       "authorization"sv, "connstr"sv,
    "connectionstring"sv, "connstring"sv, "credential"sv, "encryptionkey"sv, "licensekey"sv,    "masterkey"sv,
    "passcode"sv,         "passphrase"sv, "passwd"sv,     "password"sv,      "privatekey"sv,    "secret"sv,
    "secretkey"sv,        "signingkey"sv, "sshkey"sv,     "sshpass"sv,       "token"sv};
// These are secrets only as complete segments.
constexpr std::array k_secret_segments{"bearer"sv, "cred"sv, "dsn"sv, "jwt"sv,
                                       "pass"sv,   "pat"sv,  "psk"sv, "pw"sv};
// These are secrets only as the last segment: SIGNING_KEY and NPM_AUTH, but not KEY_COUNT or AUTH_SCHEME.
constexpr std::array k_final_secret_segments{"auth"sv,   "cookie"sv,    "key"sv,    "otp"sv,
                                             "pepper"sv, "pin"sv,       "salt"sv,   "sas"sv,
                                             "sig"sv,    "signature"sv, "webhook"sv};
// A last segment that makes the name a property of a secret, and not the secret: TOKEN_LIFETIME.
constexpr std::array k_property_segments{
    "algorithm"sv, "audience"sv, "count"sv,  "dir"sv,    "directory"sv, "enabled"sv,  "expiration"sv,
    "expiry"sv,    "file"sv,     "format"sv, "issuer"sv, "length"sv,    "lifetime"sv, "limit"sv,
    "minute"sv,    "mode"sv,     "path"sv,   "policy"sv, "provider"sv,  "scheme"sv,   "second"sv,
    "size"sv,      "timeout"sv,  "ttl"sv,    "type"sv};

constexpr std::array k_token_prefixes{
    "AIza"sv,   "AKIA"sv,     "ASIA"sv,     "dckr_pat_"sv,   "dop_v1_"sv, "gho_"sv,     "ghp_"sv,
    "ghr_"sv,   "ghs_"sv,     "ghu_"sv,     "github_pat_"sv, "glpat-"sv,  "hf_"sv,      "npm_"sv,
    "pypi-"sv,  "rk_live_"sv, "rk_test_"sv, "shpat_"sv,      "sk-"sv,     "sk_live_"sv, "sk_test_"sv,
    "whsec_"sv, "xapp-"sv,    "xoxa-"sv,    "xoxb-"sv,       "xoxp-"sv,   "xoxr-"sv,    "xoxs-"sv};

constexpr std::size_t k_min_token_length = 16;
constexpr std::size_t k_min_random_length = 24;
constexpr std::size_t k_min_hex_length = 32;

enum class CharacterClass { other, lower, upper, digit };

CharacterClass classify_character(char character) {
  if (character >= 'a' && character <= 'z') {
    return CharacterClass::lower;
  }
  if (character >= 'A' && character <= 'Z') {
    return CharacterClass::upper;
  }
  return character >= '0' && character <= '9' ? CharacterClass::digit : CharacterClass::other;
}

bool is_digit(char character) {
  return classify_character(character) == CharacterClass::digit;
}

bool is_letter(char character) {
  return !is_digit(character) && classify_character(character) != CharacterClass::other;
}

bool is_token_character(char character) {
  return classify_character(character) != CharacterClass::other || character == '_' || character == '-';
}

// Returns the segments of `name` in lower case: "APIKey2_id" gives "api", "key" and "id".
std::vector<std::string> split_identifier(std::string_view name) {
  const auto is_lower_at = [&](std::size_t index) {
    return index < name.size() && classify_character(name[index]) == CharacterClass::lower;
  };
  std::vector<std::string> segments;
  std::size_t start = 0;
  for (std::size_t index = 0; index <= name.size(); ++index) {
    const bool is_separator = index == name.size() || !is_letter(name[index]);
    const bool is_segment_start = !is_separator && !is_lower_at(index) && index > start &&
                                  (is_lower_at(index - 1) || is_lower_at(index + 1));
    if (is_separator || is_segment_start) {
      if (index > start) {
        segments.push_back(to_lower(name.substr(start, index - start)));
      }
      start = is_separator ? index + 1 : index;
    }
  }
  return segments;
}

std::string_view remove_plural(std::string_view segment) {
  return segment.ends_with('s') ? segment.substr(0, segment.size() - 1) : segment;
}

bool contains_segment(std::span<const std::string_view> list, std::string_view segment) {
  return std::ranges::any_of(
      list, [&](std::string_view entry) { return entry == segment || entry == remove_plural(segment); });
}

bool has_secret_suffix(std::string_view segment) {
  return std::ranges::any_of(k_secret_suffixes, [&](std::string_view suffix) {
    return segment.ends_with(suffix) || remove_plural(segment).ends_with(suffix);
  });
}

// Identifiers and paths change character class about once per word, and random text at most characters.
bool has_high_entropy(std::string_view text) {
  if (text.size() < k_min_random_length) {
    return false;
  }
  if (text.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos) {
    return text.size() >= k_min_hex_length && std::ranges::any_of(text, is_letter);
  }
  std::size_t transition_count = 0;
  for (std::size_t index = 1; index < text.size(); ++index) {
    const CharacterClass previous = classify_character(text[index - 1]);
    const CharacterClass current = classify_character(text[index]);
    const bool is_capitalized = previous == CharacterClass::upper && current == CharacterClass::lower;
    const bool has_separator = previous == CharacterClass::other || current == CharacterClass::other;
    transition_count += previous != current && !is_capitalized && !has_separator ? 1 : 0;
  }
  return transition_count * 4 >= text.size();
}

bool is_token(std::string_view text) {
  if (text.size() < k_min_token_length) {
    return false;
  }
  // npm_package_version has a known prefix too.
  const bool is_identifier = std::ranges::none_of(text, is_digit) && text == to_lower(text);
  const auto is_prefix = [&](std::string_view prefix) { return text.starts_with(prefix); };
  // "eyJ" is the Base64 encoding of the start of a JSON object, such as the header of a JWT.
  return (!is_identifier && std::ranges::any_of(k_token_prefixes, is_prefix)) || text.starts_with("eyJ");
}

// Returns true if `predicate` is true for a maximal substring of `text` whose characters satisfy `is_member`.
template <typename IsMember, typename Predicate>
bool contains_substring(std::string_view text, const IsMember& is_member, const Predicate& predicate) {
  std::size_t start = 0;
  for (std::size_t index = 0; index <= text.size(); ++index) {
    if (index == text.size() || !is_member(text[index])) {
      if (predicate(text.substr(start, index - start))) {
        return true;
      }
      start = index + 1;
    }
  }
  return false;
}

bool contains_random_string(std::string_view text) {
  // In a path, each component is checked separately.
  const bool is_path = text.starts_with('/') || text.starts_with("./");
  const auto is_base64 = [&](char character) {
    return is_token_character(character) || character == '+' || (character == '/' && !is_path);
  };
  return contains_substring(text, is_token_character, has_high_entropy) ||
         contains_substring(text, is_base64, has_high_entropy);
}

bool contains_url_credentials(std::string_view text) {
  for (std::size_t scheme = text.find("://"); scheme != std::string_view::npos;
       scheme = text.find("://", scheme + 3)) {
    const std::string_view rest = text.substr(scheme + 3);
    if (rest.substr(0, rest.find_first_of("/ ")).find('@') != std::string_view::npos) {
      return true;
    }
  }
  return false;
}

// Returns the name that `field` assigns to, or an empty string. `operator_text` is the text after `field`,
// and starts with '=', ':' or '>'.
std::string_view find_assigned_name(std::string_view field, std::string_view operator_text) {
  const std::string_view name = trim(field);
  if (operator_text.starts_with('=') ||
      (operator_text.starts_with(':') && (name.ends_with('"') || name.ends_with('\'')))) {
    return name;
  }
  if (operator_text.starts_with('>')) { // The start tag of an XML element.
    const std::string_view tag = name.substr(std::min(name.rfind('<'), name.size()));
    return tag.find('/') == std::string_view::npos ? tag.substr(0, tag.find(' ')) : "";
  }
  // A YAML key or an HTTP header is one word that starts a line or a quoted string, which excludes prose.
  const std::string_view word = name.substr(name.find_last_of(" \t") + 1);
  const bool is_key = std::ranges::none_of(name.substr(0, name.size() - word.size()), is_letter) ||
                      word.starts_with('"') || word.starts_with('\'');
  return is_key ? word : "";
}

// Matches Password=VALUE, "password": VALUE, PASSWORD: VALUE and <Password>VALUE.
bool contains_secret_pair(std::string_view text) {
  std::size_t start = 0;
  for (std::size_t index = 0; index < text.size(); ++index) {
    // A colon within a word, as in Jwt:Key=VALUE, is part of the name.
    const bool is_operator =
        text[index] == '=' || text[index] == '>' ||
        (text[index] == ':' && index > 0 && index + 1 < text.size() &&
         (trim(text.substr(index + 1, 1)).empty() || text[index - 1] == '"' || text[index - 1] == '\''));
    const std::string_view name =
        is_operator ? find_assigned_name(text.substr(start, index - start), text.substr(index)) : "";
    // In a connection string, Pwd is the password.
    if (is_secret_name(name) || equals_ignoring_case(name, "pwd")) {
      const std::string_view rest = trim(text.substr(index + 1));
      const std::string_view value = rest.substr(0, rest.find_first_of(text[index] == '>' ? "<" : ";&,\n"));
      if (!is_switch_value(value)) {
        return true;
      }
    }
    if (is_operator || ";&?,{\n"sv.find(text[index]) != std::string_view::npos) {
      start = index + 1;
    }
  }
  return false;
}

// Matches "--password VALUE", a Dockerfile's "ENV PASSWORD VALUE", and Kubernetes' "name: PASSWORD value:
// VALUE".
bool contains_separated_secret(std::string_view text) {
  const std::vector<std::string> tokens = split(replace_all(text, "\n", " "), ' ');
  for (std::size_t index = 0; index + 1 < tokens.size(); ++index) {
    const std::string_view previous = index > 0 ? tokens[index - 1] : ""sv;
    const bool has_value_key =
        previous == "name:" && tokens[index + 1] == "value:" && index + 2 < tokens.size();
    const std::string& value = tokens[index + (has_value_key ? 2 : 1)];
    const bool is_option = tokens[index].starts_with("--") && !value.starts_with('-');
    if ((has_value_key || is_option || previous == "ENV") && tokens[index].find('=') == std::string::npos &&
        is_secret_name(tokens[index]) && !is_switch_value(value)) {
      return true;
    }
  }
  return false;
}

} // namespace

bool is_secret_name(std::string_view name) {
  const std::vector<std::string> segments = split_identifier(name);
  if (segments.empty() || contains_segment(k_property_segments, segments.back())) {
    // The last segment of ConnectionStrings__File is a user-defined name for a connection string.
    return segments.size() > 2 && segments[0] == "connection" && segments[1] == "strings";
  }
  for (std::size_t index = 0; index < segments.size(); ++index) {
    const std::string& segment = segments[index];
    const bool is_compound = index > 0 && contains_segment(k_secret_suffixes, segments[index - 1] + segment);
    // PWD alone is the shell's working directory.
    const bool is_password = segment == "pwd" && name != "PWD";
    if (has_secret_suffix(segment) || contains_segment(k_secret_segments, segment) || is_compound ||
        is_password) {
      return true;
    }
  }
  return contains_segment(k_final_secret_segments, segments.back());
}

bool is_secret_value(std::string_view value) {
  const bool has_private_key = value.find("PRIVATE KEY") != std::string_view::npos &&
                               value.find("-----BEGIN") != std::string_view::npos;
  return has_private_key || value.find("Bearer ") != std::string_view::npos ||
         contains_url_credentials(value) || contains_secret_pair(value) || contains_separated_secret(value) ||
         contains_substring(value, is_token_character, is_token) || contains_random_string(value);
}

bool is_switch_value(std::string_view value) {
  constexpr std::array k_literals{""sv,   "0"sv,   "1"sv,   "true"sv, "false"sv,
                                  "on"sv, "off"sv, "yes"sv, "no"sv,   "none"sv};
  return std::ranges::any_of(
      k_literals, [&](std::string_view literal) { return equals_ignoring_case(trim(value), literal); });
}

bool is_secret(std::string_view name, std::string_view value) {
  return !is_switch_value(value) && (is_secret_name(name) || is_secret_value(value));
}

} // namespace td
