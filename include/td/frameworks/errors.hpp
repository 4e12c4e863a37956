#pragma once

#include "td/base/error.hpp"

namespace td::frameworks {

// Thrown by test discovery if td cannot select tests safely although nothing has failed. The module must then
// run under the user's command, without a class filter.
class UnfilteredRunRequired : public Error {
public:
  using Error::Error;
};

} // namespace td::frameworks
