#pragma once

// Heuristics that keep secrets, and their digests, out of the map and out of printed commands.

#include <string_view>

namespace td {

// Returns true if `name`, of a variable, option or parameter, denotes a secret. Compares complete segments,
// which end at separators, digits and changes of case: API_TOKEN and dbPassword match, AUTHOR does not.
bool is_secret_name(std::string_view name);

// Returns true if `value` contains a credential: a key-value pair with a secret name (as in a connection
// string or a query), a URL with user information, a token with a known prefix, a JWT, a PEM private key, or
// a long high-entropy string.
bool is_secret_value(std::string_view value);

// Returns true if `value` is empty or a Boolean literal. Such a value is not a secret under any name, and
// changes what tests do: USE_AUTH=true.
bool is_switch_value(std::string_view value);

// Returns true if only the presence of the setting `name` may be stored, and not a digest of `value`.
bool is_secret(std::string_view name, std::string_view value);

} // namespace td
