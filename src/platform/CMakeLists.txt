# Each operating system implements the public headers in its own subdirectory.
td_module(platform PUBLIC td_base PRIVATE Boost::filesystem)
