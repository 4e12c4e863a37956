#include "td/test_config/command_line.hpp"

#include "td/base/secrets.hpp"
#include "td/base/text.hpp"
#include "td/platform/process.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

namespace td::test_config {

namespace {

constexpr std::string_view k_mask = "***";

std::string quote_for_shell(const std::string& argument) {
  const bool is_safe = !argument.empty() && std::ranges::all_of(argument, [](char character) {
    return std::isalnum(static_cast<unsigned char>(character)) != 0 ||
           std::string_view("_-+=:,./@%").find(character) != std::string_view::npos;
  });
  return is_safe ? argument : "'" + replace_all(argument, "'", "'\\''") + "'";
}

// Returns `argument` with its value masked if that is a secret.
std::string mask_secret(const std::string& argument) {
  // TestRunParameters.Parameter(name="N", value="V")
  constexpr std::string_view k_value = "value=\"";
  if (const std::size_t value = argument.find(k_value);
      argument.starts_with("TestRunParameters") && value != std::string::npos) {
    const std::size_t start = value + k_value.size();
    const std::string name = argument.substr(0, argument.rfind('"', value));
    return is_secret(name, argument.substr(start, argument.rfind('"') - start))
               ? fmt::format("{}{}\")", argument.substr(0, start), k_mask)
               : argument;
  }
  // NAME=VALUE, --option=VALUE and --option:VALUE
  const std::size_t separator =
      argument.starts_with("--") ? argument.find_first_of("=:") : argument.find('=');
  const std::string name = argument.substr(0, separator);
  if (is_secret_value(name)) {
    std::error_code error;
    return argument.starts_with('/') && fs::exists(argument, error) ? argument : std::string(k_mask);
  }
  return separator != std::string::npos && is_secret(name, argument.substr(separator + 1))
             ? argument.substr(0, separator + 1) + std::string(k_mask)
             : argument;
}

} // namespace

StringList split_command_line(std::string_view line) {
  StringList arguments;
  std::optional<std::string> argument;
  bool is_quoted = false;
  for (std::size_t index = 0; index < line.size(); ++index) {
    if (!is_quoted && std::isspace(static_cast<unsigned char>(line[index])) != 0) {
      if (argument) {
        arguments.push_back(*std::exchange(argument, std::nullopt));
      }
      continue;
    }
    std::string& text = argument ? *argument : argument.emplace();
    if (line[index] == '\\') {
      // Backslashes are literal unless a quote follows them.
      const std::size_t end = std::min(line.find_first_not_of('\\', index), line.size());
      const bool before_quote = end < line.size() && line[end] == '"';
      const std::size_t count = end - index;
      text.append(before_quote ? count / 2 : count, '\\');
      index = end - 1;
      if (before_quote && count % 2 == 1) {
        text += line[++index];
      }
    } else if (line[index] != '"') {
      text += line[index];
    } else if (is_quoted && line.substr(index).starts_with("\"\"")) {
      text += line[++index];
    } else {
      is_quoted = !is_quoted;
    }
  }
  if (argument) {
    arguments.push_back(*argument);
  }
  return arguments;
}

std::string join_command_line(const StringList& arguments) {
  std::string line;
  for (const std::string& argument : arguments) {
    line += line.empty() ? "\"" : " \"";
    std::size_t backslashes = 0;
    for (const char character : argument) {
      line.append(character == '"' ? backslashes + 1 : 0, '\\');
      backslashes = character == '\\' ? backslashes + 1 : 0;
      line += character;
    }
    line.append(backslashes, '\\');
    line += '"';
  }
  return line;
}

std::string quote_command(const StringList& arguments) {
  StringList quoted_arguments;
  std::ranges::transform(arguments, std::back_inserter(quoted_arguments), quote_for_shell);
  return join(quoted_arguments, " ");
}

StringList mask_secrets(const StringList& arguments) {
  StringList masked;
  std::string_view option; // The name of the option that the current argument belongs to.
  std::string_view previous;
  for (const std::string& argument : arguments) {
    const bool is_option = argument.starts_with('-');
    if (is_option) {
      option = std::string_view(argument).substr(0, argument.find_first_of("=:"));
    }
    // A filter can name a class TokenTests, a trait Auth=Basic or a hexadecimal uid.
    const bool is_filter = option.starts_with("--filter") || option == "--treenode-filter";
    const bool is_secret_option_value =
        !is_option && previous == option && is_secret_name(option) && !is_switch_value(argument);
    // The shell may have split a run parameter between its name and its value.
    const bool ends_secret_parameter =
        previous.starts_with("TestRunParameters") && previous.ends_with(',') && is_secret_name(previous);
    if (is_filter) {
      masked.push_back(argument);
    } else {
      masked.push_back(is_secret_option_value || ends_secret_parameter ? std::string(k_mask)
                                                                       : mask_secret(argument));
    }
    previous = argument;
  }
  return masked;
}

std::string format_masked_command(const StringList& arguments) {
  return quote_command(mask_secrets(arguments));
}

StringList remove_options(const StringList& arguments, std::initializer_list<std::string_view> names) {
  StringList remaining;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const std::size_t end = arguments[index].find_first_of("=:");
    if (std::ranges::find(names, arguments[index].substr(0, end)) == names.end()) {
      remaining.push_back(arguments[index]);
    } else if (end == std::string::npos) {
      ++index;
    }
  }
  return remaining;
}

std::string expand_variables(std::string_view text) {
  std::string expanded;
  for (std::size_t index = 0; index < text.size(); ++index) {
    const std::size_t end = text[index] == '%' ? text.find('%', index + 1) : std::string_view::npos;
    const std::optional<std::string> value =
        end == std::string_view::npos
            ? std::nullopt
            : platform::get_variable(std::string(text.substr(index + 1, end - index - 1)));
    if (value) {
      expanded += *value;
      index = end;
    } else {
      expanded += text[index];
    }
  }
  return expanded;
}

fs::path resolve_path(const fs::path& base, std::string_view path) {
  return (base / replace_all(trim(path), "\\", "/")).lexically_normal();
}

StringList read_response_file(const fs::path& path) {
  StringList lines = split(replace_all(read_text_file(path), "\r", "\n"), '\n');
  std::erase_if(lines, [](const std::string& line) { return line.starts_with('#'); });
  return lines;
}

} // namespace td::test_config
