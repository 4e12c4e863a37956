# Parallel.dll references ParallelBase.dll, as a test assembly references its framework.
set(csc ${DOTNET} exec ${DOTNET_SDK}/Roslyn/bincore/csc.dll -nologo -noconfig -nostdlib -target:library -deterministic
        -warnaserror -r:${DOTNET_SDK}/ref/netstandard.dll -r:${DOTNET_SDK}/ref/mscorlib.dll)
set(fixtures ${CMAKE_CURRENT_LIST_DIR}/fixtures)
add_custom_command(
  OUTPUT Parallel.dll ParallelBase.dll
  COMMAND ${csc} -out:ParallelBase.dll ${fixtures}/ParallelBase.cs
  COMMAND ${csc} -out:Parallel.dll -r:ParallelBase.dll ${fixtures}/Parallel.cs
  DEPENDS ${fixtures}/Parallel.cs ${fixtures}/ParallelBase.cs
  VERBATIM)
add_custom_target(parallel_fixture DEPENDS Parallel.dll)
add_dependencies(unit_frameworks parallel_fixture)
