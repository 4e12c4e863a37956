#include "td/msbuild/tools.hpp"

#include "td/base/text.hpp"
#include "td/platform/process.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>

namespace td::msbuild {

std::optional<fs::path> find_dotnet_executable() {
  std::error_code error;
  fs::path executable = fs::canonical(platform::find_program("dotnet").value_or(""), error);
  return error ? std::nullopt : std::optional(std::move(executable));
}

fs::path find_dotnet_root() {
  const std::optional<fs::path> executable = find_dotnet_executable();
  if (!executable) {
    return {};
  }
  const fs::path directory = executable->parent_path();
  return fs::exists(directory / "sdk") ? directory
                                       : fs::path(platform::get_variable("DOTNET_ROOT").value_or(""));
}

fs::path get_dotnet_root(const Target& target) {
  // MSBuildToolsPath is ROOT/sdk/VERSION.
  return fs::path(target.get_property("MSBuildToolsPath")).parent_path().parent_path();
}

fs::path get_dotnet_executable(const Target& target) {
  return get_dotnet_root(target) / "dotnet";
}

std::string escape_for_msbuild(std::string_view text, std::string_view extra_characters) {
  constexpr std::string_view k_special_characters = "%$@';?*()\"\\";
  std::string escaped;
  for (const char character : text) {
    const auto code = static_cast<unsigned char>(character);
    if (code < ' ' || k_special_characters.find(character) != std::string_view::npos ||
        extra_characters.find(character) != std::string_view::npos) {
      escaped += fmt::format("%{:02X}", code);
    } else {
      escaped += character;
    }
  }
  return escaped;
}

std::string unescape_from_msbuild(std::string_view text) {
  std::string unescaped;
  for (std::size_t index = 0; index < text.size(); ++index) {
    unsigned char code = 0;
    const char* digits = text.data() + index + 1;
    if (text[index] == '%' && index + 2 < text.size() &&
        std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2) {
      unescaped += static_cast<char>(code);
      index += 2;
    } else {
      unescaped += text[index];
    }
  }
  return unescaped;
}

std::string format_property_argument(std::string_view name, std::string_view value) {
  // An unquoted semicolon or comma starts the next property.
  const std::string_view quote = value.find_first_of(";,") == std::string_view::npos ? "" : "\"";
  return fmt::format("-p:{}={}{}{}", name, quote, replace_all(value, "\"", "%22"), quote);
}

std::optional<fs::path> find_response_file(const fs::path& entry) {
  for (fs::path directory = entry; directory != directory.parent_path();) {
    directory = directory.parent_path();
    if (fs::path file = directory / "Directory.Build.rsp"; fs::exists(file)) {
      return file;
    }
  }
  return std::nullopt;
}

fs::path write_solution_filter(const fs::path& solution, const std::vector<fs::path>& projects,
                               const fs::path& output_directory) {
  std::vector<std::string> members;
  for (const fs::path& project : projects) {
    std::string member =
        (project.is_absolute() ? project.lexically_relative(solution.parent_path()) : project).string();
    if (std::ranges::find(members, member) == members.end()) {
      members.push_back(std::move(member));
    }
  }
  const nlohmann::json content{{"solution", {{"path", solution.string()}, {"projects", members}}}};
  fs::path filter = output_directory / solution.filename().replace_extension(".slnf");
  write_file(filter, content.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  return filter;
}

} // namespace td::msbuild
