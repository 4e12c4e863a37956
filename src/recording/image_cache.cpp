#include "image_cache.hpp"

#include "td/base/error.hpp"
#include "td/base/text.hpp"
#include "td/msbuild/crossgen.hpp"
#include "td/platform/cache_directory.hpp"
#include "td/test_config/configuration.hpp"

#include <fmt/core.h>

#include <fstream>

namespace td::recording {

namespace {

// Compiling an assembly takes about as long as its image saves in this many hosts.
constexpr std::size_t k_break_even_load_count = 60;
constexpr std::size_t k_min_sample_host_count = 3;
constexpr auto k_image_lifetime = std::chrono::days(30);

// The size of this file is the number of hosts that have loaded the assembly of `image`.
fs::path get_counter_path(fs::path image) {
  return image.replace_extension(".loads");
}

std::size_t increment_load_count(const fs::path& image) {
  std::error_code ignored;
  fs::create_directories(image.parent_path(), ignored);
  std::ofstream counter(get_counter_path(image), std::ios::app | std::ios::ate);
  return counter << '.' ? static_cast<std::size_t>(counter.tellp()) : 0;
}

// Without tiered compilation, the unoptimized code of an image would never be replaced.
bool has_tiering_setting(const execution::Module& tests) {
  const fs::path config = fs::path(tests.target.assembly).replace_extension(".runtimeconfig.json");
  return !test_config::get_effective_variable(test_config::get_host_variables(*tests.configuration),
                                              "DOTNET_TieredCompilation")
              .empty() ||
         (fs::is_regular_file(config) && read_file(config).find("TieredCompilation") != std::string::npos);
}

void remove_old_files(const fs::path& directory) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(directory, ignored)) {
    if (entry.is_regular_file(ignored) &&
        entry.last_write_time(ignored) < fs::file_time_type::clock::now() - k_image_lifetime) {
      fs::remove(entry.path(), ignored);
    }
  }
}

// An empty image records that the compiler rejected the assembly, as it does one that is precompiled already.
void write_image(const fs::path& compiler, const trace_log::PrecompiledImage& target,
                 const std::set<fs::path>& reference_directories) {
  const TemporaryDirectory directory;
  const fs::path output = directory.get_path() / fs::path(target.assembly).filename();
  const bool is_compiled = msbuild::compile_image(compiler, target.assembly, reference_directories, output);
  // Another process must never map a partial file.
  const fs::path partial = target.image + directory.get_path().filename().string();
  write_file(partial, is_compiled ? read_file(output) : "");
  fs::rename(partial, target.image);
}

} // namespace

ImageCache::ModuleState& ImageCache::get_state(std::size_t module) {
  const auto [entry, is_new] = m_modules.try_emplace(module);
  ModuleState& state = entry->second;
  if (is_new) {
    const std::string& runtimes = m_suite.modules[module].configuration.at("runtime");
    state.runtime_version = runtimes.substr(0, runtimes.find(' '));
    if (const std::optional<fs::path> cache = platform::find_cache_directory();
        cache && !runtimes.empty() && !has_tiering_setting(m_suite.modules[module].tests)) {
      state.directory = *cache / "precompiled" / state.runtime_version;
    }
  }
  return state;
}

bool ImageCache::is_package(const fs::path& assembly) const {
  return assembly.extension() == ".dll" &&
         !m_assemblies.get_checkout().assemblies.contains(assembly.filename().string()) &&
         fs::is_regular_file(assembly);
}

fs::path ImageCache::get_image_path(const ModuleState& state, const fs::path& assembly) {
  return state.directory / assembly.stem() / (to_hex(m_assemblies.hash_file(assembly)) + ".dll");
}

const std::vector<trace_log::PrecompiledImage>& ImageCache::find_images(std::size_t module) {
  ModuleState& state = get_state(module);
  if (state.images) {
    return *state.images;
  }
  state.images.emplace();
  std::error_code error;
  for (const fs::path& assembly :
       fs::directory_iterator(m_suite.modules[module].tests.target.assembly.parent_path(), error)) {
    if (!state.directory.empty() && fs::exists(state.directory / assembly.stem(), error) &&
        is_package(assembly)) {
      const fs::path image = get_image_path(state, assembly);
      if (fs::file_size(image, error) > 0 && !error) {
        state.images->push_back({assembly.string(), image.string()});
      }
    }
  }
  return *state.images;
}

ImageCache::Compilation ImageCache::add_host(std::size_t module, const std::set<fs::path>& loaded_assemblies,
                                             std::size_t pending_host_count) {
  ModuleState& state = get_state(module);
  const fs::path output_directory = m_suite.modules[module].tests.target.assembly.parent_path();
  ++state.host_count;
  Compilation compilation{.runtime_version = state.runtime_version};
  for (const fs::path& assembly : loaded_assemblies) {
    compilation.reference_directories.insert(assembly.parent_path());
    if (state.directory.empty() || assembly.parent_path() != output_directory || !is_package(assembly)) {
      continue;
    }
    const fs::path image = get_image_path(state, assembly);
    if (std::error_code ignored; fs::exists(image, ignored) || m_requested_images.contains(image)) {
      continue;
    }
    // An unwritable cache has a count of 0.
    if (const std::size_t total_load_count = increment_load_count(image);
        total_load_count > 0 && is_worth_compiling(total_load_count, ++state.load_counts[assembly],
                                                   state.host_count, pending_host_count)) {
      m_requested_images.insert(image);
      compilation.images.push_back({assembly.string(), image.string()});
    }
  }
  return compilation;
}

void ImageCache::refresh_images() {
  for (auto& [module, state] : m_modules) {
    state.images.reset();
  }
}

bool is_worth_compiling(std::size_t total_load_count, std::size_t load_count, std::size_t host_count,
                        std::size_t pending_host_count) {
  const std::size_t expected_load_count =
      host_count < k_min_sample_host_count ? 0 : pending_host_count * load_count / host_count;
  return total_load_count + expected_load_count >= k_break_even_load_count;
}

void compile_images(const ImageCache::Compilation& compilation, const fs::path& root, Logger& logger) {
  logger.print_progress(fmt::format(
      "Precompiling {}.", format_count(compilation.images.size(), "package assembly", "package assemblies")));
  try {
    for (const trace_log::PrecompiledImage& target : compilation.images) {
      fs::remove(
          get_counter_path(target.image)); // After a failure, the next attempt waits for as many loads.
    }
    remove_old_files(fs::path(compilation.images.front().image).parent_path().parent_path().parent_path());
    const fs::path compiler = msbuild::restore_crossgen(root, compilation.runtime_version);
    for (const trace_log::PrecompiledImage& target : compilation.images) {
      write_image(compiler, target, compilation.reference_directories);
    }
  } catch (const Error& error) {
    logger.print_detail(fmt::format("The packages are not precompiled: {}", error.what()));
  } catch (const fs::filesystem_error& error) {
    logger.print_detail(fmt::format("The packages are not precompiled: {}", error.what()));
  }
}

} // namespace td::recording
