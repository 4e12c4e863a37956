td_module(publish PUBLIC td_report td_platform PRIVATE CURL::libcurl nlohmann_json::nlohmann_json Boost::headers)
