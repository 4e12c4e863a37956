#include "shim_server.hpp"

#include "common/frames.hpp"
#include "td/msbuild/tools.hpp"
#include "td/test_config/command_line.hpp"

namespace td::execution {

namespace {

// dotnet infers from the file name whether a program needs `exec ASSEMBLY`, so there is a link of each kind.
constexpr const char* k_application_link = "application";
constexpr const char* k_dotnet_link = "dotnet";

} // namespace

ShimServer::ShimServer(platform::EventLoop& loop, fs::path directory)
    : m_directory(std::move(directory)),
      m_acceptor(loop, m_directory / "shim",
                 [this](platform::Connection connection) { accept_connection(std::move(connection)); }) {
  create_links(get_support_file("td-shim"));
}

void ShimServer::accept_connection(platform::Connection connection) {
  if (!m_has_request && !(m_connection && m_connection->is_open())) {
    m_connection.emplace(std::move(connection));
  }
}

void ShimServer::create_links(const fs::path& program) const {
  for (const char* name : {k_application_link, k_dotnet_link}) {
    fs::remove(m_directory / name);
    fs::create_symlink(program, m_directory / name);
  }
}

StringList ShimServer::get_pause_command() const {
  return {get_support_file("td-shim").string(), m_acceptor.get_address().string()};
}

std::vector<Injection::Assignment> ShimServer::make_redirection() const {
  const std::string socket =
      msbuild::escape_for_msbuild(test_config::join_command_line({m_acceptor.get_address().string()}));
  const std::string name = "'$([System.IO.Path]::GetFileNameWithoutExtension($(RunCommand)))'";
  const auto format_link_path = [&](const char* file) {
    return msbuild::escape_for_msbuild((m_directory / file).string());
  };
  return {{"RunArguments", socket + " \"$(RunCommand)\" $(RunArguments)"},
          {"RunCommand", format_link_path(k_application_link), name + " != 'dotnet'"},
          {"RunCommand", format_link_path(k_dotnet_link), name + " == 'dotnet'"}};
}

std::optional<StringList> ShimServer::take_message() {
  const std::optional<std::string> frame =
      m_connection ? take_frame(m_connection->get_buffer()) : std::nullopt;
  return frame ? std::optional(decode_strings(*frame)) : std::nullopt;
}

// The fields of a request are the directory, the variables, an empty string, the program and its arguments.
std::optional<platform::Command> ShimServer::take_request() {
  const std::optional<StringList> fields = m_has_request ? std::nullopt : take_message();
  if (!fields || fields->empty()) {
    return std::nullopt;
  }
  m_has_request = true;
  platform::Command command{.directory = fields->front()};
  auto field = fields->begin() + 1;
  for (; field != fields->end() && !field->empty(); ++field) {
    const std::size_t equals = field->find('=');
    command.environment[field->substr(0, equals)] = field->substr(equals + 1);
  }
  if (fields->end() - field > 1) {
    command.program = field[1];
    command.arguments.assign(field + 2, fields->end());
    create_links(fs::absolute(platform::find_program(command.program).value_or(command.program)));
  }
  return command;
}

// The fields of a response are pairs of a variable's name and value, an empty string, and the command.
void ShimServer::send_command(const StringList& command, const platform::Environment& variables) {
  StringList fields;
  for (const auto& [name, value] : variables) {
    append_strings(fields, {name, value});
  }
  fields.emplace_back();
  append_strings(fields, command);
  if (m_connection) {
    m_connection->send_bytes(encode_strings(fields));
  }
}

std::optional<platform::ProcessExit> ShimServer::get_exit_status() {
  if (const std::optional<StringList> fields = m_has_request ? take_message() : std::nullopt;
      fields && fields->size() == 2) {
    m_exit = {.code = std::stoi(fields->front()), .signal = std::stoi(fields->back())};
  }
  return m_exit;
}

} // namespace td::execution
