#pragma once

#include <clang-c/Index.h>

#include <string>
#include <vector>

// Questions about types. Each sees through typedefs and references unless it says otherwise.
namespace ldwhy::port {

// Takes ownership of `string`.
std::string text_of(CXString string);

CXType plain(CXType type);
// As written, without `const` and `&`.
std::string name_of(CXType type);
// The typedefs that `type` is named through, outermost first.
std::vector<CXCursor> typedefs_of(CXType type);
// Whether `type` is, or is a typedef of, one of these typedefs.
bool is_typedef_of(CXType type, std::string_view names);

bool is_void(CXType type);
bool is_byte(CXType type);
bool is_plain_char(CXType type);
bool is_integer(CXType type);
// Of int or long.
bool is_unsigned(CXType type);
bool is_pointer(CXType type);
bool is_array(CXType type);
bool is_record(CXType type);
bool is_union(CXType type);
bool points_to_constant(CXType pointer);
bool is_packed(CXType record);
bool is_reference(CXType type);
bool is_declared_by_system(CXType type);

// In bytes; 0 for what has no size.
long long size_of(CXType type);
// The size of an integer, enum or floating-point type, and 0 for any other.
long long number_width(CXType type);
// What a pointer points to or an array holds, as written. Invalid for any other type.
CXType pointee_of(CXType type);
// What is left under any arrays and std::arrays.
CXType element_of(CXType type);

std::vector<CXCursor> fields_of(CXType record);

// A number or pointer within a type. An array counts once.
struct Leaf {
  CXType type;
  CXCursor field;  // Null if the type is not a struct.
  long long bit_offset = 0;
  bool is_bit_field = false;
  bool is_address = false;

  bool depends_on_order() const { return is_bit_field || number_width(type) > 1; }
};
std::vector<Leaf> leaves_of(CXType type);

// Whether its bytes in memory depend on the machine's byte order.
bool depends_on_order(CXType type);
// That, and it holds no pointer, as no format does.
bool may_be_format(CXType type);
// The width that all its numbers share, or 0.
long long common_width(CXType type);

}  // namespace ldwhy::port
