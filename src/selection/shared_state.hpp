#pragma once

#include "td/selection/selector.hpp"

// A class can pass in isolation and fail in a full run, if changed code leaves different state behind for it.
namespace td::selection {

// The shared state that the stale and the new classes of one test module may leave with a different value.
class StateChanges {
public:
  // `results` is parallel to `classes`.
  StateChanges(const std::vector<TestClass>& classes, const std::vector<ValidationResult>& results,
               TraceValidator& validator, const StateWriteQueries& queries);

  // Returns a change that can affect a class or method with one of `traces`, or std::nullopt.
  std::optional<SelectionReason> find_reason(const Traces& traces) const;

  // Returns the names of the classes that a change by another class can affect, and those of the other
  // classes. The arguments are those of the constructor.
  std::set<std::string> find_linked_classes(const std::vector<TestClass>& classes,
                                            const std::vector<ValidationResult>& results) const;

private:
  struct Change {
    StateWrite write;
    std::string writer_class;
  };

  void add_writes(const std::vector<StateWrite>& writes, const std::string& writer_class);
  // Returns the changes that can affect the class or method of `trace`.
  std::vector<const Change*> find_changes(const Trace& trace) const;

  const MapContents& m_map;
  std::map<Hash, Change> m_changes; // By state. One with `is_store_changed` takes precedence.
  std::map<Hash, std::set<std::string>> m_writer_classes; // By state.
};

} // namespace td::selection
