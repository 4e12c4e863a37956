td_module(base PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads PRIVATE Boost::headers PkgConfig::xxhash)
target_compile_definitions(td_base PRIVATE BOOST_DLL_USE_STD_FS)
