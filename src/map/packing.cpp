#include "packing.hpp"

#include "td/base/error.hpp"
#include "td/base/varint.hpp"

#include <fmt/core.h>

#include <cstdlib>

namespace td::map {

std::string pack_list(const std::vector<std::string>& list) {
  std::string blob;
  for (const std::string& element : list) {
    append_varint(blob, element.size());
    blob += element;
  }
  return blob;
}

std::vector<std::string> unpack_list(std::string_view blob) {
  std::vector<std::string> list;
  while (!blob.empty()) {
    const std::size_t size = read_varint(blob);
    if (size > blob.size()) {
      throw Error(fmt::format("a string of {} bytes is truncated to {}", size, blob.size()));
    }
    list.emplace_back(blob.substr(0, size));
    blob.remove_prefix(size);
  }
  return list;
}

std::string pack_configuration(const TestConfiguration& configuration) {
  std::vector<std::string> list;
  for (const auto& [name, value] : configuration) {
    list.insert(list.end(), {name, value});
  }
  return pack_list(list);
}

TestConfiguration unpack_configuration(std::string_view blob) {
  const std::vector<std::string> list = unpack_list(blob);
  TestConfiguration configuration;
  for (std::size_t index = 0; index + 1 < list.size(); index += 2) {
    configuration[list[index]] = list[index + 1];
  }
  return configuration;
}

std::string pack_discovered_classes(const std::vector<TestClass>& classes) {
  std::vector<std::string> list;
  list.reserve(classes.size());
  for (const TestClass& discovered : classes) {
    list.push_back(pack_list({discovered.name, std::to_string(discovered.test_count),
                              pack_list(discovered.selectors), pack_list(discovered.methods)}));
  }
  return pack_list(list);
}

std::vector<TestClass> unpack_discovered_classes(std::string_view blob) {
  std::vector<TestClass> classes;
  for (const std::string& entry : unpack_list(blob)) {
    const std::vector<std::string> fields = unpack_list(entry);
    if (fields.size() != 4) {
      throw Error(fmt::format("a discovered class has {} fields, expected 4", fields.size()));
    }
    classes.push_back({fields[0], std::strtoul(fields[1].c_str(), nullptr, 10), unpack_list(fields[2]),
                       unpack_list(fields[3])});
  }
  return classes;
}

} // namespace td::map
