#include "shared_state.hpp"

#include "td/model/dependency_detail.hpp"

#include <algorithm>

namespace td::selection {

namespace {

bool is_state_reader(DependencyKind kind) {
  return kind == DependencyKind::state_read || kind == DependencyKind::file ||
         kind == DependencyKind::keyed_file || kind == DependencyKind::presence ||
         kind == DependencyKind::scratch;
}

Hash get_state_key(const Dependency& dependency) {
  return dependency.path.empty() ? dependency.key : hash_bytes(dependency.path);
}

std::set<Hash> get_executed_methods(const MapContents& map, const std::vector<DependencyId>& ids) {
  std::set<Hash> keys;
  for (const DependencyId id : ids) {
    if (is_code_kind(map.dependencies[id].kind)) {
      keys.insert(map.dependencies[id].key);
    }
  }
  return keys;
}

// Returns the writes in `trace` that may store another value, given that `changed_methods` are stale.
std::vector<StateWrite> find_recorded_writes(const MapContents& map, const Trace& trace,
                                             const std::set<Hash>& changed_methods) {
  std::vector<StateWrite> writes;
  for (const DependencyId id : trace.get_dependency_ids()) {
    const Dependency& marker = map.dependencies[id];
    if (marker.kind == DependencyKind::file_write) {
      writes.push_back({get_state_key(marker), "the file " + marker.path.substr(marker.path.rfind('/') + 1)});
    } else if (marker.kind == DependencyKind::state_write) {
      const std::optional<Hash> method = StateWriteDetail::decode(marker.detail).method_key;
      if (!method || changed_methods.contains(*method)) {
        writes.push_back({marker.key, marker.name, method.has_value()});
      }
    }
  }
  return writes;
}

} // namespace

StateChanges::StateChanges(const std::vector<TestClass>& classes,
                           const std::vector<ValidationResult>& results, TraceValidator& validator,
                           const StateWriteQueries& queries)
    : m_map(validator.get_map()) {
  std::map<Hash, std::vector<StateWrite>> writes_by_method;
  for (std::size_t index = 0; index < classes.size(); ++index) {
    const std::string& class_name = classes[index].name;
    for (const Trace* trace : results[index].stale_traces) {
      const std::vector<DependencyId>& stale = validator.find_unguarded_changes(*trace);
      add_writes(find_recorded_writes(m_map, *trace, get_executed_methods(m_map, stale)), class_name);
      bool has_new_members = false;
      for (const DependencyId id : stale) {
        const Dependency& dependency = m_map.dependencies[id];
        has_new_members = has_new_members || dependency.kind == DependencyKind::members;
        if (is_code_kind(dependency.kind)) {
          const auto [writes, is_new] = writes_by_method.try_emplace(dependency.key);
          if (is_new) {
            writes->second = queries.find_method_writes(dependency);
          }
          add_writes(writes->second, class_name);
        }
      }
      if (has_new_members) {
        add_writes(queries.find_new_method_writes(class_name,
                                                  get_executed_methods(m_map, trace->get_dependency_ids())),
                   class_name);
      }
    }
    if (results[index].status == TraceStatus::missing) {
      add_writes(queries.find_new_method_writes(class_name, {}), class_name);
    }
  }
}

void StateChanges::add_writes(const std::vector<StateWrite>& writes, const std::string& writer_class) {
  for (const StateWrite& write : writes) {
    m_writer_classes[write.state].insert(writer_class);
    if (const auto [entry, is_new] = m_changes.try_emplace(write.state, Change{write, writer_class});
        write.is_store_changed && !entry->second.write.is_store_changed) {
      entry->second = {write, writer_class};
    }
  }
}

std::vector<const StateChanges::Change*> StateChanges::find_changes(const Trace& trace) const {
  std::vector<const Change*> reads;
  if (const auto process = m_changes.find(k_process_state);
      process != m_changes.end() && process->second.write.is_store_changed) {
    reads.push_back(&process->second);
  }
  std::set<Hash> written_state;
  for (const DependencyId id : trace.get_dependency_ids()) {
    const Dependency& dependency = m_map.dependencies[id];
    if (dependency.kind == DependencyKind::file_write ||
        (dependency.kind == DependencyKind::state_write &&
         !StateWriteDetail::decode(dependency.detail).method_key)) {
      written_state.insert(get_state_key(dependency));
    } else if (is_state_reader(dependency.kind)) {
      if (const auto found = m_changes.find(get_state_key(dependency)); found != m_changes.end()) {
        reads.push_back(&found->second);
      }
    }
  }
  std::erase_if(reads, [&](const Change* change) {
    return !change->write.is_store_changed && written_state.contains(change->write.state);
  });
  return reads;
}

std::optional<SelectionReason> StateChanges::find_reason(const Traces& traces) const {
  if (m_changes.empty()) {
    return std::nullopt;
  }
  for (const Trace* trace : traces) {
    if (const std::vector<const Change*> changes = find_changes(*trace); !changes.empty()) {
      return reason::SharedState{changes.front()->write.name, changes.front()->writer_class};
    }
  }
  return std::nullopt;
}

std::set<std::string> StateChanges::find_linked_classes(const std::vector<TestClass>& classes,
                                                        const std::vector<ValidationResult>& results) const {
  std::set<std::string> names;
  std::set<Hash> linking_states;
  for (std::size_t index = 0; index < classes.size() && !m_changes.empty(); ++index) {
    std::vector<const Change*> changes;
    for (const Traces* traces : {&results[index].valid_traces, &results[index].stale_traces}) {
      for (const Trace* trace : *traces) {
        std::ranges::copy(find_changes(*trace), std::back_inserter(changes));
      }
    }
    // A new class may read any state.
    if (results[index].status == TraceStatus::missing) {
      for (const auto& [state, change] : m_changes) {
        if (change.write.is_store_changed) {
          changes.push_back(&change);
        }
      }
    }
    for (const Change* change : changes) {
      const std::set<std::string>& writers = m_writer_classes.at(change->write.state);
      if (writers.size() > writers.count(classes[index].name)) {
        names.insert(classes[index].name);
        linking_states.insert(change->write.state);
      }
    }
  }
  for (const Hash state : linking_states) {
    names.insert(m_writer_classes.at(state).begin(), m_writer_classes.at(state).end());
  }
  return names;
}

} // namespace td::selection
