# Sets DOTNET to the dotnet executable, and DOTNET_SDK to the directory of its newest SDK.
find_program(DOTNET dotnet HINTS ENV DOTNET_ROOT $ENV{HOME}/.dotnet REQUIRED)
execute_process(COMMAND ${DOTNET} --list-sdks OUTPUT_VARIABLE sdks COMMAND_ERROR_IS_FATAL ANY)
if(NOT sdks MATCHES "([^\n ]+) \\[([^\n]+)\\]\n$" OR CMAKE_MATCH_1 VERSION_LESS 11)
  message(FATAL_ERROR "Building td needs the .NET 11 SDK, and ${DOTNET} does not have it")
endif()
set(DOTNET_SDK ${CMAKE_MATCH_2}/${CMAKE_MATCH_1})
