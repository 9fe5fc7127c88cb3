#include "port/syntax/types.hpp"

#include <algorithm>

#include "port/syntax/names.hpp"
#include "port/syntax/unit.hpp"

namespace ldwhy::port {
namespace {

// One step towards the canonical type, or an invalid type at the end.
CXType desugared(CXType type) {
  if (type.kind == CXType_Elaborated) return clang_Type_getNamedType(type);
  if (type.kind == CXType_Typedef) return clang_getTypedefDeclUnderlyingType(clang_getTypeDeclaration(type));
  if (type.kind == CXType_LValueReference || type.kind == CXType_RValueReference) {
    return clang_getPointeeType(type);
  }
  return {};
}

bool is_standard_array(CXType type) {
  return is_record(type) && is_declared_by_system(type) &&
         text_of(clang_getCursorSpelling(clang_getTypeDeclaration(plain(type)))) == "array";
}

void collect_leaves(CXType type, CXCursor field, long long bit_offset, std::vector<Leaf>& leaves) {
  const CXType element = element_of(type);
  // A reference may well lead back to its owner.
  const bool refers = clang_Cursor_isNull(field) == 0 && is_reference(type);
  if (refers || !is_record(element)) {
    leaves.push_back(
        {element, field, bit_offset, clang_Cursor_isBitField(field) != 0, refers || is_pointer(element)});
    return;
  }
  if (size_of(element) == 0) return;
  for_each_child(clang_getTypeDeclaration(plain(element)), [&](CXCursor child) {
    if (child.kind == CXCursor_CXXBaseSpecifier)
      collect_leaves(clang_getCursorType(child), field, bit_offset, leaves);
  });
  for (const CXCursor& inner : fields_of(element)) {
    collect_leaves(clang_getCursorType(inner), inner, bit_offset + clang_Cursor_getOffsetOfField(inner),
                   leaves);
  }
}

}  // namespace

std::string text_of(CXString string) {
  const char* characters = clang_getCString(string);
  std::string text = characters ? characters : "";
  clang_disposeString(string);
  return text;
}

CXType plain(CXType type) {
  const CXType canonical = clang_getCanonicalType(type);
  return is_reference(canonical) ? clang_getPointeeType(canonical) : canonical;
}

std::string name_of(CXType type) {
  if (type.kind == CXType_Invalid) return "";
  std::string name =
      text_of(clang_getTypeSpelling(clang_getUnqualifiedType(clang_getNonReferenceType(type))));
  const bool is_opaque = name.find("value_type") != std::string::npos || name.find('(') != std::string::npos;
  if (!is_opaque) return name;
  const std::string canonical = text_of(clang_getTypeSpelling(clang_getUnqualifiedType(plain(type))));
  return canonical.find("(unnamed") == std::string::npos ? canonical : "an unnamed type";
}

std::vector<CXCursor> typedefs_of(CXType type) {
  std::vector<CXCursor> declarations;
  for (; type.kind != CXType_Invalid; type = desugared(type)) {
    if (type.kind == CXType_Typedef) declarations.push_back(clang_getTypeDeclaration(type));
  }
  return declarations;
}

bool is_typedef_of(CXType type, std::string_view names) {
  return std::ranges::any_of(typedefs_of(type), [&](const CXCursor& declaration) {
    return is_one_of(text_of(clang_getCursorSpelling(declaration)), names);
  });
}

bool is_void(CXType type) { return plain(type).kind == CXType_Void; }

bool is_byte(CXType type) { return number_width(type) == 1 && plain(type).kind != CXType_Bool; }

bool is_plain_char(CXType type) {
  const CXTypeKind kind = plain(type).kind;
  return kind == CXType_Char_U || kind == CXType_Char_S;
}

bool is_integer(CXType type) {
  const CXTypeKind kind = plain(type).kind;
  return kind > CXType_Bool && kind <= CXType_Int128;
}

bool is_pointer(CXType type) { return plain(type).kind == CXType_Pointer; }

bool is_array(CXType type) {
  const CXTypeKind kind = plain(type).kind;
  return kind == CXType_ConstantArray || kind == CXType_IncompleteArray || kind == CXType_VariableArray;
}

bool is_record(CXType type) { return plain(type).kind == CXType_Record; }

bool is_union(CXType type) {
  return is_record(type) && clang_getTypeDeclaration(plain(type)).kind == CXCursor_UnionDecl;
}

bool points_to_constant(CXType pointer) {
  return clang_isConstQualifiedType(plain(pointee_of(pointer))) != 0;
}

bool is_unsigned(CXType type) { return plain(type).kind == CXType_UInt || plain(type).kind == CXType_ULong; }

bool is_packed(CXType record) { return size_of(record) > 1 && clang_Type_getAlignOf(plain(record)) == 1; }

bool is_reference(CXType type) {
  const CXTypeKind kind = clang_getCanonicalType(type).kind;
  return kind == CXType_LValueReference || kind == CXType_RValueReference;
}

bool is_declared_by_system(CXType type) {
  return clang_Location_isInSystemHeader(clang_getCursorLocation(clang_getTypeDeclaration(plain(type)))) != 0;
}

long long size_of(CXType type) {
  // libclang crashes on the size of the compiler's placeholder types, and of an invalid class.
  const CXType bare = plain(type);
  if (bare.kind == CXType_ConstantArray)
    return clang_getArraySize(bare) * size_of(clang_getArrayElementType(bare));
  if (is_record(bare) && clang_isInvalidDeclaration(clang_getTypeDeclaration(bare)) != 0) return 0;
  return is_record(bare) || is_pointer(bare) ? std::max(clang_Type_getSizeOf(bare), 0LL) : number_width(bare);
}

long long number_width(CXType type) {
  const CXType bare = plain(type);
  const bool is_number =
      (bare.kind >= CXType_Bool && bare.kind <= CXType_LongDouble) || bare.kind == CXType_Enum;
  return is_number ? std::max(clang_Type_getSizeOf(bare), 0LL) : 0;
}

CXType pointee_of(CXType type) {
  if (!is_pointer(type) && !is_array(type)) return {};
  while (desugared(type).kind != CXType_Invalid) type = desugared(type);
  const CXType written = is_array(type) ? clang_getArrayElementType(type) : clang_getPointeeType(type);
  if (written.kind != CXType_Invalid) return written;
  return is_array(type) ? clang_getArrayElementType(plain(type)) : clang_getPointeeType(plain(type));
}

CXType element_of(CXType type) {
  if (is_array(type)) return element_of(pointee_of(type));
  return is_standard_array(type) ? element_of(clang_Type_getTemplateArgumentAsType(plain(type), 0)) : type;
}

std::vector<CXCursor> fields_of(CXType record) {
  std::vector<CXCursor> fields;
  const auto add = [](CXCursor field, CXClientData list) {
    static_cast<std::vector<CXCursor>*>(list)->push_back(field);
    return CXVisit_Continue;
  };
  clang_Type_visitFields(plain(record), add, &fields);
  return fields;
}

std::vector<Leaf> leaves_of(CXType type) {
  std::vector<Leaf> leaves;
  collect_leaves(type, clang_getNullCursor(), 0, leaves);
  return leaves;
}

bool depends_on_order(CXType type) { return std::ranges::any_of(leaves_of(type), &Leaf::depends_on_order); }

bool may_be_format(CXType type) {
  const std::vector<Leaf> leaves = leaves_of(type);
  return std::ranges::any_of(leaves, &Leaf::depends_on_order) &&
         std::ranges::none_of(leaves, &Leaf::is_address);
}

long long common_width(CXType type) {
  const std::vector<Leaf> leaves = leaves_of(type);
  if (leaves.empty() || is_union(element_of(type))) return 0;
  const long long width = number_width(leaves[0].type);
  const auto fits = [&](const Leaf& leaf) {
    return !leaf.is_bit_field && !leaf.is_address && number_width(leaf.type) == width;
  };
  return std::ranges::all_of(leaves, fits) ? width : 0;
}

}  // namespace ldwhy::port
