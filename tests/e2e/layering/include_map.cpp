// Compiles only in a target that links td_map.

#include "td/map/map.hpp"
