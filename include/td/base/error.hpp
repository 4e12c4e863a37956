#pragma once

#include <stdexcept>

namespace td {

// The exception type for all expected failures. Its message is for the user and names the cause. A caller
// that can continue safely, by running more tests, catches it and reports the message. Otherwise td exits
// with 1.
class Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

// Reports an invalid command line. td exits with 2.
class UsageError : public Error {
public:
  using Error::Error;
};

// Reports Ctrl-C or SIGTERM. It does not derive from Error, so that no fallback handler catches it.
class Interrupted : public std::runtime_error {
public:
  Interrupted() : std::runtime_error("interrupted") {}
};

} // namespace td
