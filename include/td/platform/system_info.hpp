#pragma once

// Describes the system as a .NET process observes it. Maps store these strings, so a change in their spelling
// invalidates all traces.

#include <string>

namespace td::platform {

// Returns the operating system, architecture and distribution release, such as "linux x86_64 debian 12".
std::string get_system_name();

// Returns the locale from which .NET derives the default culture, such as "fr_FR". Returns "invariant" for
// the C locale, and "none" in globalization-invariant mode.
std::string get_culture_name();

// Returns the local time zone, such as "UTC" or "Asia/Tokyo". For a zone that has no name, returns its rule
// or a hash of its path.
std::string get_time_zone_name();

} // namespace td::platform
