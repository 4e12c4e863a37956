td_module(msbuild PUBLIC td_base PRIVATE td_platform)

# The evaluator runs inside MSBuild. It is installed as source, and the user's SDK compiles it.
file(GLOB evaluator_files CONFIGURE_DEPENDS evaluator/*)
foreach(file IN LISTS evaluator_files)
  cmake_path(GET file FILENAME name)
  configure_file(${file} ${TD_SUPPORT_DIRECTORY}/msbuild/${name} COPYONLY)
endforeach()
