#include "td/audit/mutations.hpp"
#include "td/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

namespace td::audit {

namespace {

constexpr std::pair<std::string_view, std::string_view> k_replacements[] = {
    {" == ", " != "},      {" != ", " == "},      {" && ", " || "},  {" || ", " && "},
    {" <= ", " > "},       {" >= ", " < "},       {" + 1", " + 2"},  {" - 1", " - 2"},
    {" true;", " false;"}, {" false;", " true;"}, {"if (!", "if ("}, {" = 0;", " = 1;"},
};

// Calls `visit` with each line of `text`, its byte offset and its label ("line 41").
void visit_lines(std::string_view text,
                 const std::function<void(std::string_view, std::size_t, const std::string&)>& visit) {
  for (std::size_t line_offset = 0, line_number = 1; line_offset < text.size(); ++line_number) {
    const std::size_t end = std::min(text.find('\n', line_offset), text.size());
    visit(text.substr(line_offset, end - line_offset), line_offset, fmt::format("line {}", line_number));
    line_offset = end + 1;
  }
}

constexpr std::string_view k_lifetime_methods[] = {"AddScoped", "AddSingleton", "AddTransient"};
constexpr std::string_view k_route_methods[] = {"MapGet", "MapPost", "MapPut", "MapDelete", "MapPatch"};

// Returns the index of the first of `terminators` in `text` that is outside all pairs of `brackets`, or npos.
std::size_t find_unnested(std::string_view text, std::string_view terminators, std::string_view brackets) {
  int depth = 0;
  for (std::size_t index = 0; index < text.size(); ++index) {
    if (depth == 0 && terminators.find(text[index]) != std::string_view::npos) {
      return index;
    }
    depth += text[index] == brackets[0] ? 1 : text[index] == brackets[1] ? -1 : 0;
  }
  return std::string_view::npos;
}

// Adds the mutations of the call of `method`, whose name is at `offset` in `text`.
void mutate_registration_call(std::string_view text, std::size_t offset, std::string_view method,
                              const std::string& line_label, MutationsByKind& mutations) {
  const std::string_view call = text.substr(offset + method.size());
  if (!call.starts_with('<') && !call.starts_with('(')) {
    return;
  }
  const std::size_t arguments_index = call.find('(') + 1;
  const std::size_t arguments_size = find_unnested(call.substr(arguments_index), ")", "()");
  if (arguments_index == 0 || arguments_size == std::string_view::npos) {
    return;
  }
  // Only AddSingleton has an overload for an instance.
  const std::string_view arguments = trim(call.substr(arguments_index, arguments_size));
  const bool is_instance = method == "AddSingleton" && !arguments.empty() &&
                           !arguments.starts_with("typeof(") &&
                           arguments.find("=>") == std::string_view::npos;
  for (const std::string_view replacement : k_lifetime_methods) {
    if (replacement != method && !is_instance) {
      mutations["lifetime"].push_back({fmt::format("{}: {} becomes {}", line_label, method, replacement),
                                       offset, method.size(), std::string(replacement)});
    }
  }
  // TryAdd returns no value to which a call could be chained.
  if (call.starts_with('<') && text[offset - 1] == '.') {
    const std::string_view service = trim(call.substr(1, find_unnested(call.substr(1), ",>", "<>")));
    mutations["registration"].push_back(
        {fmt::format("{}: a second {} overrides {}", line_label, method, service),
         offset + method.size() + arguments_index + arguments_size + 1, 0,
         fmt::format(".{}<{}>(_ => throw new global::System.NotSupportedException())", method, service)});
  }
}

// Adds a mutation that maps the route a second time, if `line` starts with a statement that calls `method` on
// a variable with a literal template.
void mutate_route_statement(std::string_view text, std::string_view line, std::string_view method,
                            const std::string& line_label, MutationsByKind& mutations) {
  const std::string_view statement = trim(line);
  const std::string call_start = fmt::format(".{}(\"", method);
  const std::size_t call_index = statement.find_first_of(". (=");
  if (call_index == 0 || call_index == std::string_view::npos ||
      !statement.substr(call_index).starts_with(call_start)) {
    return;
  }
  const auto offset = static_cast<std::size_t>(statement.data() - text.data());
  const std::size_t template_end = statement.find("\",", call_index + call_start.size());
  if (template_end != std::string_view::npos && !trim(text.substr(0, offset)).ends_with("=>")) {
    mutations["route"].push_back({fmt::format("{}: a second {} has the same template", line_label, method),
                                  offset, 0,
                                  fmt::format("{}\", () => 0); ", statement.substr(0, template_end))});
  }
}

} // namespace

MutationsByKind find_startup_source_mutations(std::string_view text) {
  MutationsByKind mutations;
  visit_lines(text, [&](std::string_view line, std::size_t line_offset, const std::string& line_label) {
    const std::string_view code = line.substr(0, line.find("//"));
    for (const std::string_view method : k_lifetime_methods) {
      if (const std::size_t column = code.find(method);
          column != std::string_view::npos &&
          (code.substr(0, column).ends_with('.') || code.substr(0, column).ends_with(".Try"))) {
        mutate_registration_call(text, line_offset + column, method, line_label, mutations);
      }
    }
    for (const std::string_view method : k_route_methods) {
      mutate_route_statement(text, code, method, line_label, mutations);
    }
  });
  return mutations;
}

std::vector<Mutation> find_source_mutations(std::string_view text) {
  std::vector<Mutation> mutations;
  visit_lines(text, [&](std::string_view line, std::size_t line_offset, const std::string& line_label) {
    for (const auto& [original, replacement] : k_replacements) {
      if (const std::size_t column = line.substr(0, line.find("//")).find(original);
          column != std::string_view::npos) {
        mutations.push_back(
            {fmt::format("{}: \"{}\" becomes \"{}\"", line_label, trim(original), trim(replacement)),
             line_offset + column, original.size(), std::string(replacement)});
      }
    }
  });
  return mutations;
}

std::vector<Mutation> find_data_mutations(std::string_view text) {
  std::vector<Mutation> mutations;
  visit_lines(text, [&](std::string_view line, std::size_t line_offset, const std::string& line_label) {
    // The last letter or digit of a line is more likely to be part of a value than of a key.
    const std::size_t column = line.find_last_of("0123456789abcdefghijklmnopqrstuvwxyz");
    if (column != std::string_view::npos) {
      mutations.push_back(
          {line_label, line_offset + column, 1,
           line[column] > '9' ? (line[column] == 'q' ? "x" : "q") : (line[column] == '7' ? "3" : "7")});
    }
  });
  return mutations;
}

} // namespace td::audit
