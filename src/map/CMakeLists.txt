td_module(map PUBLIC td_model SQLiteCpp SQLite::SQLite3)

# The published schema is the one that creates a map.
set(schema_file ${PROJECT_SOURCE_DIR}/schemas/map.sql)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${schema_file})
file(READ ${schema_file} schema)
file(CONFIGURE OUTPUT map_schema.inc CONTENT "R\"sql(@schema@)sql\"\n" @ONLY)
target_include_directories(td_map PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
