find_package(OpenSSL REQUIRED COMPONENTS Crypto)
td_module(fingerprint PUBLIC td_model td_assembly
                      PRIVATE Boost::headers nlohmann_json::nlohmann_json OpenSSL::Crypto pugixml::pugixml)
