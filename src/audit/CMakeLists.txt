td_module(audit PUBLIC td_commands PRIVATE td_assembly td_map nlohmann_json::nlohmann_json)
