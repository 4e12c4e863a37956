td_module(test_config PUBLIC td_base td_msbuild td_platform pugixml::pugixml nlohmann_json::nlohmann_json
          PRIVATE td_git fmt::fmt)
