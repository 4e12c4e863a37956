// Derives dependencies on programs, and the reasons why a trace is incomplete, from the events about
// processes.

#include "dependency_passes.hpp"
#include "td/analysis/native_code.hpp"
#include "td/fingerprint/external_paths.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace td::analysis {

namespace {

struct Process {
  // The program of an exec that has not logged its start yet.
  std::optional<std::string_view> requested_program;
  std::optional<std::string_view> spawned_program;
  std::optional<std::string_view> untraced_program;
  std::vector<std::string_view> started_programs;
  std::vector<std::string_view> arguments;
  std::vector<std::string_view> executables;
  // The interposer logs the runtime, and the profiler logs itself. If only one is logged, tracing failed.
  bool has_runtime = false;
  bool has_profiler = false;
};

std::string get_file_name(std::string_view path) {
  return fs::path(path).filename().string();
}

// An untraceable program may start a traceable one, which then logs its start under another name.
bool is_same_program(std::string_view requested, std::string_view started) {
  return requested.empty() || get_file_name(requested) == get_file_name(started);
}

void update_process(Process& process, const LogEntry& entry) {
  switch (entry.event) {
  case Event::program_requested:
    process.requested_program = entry.text;
    break;
  case Event::program_spawned:
    process.spawned_program = entry.text;
    break;
  case Event::process_started:
    if (process.requested_program && !is_same_program(*process.requested_program, entry.text)) {
      process.untraced_program = process.requested_program;
    }
    process.started_programs.push_back(entry.text);
    [[fallthrough]];
  case Event::program_failed:
    process.requested_program.reset();
    break;
  case Event::argument_passed:
    process.arguments.push_back(entry.text);
    break;
  case Event::binary_loaded:
    process.executables.push_back(entry.text);
    break;
  case Event::runtime_loaded:
    process.has_runtime = true;
    break;
  default:
    process.has_profiler = true;
  }
}

std::optional<std::string_view> find_untraced_program(const Process& process) {
  const bool has_spawn_reported =
      !process.spawned_program ||
      (!process.started_programs.empty() &&
       is_same_program(*process.spawned_program, process.started_programs.front()));
  if (!has_spawn_reported) {
    return process.spawned_program;
  }
  return process.untraced_program ? process.untraced_program : process.requested_program;
}

struct NativeCodeCache {
  std::unordered_map<Hash, bool> has_raw_system_calls; // By the hash of the file's content.
};

// Returns true if the native binary at `path` can access files without the C library.
bool has_raw_system_calls(AssemblyCache& cache, const fs::path& path) {
  auto& results = cache.get_extension<NativeCodeCache>().has_raw_system_calls;
  const Hash hash = cache.hash_file(path);
  if (!results.contains(hash)) {
    results.emplace(hash, contains_raw_system_call(MappedFile(path).get_bytes()));
  }
  return results.at(hash);
}

void check_binary(const fs::path& path, DependencyCollector& collector) {
  if (!fs::exists(path) || has_raw_system_calls(collector.get_build().get_cache(), path)) {
    collector.set_untraceable(fmt::format("it runs {}, which {}", path.filename().string(),
                                          fs::exists(path) ? "makes system calls that cannot be traced"
                                                           : "was removed before it could be examined"));
  }
}

void add_programs(const Process& process, DependencyCollector& collector) {
  // The last program of a process with a runtime is the .NET host, whose reads are all logged.
  const std::size_t host_count = process.has_runtime ? 1 : 0;
  for (std::size_t index = 0; index + host_count < process.started_programs.size(); ++index) {
    collector.has_native_child = true;
    collector.add_dependency(
        {.kind = DependencyKind::program, .name = get_file_name(process.started_programs[index])});
    std::ranges::for_each(process.arguments,
                          [&](std::string_view text) { find_mentioned_variables(text, collector); });
  }
  for (std::size_t index = 0; index + host_count < process.executables.size(); ++index) {
    const fs::path path(process.executables[index]);
    check_binary(path, collector);
    if (fingerprint::is_system_path(collector.get_checkout(), path)) {
      collector.add_dependency({.kind = DependencyKind::file,
                                .path = fingerprint::encode_external_path(collector.get_checkout(), path)});
    }
  }
}

} // namespace

void collect_process_dependencies(const std::vector<LogEntry>& entries, DependencyCollector& collector) {
  std::map<std::uint32_t, Process> processes;
  std::set<std::string_view> libraries;
  for (const LogEntry& entry : entries) {
    if (entry.event == Event::untraced_call) {
      collector.set_untraceable(
          fmt::format("it calls the C library's {} in a way that cannot be traced", entry.text));
    } else if (entry.event == Event::binary_loaded && entry.detail == 0) {
      libraries.insert(entry.text);
    } else if (is_process_event(entry.event)) {
      update_process(processes[entry.number], entry);
    }
    if (entry.event == Event::program_failed && !entry.text.empty()) {
      collector.add_dependency({.kind = DependencyKind::program, .name = get_file_name(entry.text)});
    }
  }
  for (const auto& [id, process] : processes) {
    if (const std::optional<std::string_view> program = find_untraced_program(process)) {
      collector.set_untraceable(fmt::format("it starts {}, which cannot be traced",
                                            program->empty() ? "a program" : get_file_name(*program)));
    } else if (process.has_runtime != process.has_profiler) {
      collector.set_untraceable("the tracer could not attach to a .NET process");
    } else {
      add_programs(process, collector);
    }
  }
  for (const fs::path library : libraries) {
    if (library.filename() != trace_log::k_library_name &&
        (collector.get_build().encode_path(library) ||
         !fingerprint::is_system_path(collector.get_checkout(), library))) {
      check_binary(library, collector);
    }
  }
}

} // namespace td::analysis
