#pragma once

#include "td/base/logger.hpp"
#include "td/fingerprint/assembly_cache.hpp"
#include "td/suite/test_suite.hpp"
#include "td/trace_log/log_settings.hpp"

namespace td::recording {

// ReadyToRun images of the packages that test hosts load, in the user's cache directory. The tracer makes the
// runtime map an image in place of its assembly, so that each host does not compile the same methods again.
// Errors of the cache only cost time, and are ignored. Not thread-safe.
class ImageCache {
public:
  // The assemblies to compile next, each with the path of its image.
  struct Compilation {
    std::vector<trace_log::PrecompiledImage> images;
    std::string runtime_version;
    std::set<fs::path> reference_directories;
  };

  ImageCache(const suite::TestSuite& suite, fingerprint::AssemblyCache& assemblies)
      : m_suite(suite), m_assemblies(assemblies) {}

  // Returns the cached images for the output directory of `module`.
  const std::vector<trace_log::PrecompiledImage>& find_images(std::size_t module);
  // Counts a host of `module` that loaded `loaded_assemblies`. Returns those that are worth compiling if
  // `pending_host_count` more hosts of the module follow. No assembly is returned twice.
  Compilation add_host(std::size_t module, const std::set<fs::path>& loaded_assemblies,
                       std::size_t pending_host_count);
  // Must be called after compile_images.
  void refresh_images();

private:
  struct ModuleState {
    fs::path directory; // Of the images for its runtime. Empty if it must use none.
    std::string runtime_version;
    std::optional<std::vector<trace_log::PrecompiledImage>> images;
    std::size_t host_count = 0;
    std::map<fs::path, std::size_t> load_counts;
  };

  ModuleState& get_state(std::size_t module);
  bool is_package(const fs::path& assembly) const;
  fs::path get_image_path(const ModuleState& state, const fs::path& assembly);

  const suite::TestSuite& m_suite;
  fingerprint::AssemblyCache& m_assemblies;
  std::map<std::size_t, ModuleState> m_modules;
  std::set<fs::path> m_requested_images;
};

// Returns true if compiling an assembly is expected to save more time than it takes. All recordings so far
// have loaded it `total_load_count` times, and in this one `load_count` of its module's first `host_count`
// hosts did.
bool is_worth_compiling(std::size_t total_load_count, std::size_t load_count, std::size_t host_count,
                        std::size_t pending_host_count);

// Writes the images of `compilation`, and deletes the old ones. `root` is that of the repository.
void compile_images(const ImageCache::Compilation& compilation, const fs::path& root, Logger& logger);

} // namespace td::recording
