// A marker covers a type and not a method, so that a map has few more rows than it has without coverage.

#include "td/analysis/covered_code.hpp"

#include "imports.hpp"
#include "td/assembly/probe_layout.hpp"
#include "td/base/varint.hpp"

#include <algorithm>

namespace td::analysis {

namespace {

struct LoggedMethod {
  std::string flags;
  std::uint32_t code_size = 0;
  bool has_several_sizes = false;
};

// Adds the flags of `method` to `result`, unless it was compiled and never entered.
void add_logged_method(const assembly::Image& image, Token method, LoggedMethod logged,
                       AssemblyFlags& result) {
  const bool exists = method.get_table() == Table::method_def && method.get_row() > 0 &&
                      method.get_row() <= image.get_metadata().get_rows(Table::method_def).count;
  const std::optional<assembly::MethodBody> body = exists ? read_body(image, method) : std::nullopt;
  if (!body) {
    result.is_rewritten = result.is_rewritten || !exists;
    return;
  }
  const assembly::ProbeLayout layout(*body);
  if (logged.has_several_sizes || logged.code_size != body->code.size() ||
      logged.flags.size() != layout.get_flag_count()) {
    result.is_rewritten = true;
  } else if (logged.flags.front() != 0) {
    layout.set_implied_flags(logged.flags);
    result.methods.emplace(method, std::move(logged.flags));
  }
}

void add_type_markers(const std::string& path, AssemblyFingerprint& owner, const MethodFlags& methods,
                      std::vector<Dependency>& markers) {
  std::map<Token, std::vector<CoveredMethod>> methods_by_type;
  for (const auto& [method, flags] : methods) {
    methods_by_type[get_declaring_type(owner.get_metadata(), method)].push_back(
        {owner.get_token_hasher().get_method_key(method), compute_short_checksum(owner, method),
         assembly::ProbeLayout(read_body(owner.get_image(), method).value()).encode_flags(flags)});
  }
  for (const auto& [type, covered_methods] : methods_by_type) {
    markers.push_back({.kind = DependencyKind::covered_code,
                       .path = path,
                       .detail = encode_covered_methods(covered_methods)});
  }
}

} // namespace

void merge_flags(std::string& total, std::string_view flags) {
  total.resize(std::max(total.size(), flags.size()));
  for (std::size_t index = 0; index < flags.size(); ++index) {
    total[index] = static_cast<char>(total[index] | flags[index]);
  }
}

std::map<AssemblyFingerprint*, AssemblyFlags>
read_hit_flags(const std::vector<LogEntry>& entries,
               const std::map<std::uint32_t, AssemblyFingerprint*>& assemblies) {
  std::map<std::pair<AssemblyFingerprint*, std::uint32_t>, LoggedMethod> logged_methods;
  for (const LogEntry& entry : entries) {
    const auto owner = entry.event == Event::method_covered || entry.event == Event::method_probed
                           ? assemblies.find(entry.module)
                           : assemblies.end();
    if (owner == assemblies.end()) {
      continue;
    }
    LoggedMethod& logged = logged_methods[{owner->second, entry.number}];
    merge_flags(logged.flags, entry.text);
    if (entry.event == Event::method_covered) {
      logged.has_several_sizes |= logged.code_size != 0 && logged.code_size != entry.caller;
      logged.code_size = entry.caller;
    }
  }
  std::map<AssemblyFingerprint*, AssemblyFlags> result;
  for (auto& [id, logged] : logged_methods) {
    add_logged_method(id.first->get_image(), Token(id.second), std::move(logged), result[id.first]);
  }
  return result;
}

std::string encode_covered_methods(const std::vector<CoveredMethod>& methods) {
  std::string detail;
  for (const CoveredMethod& method : methods) {
    assembly::append_bytes(detail, method.key);
    assembly::append_bytes(detail, method.short_checksum);
    append_varint(detail, method.encoded_flags.size());
    detail += method.encoded_flags;
  }
  return detail;
}

std::vector<CoveredMethod> decode_covered_methods(std::string_view detail) {
  std::vector<CoveredMethod> methods;
  while (!detail.empty()) {
    assembly::Cursor header(detail);
    CoveredMethod& method = methods.emplace_back(CoveredMethod{header.read<Hash>(), header.read_u32()});
    detail = header.get_remaining();
    const std::uint32_t size = read_varint(detail);
    method.encoded_flags = assembly::slice_bytes(detail, 0, size);
    detail.remove_prefix(size);
  }
  return methods;
}

std::uint32_t compute_short_checksum(AssemblyFingerprint& assembly, Token method) {
  return static_cast<std::uint32_t>(assembly.compute_checksum(
      {.kind = DependencyKind::method, .key = assembly.get_token_hasher().get_method_key(method)}));
}

std::vector<Dependency> make_coverage_markers(BuildOutput& build, const std::vector<LogEntry>& entries) {
  const auto has_event = [&](Event event) {
    return std::ranges::count(entries, event, &LogEntry::event) > 0;
  };
  // If all tests of a class are skipped, no first-party method may run.
  if (!has_event(Event::method_covered) && has_event(Event::method_compiled)) {
    return {};
  }
  const std::optional<std::string> test_assembly = build.encode_path(build.get_test_assembly());
  std::map<std::uint32_t, AssemblyFingerprint*> assemblies;
  std::map<AssemblyFingerprint*, std::string> paths;
  for (const LogEntry& entry : entries) {
    if (entry.event != Event::module_loaded ||
        !build.get_cache().get_checkout().assemblies.contains(fs::path(entry.text).filename().string())) {
      continue;
    }
    const std::optional<std::string> path = build.encode_path(entry.text);
    if (AssemblyFingerprint* loaded = path && path != test_assembly ? build.load_assembly(*path) : nullptr) {
      assemblies[entry.module] = loaded;
      paths.try_emplace(loaded, *path);
    }
  }
  std::vector<Dependency> markers{{.kind = DependencyKind::covered_code}};
  for (const auto& [owner, flags] : read_hit_flags(entries, assemblies)) {
    if (flags.is_rewritten) {
      return {};
    }
    add_type_markers(paths.at(owner), *owner, flags.methods, markers);
  }
  return markers;
}

void copy_coverage_markers(const std::vector<Dependency>& source, std::vector<Dependency>& destination) {
  std::ranges::copy_if(source, std::back_inserter(destination), [](const Dependency& dependency) {
    return dependency.kind == DependencyKind::covered_code;
  });
  std::ranges::sort(destination);
  destination.erase(std::unique(destination.begin(), destination.end()), destination.end());
}

} // namespace td::analysis
