#include "td/platform/host_info.hpp"

#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <csignal>

namespace td::platform {

std::string get_machine_name() {
  utsname system_info{};
  return uname(&system_info) == 0 ? system_info.nodename : "unknown";
}

std::string get_user_name() {
  std::array<char, 4096> buffer{};
  passwd entry{};
  passwd* found_entry = nullptr;
  getpwuid_r(geteuid(), &entry, buffer.data(), buffer.size(), &found_entry);
  return found_entry != nullptr ? found_entry->pw_name : std::to_string(geteuid());
}

void ignore_broken_pipes() {
  std::signal(SIGPIPE, SIG_IGN);
}

} // namespace td::platform
