# Startup.dll calls StartupApi.dll, as an application calls ASP.NET Core and EF Core.
set(csc ${DOTNET} exec ${DOTNET_SDK}/Roslyn/bincore/csc.dll -nologo -noconfig -nostdlib -deterministic -warnaserror
        -r:${DOTNET_SDK}/ref/netstandard.dll -r:${DOTNET_SDK}/ref/mscorlib.dll)
set(fixtures ${CMAKE_CURRENT_LIST_DIR}/fixtures)
add_custom_command(
  OUTPUT Startup.dll StartupApi.dll
  COMMAND ${csc} -target:library -out:StartupApi.dll ${fixtures}/StartupApi.cs
  COMMAND ${csc} -target:exe -out:Startup.dll -r:StartupApi.dll ${fixtures}/Startup.cs
  DEPENDS ${fixtures}/Startup.cs ${fixtures}/StartupApi.cs
  VERBATIM)
add_custom_target(startup_fixture DEPENDS Startup.dll)
add_dependencies(unit_audit startup_fixture)
