#include "td/base/files.hpp"

#include "td/base/error.hpp"

#include <boost/dll/runtime_symbol_info.hpp>
#include <boost/interprocess/file_mapping.hpp>
#include <boost/interprocess/mapped_region.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <random>

namespace td {

namespace {

namespace interprocess = boost::interprocess;

constexpr std::string_view k_utf8_bom = "\xEF\xBB\xBF";
constexpr std::string_view k_utf16_little_endian_bom = "\xFF\xFE";
constexpr std::string_view k_utf16_big_endian_bom = "\xFE\xFF";

fs::path temporary_parent_directory;

[[noreturn]] void throw_read_error(const fs::path& path, std::string_view reason) {
  throw Error(fmt::format("cannot read {}: {}", path.string(), reason));
}

// Converts `bytes`, which start with a UTF-16 byte order mark, to UTF-8. Returns nullopt if they are invalid.
std::optional<std::string> decode_utf16(std::string_view bytes) {
  if (bytes.size() % 2 != 0) {
    return std::nullopt;
  }
  const std::size_t high_byte_offset = bytes.starts_with(k_utf16_big_endian_bom) ? 0 : 1;
  std::u16string code_units;
  for (std::size_t offset = 2; offset < bytes.size(); offset += 2) {
    code_units += static_cast<char16_t>(static_cast<unsigned char>(bytes[offset + high_byte_offset]) << 8U |
                                        static_cast<unsigned char>(bytes[offset + 1 - high_byte_offset]));
  }
  try {
    return boost::locale::conv::utf_to_utf<char>(code_units, boost::locale::conv::stop);
  } catch (const boost::locale::conv::conversion_error&) {
    return std::nullopt;
  }
}

// The name is short because the paths of Unix domain sockets in the directory are limited to 107 bytes.
std::string generate_directory_name() {
  constexpr std::string_view k_alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
  std::random_device random;
  std::string name(6, ' ');
  for (char& character : name) {
    character = k_alphabet[random() % k_alphabet.size()];
  }
  return name;
}

} // namespace

std::string read_file(const fs::path& path) {
  return std::string(MappedFile(path).get_bytes());
}

void check_file_size(const fs::path& path, std::size_t max_mebibytes) {
  if (std::error_code error; fs::file_size(path, error) > max_mebibytes << 20U && !error) {
    throw Error(fmt::format("{} is larger than {} MiB", path.string(), max_mebibytes));
  }
}

std::string read_text_file(const fs::path& path, std::size_t max_mebibytes) {
  check_file_size(path, max_mebibytes);
  const MappedFile file(path);
  const std::string_view bytes = file.get_bytes();
  if (!bytes.starts_with(k_utf16_little_endian_bom) && !bytes.starts_with(k_utf16_big_endian_bom)) {
    return std::string(bytes.substr(bytes.starts_with(k_utf8_bom) ? k_utf8_bom.size() : 0));
  }
  std::optional<std::string> text = decode_utf16(bytes);
  if (!text) {
    throw_read_error(path, "it is not valid UTF-16");
  }
  return std::move(*text);
}

void write_file(const fs::path& path, std::string_view bytes) {
  std::error_code ignored; // If the directory cannot be created, opening the file reports the error.
  fs::create_directories(path.parent_path(), ignored);
  std::ofstream stream(path, std::ios::binary);
  stream.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  stream.close();
  if (!stream) {
    throw Error(fmt::format("cannot write {}: {}", path.string(), std::strerror(errno)));
  }
}

std::optional<std::string> get_relative_path(const fs::path& directory, const fs::path& path) {
  const fs::path relative = path.lexically_normal().lexically_relative(directory.lexically_normal());
  if (relative.empty() || *relative.begin() == "..") {
    return std::nullopt;
  }
  std::string text = relative.generic_string();
  if (text.ends_with('/')) {
    text.pop_back();
  }
  return text;
}

fs::path get_support_file(std::string_view name) {
  fs::path path = boost::dll::program_location().parent_path().parent_path() / "lib" / "td" / name;
  if (!fs::exists(path)) {
    throw Error(fmt::format("{} is missing; reinstall td", path.string()));
  }
  return path;
}

struct MappedFile::Region : interprocess::mapped_region {
  using mapped_region::mapped_region;
};

MappedFile::MappedFile(const fs::path& path) {
  // file_size fails for anything but a regular file. That check comes first, because opening a FIFO blocks.
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error) {
    std::error_code ignored;
    throw_read_error(path, fs::exists(path, ignored) ? "not a regular file" : error.message());
  }
  try {
    const interprocess::file_mapping file(path.c_str(), interprocess::read_only);
    if (size > 0) {
      m_region = std::make_unique<Region>(file, interprocess::read_private);
      m_bytes = {static_cast<const char*>(m_region->get_address()), m_region->get_size()};
    }
  } catch (const interprocess::interprocess_exception& exception) {
    throw_read_error(path, exception.what());
  }
}

MappedFile::~MappedFile() = default;

void TemporaryDirectory::set_parent_directory(const fs::path& directory) {
  temporary_parent_directory = directory;
}

TemporaryDirectory::TemporaryDirectory() {
  const fs::path prefix = temporary_parent_directory.empty() ? fs::temp_directory_path() / "td-"
                                                             : temporary_parent_directory / "";
  while (m_path.empty()) {
    const fs::path path = prefix.string() + generate_directory_name();
    std::error_code error;
    if (fs::create_directory(path, error)) {
      std::error_code ignored; // Some file systems, such as FAT, have no permissions.
      fs::permissions(path, fs::perms::owner_all, ignored);
      // With a permissive umask, another user could have added an entry before the permissions changed.
      m_path = fs::is_empty(path) ? fs::canonical(path) : fs::path();
    }
    if (error && error != std::errc::file_exists) {
      throw Error(fmt::format("cannot create {}: {}", path.string(), error.message()));
    }
  }
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  fs::remove_all(m_path, ignored);
}

} // namespace td
