#include "td/assembly/signature.hpp"

#include <array>
#include <utility>

namespace td::assembly {

namespace {

// This limit prevents a stack overflow on malformed input. Compilers do not nest types this deeply.
constexpr int k_max_depth = 200;
constexpr std::uint8_t k_generic = 0x10;

class SignatureReader {
public:
  explicit SignatureReader(Bytes blob) : m_cursor(blob) {}

  void parse_signature(int depth) {
    const std::uint8_t kind = copy_byte();
    switch (kind & 0xF) {
    case 0x6: // Field.
      return parse_type(depth);
    case 0x7: // Locals.
    case 0xA: // Instantiation.
      return parse_types(copy_number(), depth);
    default: // Method or property: the return type, then the parameters.
      if ((kind & k_generic) != 0) {
        copy_number();
      }
      return parse_types(copy_number() + 1, depth);
    }
  }

  void parse_type(int depth) {
    if (++depth > k_max_depth) {
      throw_malformed("a signature nests more than 200 deep");
    }
    switch (copy_byte()) {
    case 0x1F: // Required and optional modifiers.
    case 0x20:
      extract_token();
      return parse_type(depth);
    case 0x0F: // Pointer, reference, vector, sentinel, pinned.
    case 0x10:
    case 0x1D:
    case 0x41:
    case 0x45:
      return parse_type(depth);
    case element::value_type:
    case 0x12: // Class.
      return extract_token();
    case 0x13: // Generic parameter of a type or a method.
    case 0x1E:
      copy_number();
      return;
    case 0x14: // Array: rank, sizes, lower bounds.
      parse_type(depth);
      copy_number();
      copy_number_list();
      return copy_number_list();
    case 0x15: // Generic instance.
      parse_type(depth);
      return parse_types(copy_number(), depth);
    case 0x1B: // Function pointer.
      return parse_signature(depth);
    default:
      return;
    }
  }

  bool is_at_end() const { return m_cursor.is_at_end(); }
  Signature take_result() { return std::exchange(m_result, {}); }

private:
  std::uint8_t copy_byte() {
    m_result.skeleton += m_cursor.read_bytes(1);
    return static_cast<std::uint8_t>(m_result.skeleton.back());
  }

  std::uint32_t copy_number() {
    const Bytes before = m_cursor.get_remaining();
    const std::uint32_t value = m_cursor.read_compressed();
    m_result.skeleton += before.substr(0, before.size() - m_cursor.get_remaining().size());
    return value;
  }

  void copy_number_list() {
    for (std::uint32_t count = copy_number(); count > 0; --count) {
      copy_number();
    }
  }

  void parse_types(std::uint32_t count, int depth) {
    for (; count > 0; --count) {
      parse_type(depth);
    }
  }

  void extract_token() {
    constexpr std::array k_tables{Table::type_def, Table::type_ref, Table::type_spec, Table::unused};
    const std::uint32_t coded = m_cursor.read_compressed();
    m_result.types.emplace_back(k_tables[coded & 3], coded >> 2);
  }

  Cursor m_cursor;
  Signature m_result;
};

} // namespace

Signature read_signature(Bytes blob) {
  SignatureReader reader(blob);
  reader.parse_signature(0);
  return reader.take_result();
}

Signature read_type_signature(Bytes blob) {
  SignatureReader reader(blob);
  reader.parse_type(0);
  return reader.take_result();
}

std::vector<Signature> read_local_types(Bytes blob) {
  Cursor header(blob, 1);
  header.read_compressed();
  std::vector<Signature> locals;
  for (SignatureReader reader(header.get_remaining()); !reader.is_at_end();) {
    reader.parse_type(0);
    locals.push_back(reader.take_result());
  }
  return locals;
}

std::uint32_t count_parameters(Bytes blob) {
  Cursor cursor(blob);
  if ((cursor.read_u8() & k_generic) != 0) {
    cursor.read_compressed();
  }
  return cursor.read_compressed();
}

} // namespace td::assembly
