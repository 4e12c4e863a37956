target_link_libraries(unit_analysis PRIVATE td_frameworks)

# Skips.dll references SkipsBase.dll, as a test assembly references its framework.
set(csc ${DOTNET} exec ${DOTNET_SDK}/Roslyn/bincore/csc.dll -nologo -noconfig -nostdlib -target:library -deterministic
        -warnaserror -r:${DOTNET_SDK}/ref/netstandard.dll -r:${DOTNET_SDK}/ref/mscorlib.dll)
set(fixtures ${CMAKE_CURRENT_LIST_DIR}/fixtures)
add_custom_command(
  OUTPUT Skips.dll SkipsBase.dll
  COMMAND ${csc} -out:SkipsBase.dll ${fixtures}/SkipsBase.cs
  COMMAND ${csc} -out:Skips.dll -r:SkipsBase.dll ${fixtures}/Skips.cs
  DEPENDS ${fixtures}/Skips.cs ${fixtures}/SkipsBase.cs
  VERBATIM)
add_custom_target(skips_fixture DEPENDS Skips.dll)
add_dependencies(unit_analysis skips_fixture)

# Two builds of one assembly, before and after the edits in its source.
foreach(version IN ITEMS BEFORE AFTER)
  add_custom_command(
    OUTPUT ${version}/Edits.dll
    COMMAND ${CMAKE_COMMAND} -E make_directory ${version}
    COMMAND ${csc} -out:${version}/Edits.dll -define:${version} -r:SkipsBase.dll ${fixtures}/Edits.cs
    DEPENDS ${fixtures}/Edits.cs SkipsBase.dll
    VERBATIM)
endforeach()
add_custom_target(edits_fixture DEPENDS BEFORE/Edits.dll AFTER/Edits.dll)
add_dependencies(edits_fixture skips_fixture)
add_dependencies(unit_analysis edits_fixture)

# Debug and optimized builds of one assembly, before and after the edits in its source.
add_custom_command(
  OUTPUT HostingApi.dll
  COMMAND ${csc} -out:HostingApi.dll ${fixtures}/HostingApi.cs ${fixtures}/EntityApi.cs
  DEPENDS ${fixtures}/HostingApi.cs ${fixtures}/EntityApi.cs
  VERBATIM)
foreach(optimization IN ITEMS - +)
  foreach(version IN ITEMS BEFORE AFTER)
    set(assembly ${version}${optimization}/Registrations.dll)
    add_custom_command(
      OUTPUT ${assembly}
      COMMAND ${CMAKE_COMMAND} -E make_directory ${version}${optimization}
      COMMAND ${csc} -out:${assembly} -define:${version} -optimize${optimization} -r:HostingApi.dll
              ${fixtures}/Registrations.cs ${fixtures}/Models.cs
      DEPENDS ${fixtures}/Registrations.cs ${fixtures}/Models.cs HostingApi.dll
      VERBATIM)
    list(APPEND registration_assemblies ${assembly})
  endforeach()
endforeach()
add_custom_target(registrations_fixture DEPENDS ${registration_assemblies})
add_dependencies(unit_analysis registrations_fixture)
