#include "state_analyzer.hpp"

#include "state_heuristics.hpp"
#include "td/assembly/signature.hpp"
#include "td/assembly/structure.hpp"
#include "td/fingerprint/attribute_hasher.hpp"

#include <algorithm>
#include <deque>

namespace td::analysis {

namespace opcode = assembly::opcode;

namespace {

// The maximum number of calls between a method and a store that is attributed to it.
constexpr int k_call_depth = 3;

bool is_thread_static(CodeReference type, std::string_view field_name) {
  const Metadata& metadata = type.get_metadata();
  for (const Token field : metadata.get_list(type.token, column::type_fields)) {
    for (const Token attribute : get_member_name(metadata, field) == field_name
                                     ? metadata.find_rows(column::attribute_parent, field)
                                     : assembly::Rows()) {
      if (fingerprint::get_attribute_name(metadata, attribute) == "ThreadStaticAttribute") {
        return true;
      }
    }
  }
  return false;
}

} // namespace

Bytes get_field_signature(CodeReference field) {
  return field.get_metadata().get_blob(field.token, field.token.get_table() == Table::field
                                                        ? column::field_signature
                                                        : column::member_ref_signature);
}

StateAnalyzer& get_state_analyzer(BuildOutput& build) {
  using AnalyzersByTestAssembly = std::map<fs::path, StateAnalyzer>;
  auto& analyzers = build.get_cache().get_extension<AnalyzersByTestAssembly>();
  return analyzers.try_emplace(build.get_test_assembly(), build.get_cache(), build.get_test_assembly())
      .first->second;
}

Hash StateAnalyzer::register_state(const StateWrite& state) {
  m_states.insert_or_assign(state.state, state);
  return state.state;
}

const std::set<Hash>& StateAnalyzer::get_shared_fixtures() {
  if (!m_shared_fixtures) {
    AssemblyFingerprint* tests = m_index.load_test_assembly();
    m_shared_fixtures = tests == nullptr ? std::set<Hash>() : find_shared_fixtures(*tests);
  }
  return *m_shared_fixtures;
}

std::optional<StateWrite> StateAnalyzer::find_static_field_state(CodeReference field) {
  const CodeReference type = m_index.resolve_declaring_type(field);
  if (type.assembly == nullptr || type.assembly->get_token_hasher().is_generated(type.token) ||
      field.assembly->get_token_hasher().is_numbered(field.token)) {
    return std::nullopt;
  }
  std::string_view name = get_member_name(field.get_metadata(), field.token);
  // A thread-static field is nearly always a pool or a recursion guard.
  const bool is_pool = is_thread_static(type, name);
  name = name.starts_with('<') ? name.substr(1, name.find('>') - 1) : name; // A property's backing field.
  return StateWrite{get_member_key(field), type.assembly->format_name(type.token) + "." + std::string(name),
                    true, is_pool};
}

std::optional<StateWrite> StateAnalyzer::find_loaded_state(AssemblyFingerprint* assembly,
                                                           const assembly::Instruction& instruction) {
  const CodeReference field{assembly, instruction.token};
  if (instruction.opcode == opcode::ldsfld || instruction.opcode == opcode::ldsflda) {
    return find_static_field_state(field);
  }
  if (instruction.opcode == opcode::ldfld && !get_shared_fixtures().empty()) {
    const std::vector<Token> types = assembly::read_signature(get_field_signature(field)).types;
    if (!types.empty() &&
        get_shared_fixtures().contains(assembly->get_token_hasher().get_type_key(types.front()))) {
      return StateWrite{
          assembly->get_token_hasher().get_type_key(types.front()),
          "the shared fixture " + std::string(get_type_name(assembly->get_metadata(), types.front())), true};
    }
  }
  return std::nullopt;
}

const std::set<StateWrite>& StateAnalyzer::find_direct_writes(CodeReference method) {
  if (const auto cached = m_direct_writes.find(method); cached != m_direct_writes.end()) {
    return cached->second;
  }
  const Metadata& metadata = method.get_metadata();
  // Every class that reads a type's fields runs its initializer.
  std::set<Hash> initialized;
  if (get_member_name(metadata, method.token) == ".cctor") {
    for (const Token field :
         metadata.get_list(get_declaring_type(metadata, method.token), column::type_fields)) {
      initialized.insert(get_member_key({method.assembly, field}));
    }
  }
  std::set<StateWrite> writes;
  for (const auto& [label, is_cache_update] : get_summary(method, k_reference_depth).written) {
    if (!is_argument_label(label) && !initialized.contains(label)) {
      StateWrite write = m_states.at(label);
      write.is_cache_update = write.is_cache_update || is_cache_update;
      writes.insert(std::move(write));
    }
  }
  return m_direct_writes[method] = std::move(writes);
}

std::set<std::pair<CodeReference, StateWrite>> StateAnalyzer::find_value_sources(CodeReference method) {
  const Summary& summary = get_summary(method, k_reference_depth);
  if (summary.stored.empty()) {
    return {};
  }
  std::set<CodeReference> sources = get_member_name(method.get_metadata(), method.token) == ".cctor"
                                        ? std::set<CodeReference>()
                                        : summary.value_sources;
  for (int depth = 1; depth < k_call_depth; ++depth) {
    for (const CodeReference source : std::set(sources)) {
      std::ranges::copy_if(
          m_index.find_callees(source), std::inserter(sources, sources.end()), [](CodeReference callee) {
            return assembly::read_call_signature(callee.get_metadata(), callee.token).returns_value;
          });
    }
  }
  std::set<std::pair<CodeReference, StateWrite>> result;
  for (const Hash state : summary.stored) {
    for (const CodeReference source :
         m_states.at(state).is_cache_update ? std::set<CodeReference>() : sources) {
      result.emplace(source, m_states.at(state));
    }
  }
  return result;
}

const std::set<StateWrite>& StateAnalyzer::find_writes(CodeReference method) {
  if (const auto cached = m_writes.find(method); cached != m_writes.end()) {
    return cached->second;
  }
  std::set<StateWrite> writes;
  std::map<CodeReference, int> depths{{method, 0}};
  for (std::deque<CodeReference> queue{method}; !queue.empty();) {
    const CodeReference caller = queue.front();
    queue.pop_front();
    std::ranges::copy(find_direct_writes(caller), std::inserter(writes, writes.end()));
    for (const CodeReference callee : m_index.find_callees(caller)) {
      if (depths.contains(callee)) {
        continue;
      }
      // A lambda or a state machine is a part of its method.
      TokenHasher& tokens = callee.assembly->get_token_hasher();
      const bool is_part = tokens.is_numbered(callee.token) ||
                           tokens.is_generated(get_declaring_type(callee.get_metadata(), callee.token));
      if (const int depth = depths.at(caller) + (is_part ? 0 : 1); depth <= k_call_depth) {
        depths.emplace(callee, depth);
        is_part ? queue.push_front(callee) : queue.push_back(callee);
      }
    }
  }
  return m_writes[method] = std::move(writes);
}

} // namespace td::analysis
