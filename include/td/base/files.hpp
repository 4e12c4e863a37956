#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace td {

namespace fs = std::filesystem;

// Returns the bytes of the regular file at `path`. Throws an Error that names `path` and the system error.
std::string read_file(const fs::path& path);

// Returns the text at `path` as UTF-8 without a byte order mark. The file is UTF-8, or UTF-16 with a byte
// order mark. Throws Error if it is unreadable, is invalid UTF-16, or exceeds `max_mebibytes`.
std::string read_text_file(const fs::path& path, std::size_t max_mebibytes = 16);

// Throws Error if the file at `path` exceeds `max_mebibytes`.
void check_file_size(const fs::path& path, std::size_t max_mebibytes);

// Writes `bytes` to `path`, and creates its parent directories. Throws Error on failure.
void write_file(const fs::path& path, std::string_view bytes);

// Returns `path` relative to `directory` with forward slashes, or nullopt if it is outside `directory`. The
// comparison is lexical, so symbolic links are not resolved.
std::optional<std::string> get_relative_path(const fs::path& directory, const fs::path& path);

// Returns the path of the installed file `name`, which is in ../lib/td relative to the running executable.
// Throws Error if it does not exist.
fs::path get_support_file(std::string_view name);

// A read-only memory mapping of a file.
class MappedFile {
public:
  // Throws Error if `path` is not a readable regular file.
  explicit MappedFile(const fs::path& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view get_bytes() const { return m_bytes; }

private:
  struct Region;
  std::unique_ptr<Region> m_region; // Null for an empty file, which cannot be mapped.
  std::string_view m_bytes;
};

// A new directory that only the current user can access. The destructor removes it recursively.
class TemporaryDirectory {
public:
  // Throws Error if the directory cannot be created.
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  const fs::path& get_path() const { return m_path; }

  // Makes `directory` the parent of subsequent instances. An empty path restores the system's temporary
  // directory.
  static void set_parent_directory(const fs::path& directory);

private:
  fs::path m_path;
};

} // namespace td
