#include "protocol.hpp"

#include "common/frames.hpp"
#include "td/assembly/cursor.hpp"
#include "td/base/text.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <optional>

namespace td::execution::mtp {

namespace {

using assembly::Cursor;

enum MessageId : std::uint32_t {
  empty_response = 0,
  discovered = 5,
  results = 6,
  files = 7,
  session = 8,
  handshake = 9
};

// The numbered fields of a message. An absent field is empty or zero.
class Fields {
public:
  explicit Fields(Cursor& cursor) {
    for (std::uint16_t count = cursor.read_u16(); count > 0; --count) {
      const std::uint16_t id = cursor.read_u16();
      m_values[id] = cursor.read_bytes(cursor.read_u32());
    }
  }

  std::string get_text(int id) const { return std::string(get_bytes(id)); }

  template <typename Number>
  Number get_number(int id) const {
    return get_bytes(id).empty() ? 0 : Cursor(get_bytes(id)).read<Number>();
  }

  std::vector<Fields> get_list(int id) const {
    std::vector<Fields> elements;
    Cursor cursor(get_bytes(id));
    for (std::uint32_t count = cursor.is_at_end() ? 0 : cursor.read_u32(); count > 0; --count) {
      elements.emplace_back(cursor);
    }
    return elements;
  }

private:
  std::string_view get_bytes(int id) const {
    const auto found = m_values.find(id);
    return found == m_values.end() ? std::string_view() : found->second;
  }

  std::map<int, std::string_view> m_values;
};

TestCase read_discovered_test(const Fields& fields) {
  TestCase test{.id = fields.get_text(1), .display_name = fields.get_text(2), .method = fields.get_text(7)};
  if (const std::string type = fields.get_text(6); !type.empty()) {
    const std::string namespace_name = fields.get_text(5);
    test.full_name = (namespace_name.empty() ? "" : namespace_name + ".") + type + "." + test.method;
  }
  for (const Fields& trait : fields.get_list(8)) {
    test.traits.emplace(trait.get_text(1), trait.get_text(2));
  }
  return test;
}

std::optional<TestOutcome> to_outcome(std::uint8_t state) {
  constexpr std::array k_state_outcomes{TestOutcome::passed, TestOutcome::skipped, TestOutcome::failed,
                                        TestOutcome::error,  TestOutcome::timeout, TestOutcome::error};
  // The other states are "discovered" and "in progress".
  return state >= 1 && state <= k_state_outcomes.size() ? std::optional(k_state_outcomes[state - 1])
                                                        : std::nullopt;
}

void read_platform_result(const Fields& fields, bool failed, PlatformReport& report) {
  const std::optional<TestOutcome> outcome = to_outcome(fields.get_number<std::uint8_t>(3));
  // A framework that retries a test in process marks each attempt but the last as superseded.
  const bool is_superseded = fields.get_number<std::uint8_t>(failed ? 13 : 10) != 0;
  if (!outcome || is_superseded) {
    return;
  }
  using Ticks = std::chrono::duration<std::int64_t, std::ratio<1, 10'000'000>>;
  // The bound prevents an overflow in arithmetic with timestamps.
  const Ticks duration =
      std::clamp<Ticks>(Ticks(fields.get_number<std::int64_t>(4)), {}, std::chrono::years(10));
  TestResult result{.display_name = fields.get_text(2),
                    .outcome = *outcome,
                    .started = std::chrono::system_clock::now() - duration,
                    .duration = duration,
                    .message = fields.get_text(5),
                    .standard_output = fields.get_text(failed ? 7 : 6),
                    .standard_error = fields.get_text(failed ? 8 : 7),
                    .was_retried = fields.get_number<std::int32_t>(failed ? 12 : 9) > 1};
  StringList messages;
  StringList stacks;
  for (const Fields& exception : failed ? fields.get_list(6) : std::vector<Fields>()) {
    messages.push_back(exception.get_text(1));
    stacks.push_back(exception.get_text(3));
  }
  std::erase(messages, "");
  std::erase(stacks, "");
  result.message = messages.empty() ? result.message : join(messages, "\n");
  result.stack_trace = join(stacks, "\n");
  report.results.push_back({fields.get_text(1), std::move(result), report.sessions_started});
}

std::string make_handshake_reply() {
  std::string reply;
  assembly::append_bytes<std::uint32_t>(reply, MessageId::handshake);
  assembly::append_bytes<std::uint16_t>(reply, 2);
  // The properties are the protocol version and IsIDE: the application sends only to an IDE the class and
  // method of a discovered test.
  for (const auto& [property, value] : {std::pair{4, "1.0.0"}, {9, "true"}}) {
    reply += static_cast<char>(property) + make_frame(value);
  }
  return reply;
}

} // namespace

std::string read_request(std::string_view payload, PlatformReport& report) {
  Cursor cursor(payload);
  switch (cursor.read_u32()) {
  case MessageId::handshake:
    return make_handshake_reply();
  case MessageId::discovered:
    for (const Fields& test : Fields(cursor).get_list(3)) {
      report.discovered.push_back(read_discovered_test(test));
    }
    break;
  case MessageId::results: {
    const Fields message(cursor);
    for (const bool failed : {false, true}) {
      for (const Fields& result : message.get_list(failed ? 4 : 3)) {
        read_platform_result(result, failed, report);
      }
    }
    break;
  }
  case MessageId::files:
    for (const Fields& file : Fields(cursor).get_list(3)) {
      report.files.emplace_back(file.get_text(4), file.get_text(1));
    }
    break;
  case MessageId::session:
    ++(Fields(cursor).get_number<std::uint8_t>(1) == 0 ? report.sessions_started : report.sessions_ended);
    break;
  default:
    break;
  }
  std::string reply;
  assembly::append_bytes<std::uint32_t>(reply, MessageId::empty_response);
  return reply;
}

} // namespace td::execution::mtp
