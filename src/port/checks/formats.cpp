// A function with a format stores, or takes from its arguments, as many bytes as the format says.

#include <map>

#include "port/checks/inspection.hpp"
#include "port/syntax/names.hpp"
#include "port/syntax/printf.hpp"
#include "support/text.hpp"

namespace ldwhy::port {
namespace {

struct Slot {
  std::string code;
  long long width;  // 0 if it is not an integer.
};

long long width_of_code(char code, long long long_width) {
  if (has(std::string_view("bBc"), code)) return 1;
  if (has(std::string_view("hH"), code)) return 2;
  if (has(std::string_view("iICp"), code)) return 4;
  if (has(std::string_view("lkn#"), code)) return long_width;
  return has(std::string_view("LK"), code) ? 8 : 0;
}

// One for each pointer that follows the format.
std::vector<Slot> python_slots(std::string_view pattern, long long long_width) {
  std::vector<Slot> slots;
  for (const char code : pattern.substr(0, pattern.find_first_of(":;"))) {
    if (!has(std::string_view("\"()[]{},|$* "), code))
      slots.push_back({{code}, width_of_code(code, long_width)});
  }
  return slots;
}

std::vector<Slot> scanf_slots(std::string_view pattern, long long long_width) {
  const std::map<std::string_view, long long> widths{{"hh", 1},         {"h", 2},          {"", 4},
                                                     {"l", long_width}, {"z", long_width}, {"t", long_width}};
  std::vector<Slot> slots;
  for (size_t at = pattern.find('%'); at != std::string_view::npos; at = pattern.find('%', at + 1)) {
    const size_t start = at;
    const size_t size_start = pattern.find_first_not_of("*0123456789", at + 1);
    at = pattern.find_first_not_of("hljztLqm", size_start);
    if (at == std::string_view::npos) break;
    if (pattern[at] == '%' || pattern[start + 1] == '*') continue;
    const auto width = widths.find(pattern.substr(size_start, at - size_start));
    const bool is_number = has(std::string_view("diuoxXn"), pattern[at]);
    slots.push_back({std::string(pattern.substr(start, at + 1 - start)), !is_number ? 0
                                                                         : width == widths.end()
                                                                             ? 8
                                                                             : width->second});
  }
  return slots;
}

// The format is the argument `at`, and the pointers start at `next`.
void check_call(Inspection& inspection, const Node& call, size_t at, size_t next,
                decltype(python_slots) slots_of) {
  if (call.arguments.size() <= next) return;
  std::string pattern = literal_of(*call.arguments[at]);
  if (const Entity* holder = holder_of(*call.arguments[at]); holder && holder->sources.size() == 1) {
    pattern = literal_of(*holder->sources[0]);
  }
  // On Linux a long is as wide as a pointer.
  for (const Slot& slot : slots_of(pattern, size_of(call.arguments[at]->type()))) {
    if (next >= call.arguments.size()) return;
    const Node& pointer = without_casts(*call.arguments[next++]);
    const CXType type = pointee_of(pointer.type());
    const long long width = number_width(type);
    if (slot.width == 0 || width == 0 || width == slot.width) continue;
    const Fact what = fact::format_stores(slot.code, slot.width, name_of(type), width);
    if (!inspection.machine.is_big_endian) {
      inspection.warn(pointer,
                      {Cause::TypeWidth, what, {remedy::match_format()}, {}, {&call}, OnHost::Absent});
    } else {
      inspection.warn_of_order(pointer, {Cause::ByteOrder,
                                         what,
                                         {remedy::match_format()},
                                         {fact::fills_other_end(inspection.machine.name)},
                                         {&call}});
    }
  }
}

std::vector<Slot> printf_slots(std::string_view pattern, long long long_width) {
  std::vector<Slot> slots;
  for (const std::string& code : printf_codes(pattern)) {
    const bool is_wide = contains(code, "ll") || contains(code, "j") || contains(code, "L");
    const bool is_long = code.find_first_of("lzt") != std::string::npos;
    const bool is_number = has(std::string_view("*diuoxX"), code.back());
    slots.push_back({code, !is_number ? 0 : is_wide ? 8 : is_long ? long_width : 4});
  }
  return slots;
}

// On x86-64 every integer argument has eight bytes of its own, which hides a wrong format.
void check_values(Inspection& inspection, const Node& call) {
  const CXType function =
      plain(is_pointer(call.entity->type()) ? pointee_of(call.entity->type()) : call.entity->type());
  if (clang_isFunctionTypeVariadic(function) == 0 || function.kind != CXType_FunctionProto) return;
  const auto fixed = static_cast<size_t>(clang_getNumArgTypes(function));
  if (fixed == 0 || call.arguments.size() <= fixed || contains(call.callee(), "scanf")) return;
  const Node& pattern = *call.arguments[fixed - 1];
  const bool builds_value = has_part(call.callee(), "pybuildvalue pyobjectcallfunction pyobjectcallmethod");
  const std::string text = literal_of(pattern);
  const std::vector<Slot> slots = builds_value
                                      ? python_slots(replace_all(text, ":", ""), size_of(pattern.type()))
                                      : printf_slots(text, size_of(pattern.type()));
  if (slots.size() != call.arguments.size() - fixed) return;
  for (size_t i = 0; i < slots.size(); ++i) {
    const Node& value = *call.arguments[fixed + i];
    if (slots[i].width == 0 || !is_integer(value.type()) ||
        (slots[i].width == 8) == (number_width(value.type()) == 8))
      continue;
    // `%d` prints the low half on i686 too, and no argument follows.
    const bool is_int = slots[i].code.find_first_of("lzt") == std::string::npos && slots[i].width == 4;
    if (inspection.machine.is_x86 && is_int && i + 1 == slots.size()) continue;
    inspection.warn(call, {.cause = Cause::TypeWidth,
                           .message = fact::format_takes(slots[i].code, std::max(slots[i].width, 4LL),
                                                         sized(value.type())),
                           .remedies = {builds_value ? remedy::match_format() : remedy::use_format_macros()},
                           .evidence = {fact::later_arguments_shift(inspection.machine.name)},
                           .related = {&pattern, &value}});
  }
}

}  // namespace

void check_formats(Inspection& inspection) {
  for (const Node& node : inspection.program.nodes()) {
    if (inspection.machine.is_32_bit && node.is_call() && node.entity) check_values(inspection, node);
    std::string_view name = node.callee();
    // PY_SSIZE_T_CLEAN renames them.
    if (name.starts_with("_PyArg_") && name.ends_with("_SizeT")) name = name.substr(1, name.rfind('_') - 1);
    if (is_one_of(name, "PyArg_Parse PyArg_ParseTuple")) check_call(inspection, node, 1, 2, python_slots);
    if (name == "PyArg_ParseTupleAndKeywords") check_call(inspection, node, 2, 4, python_slots);
    if (is_one_of(name, "sscanf fscanf")) check_call(inspection, node, 1, 2, scanf_slots);
    if (name == "scanf") check_call(inspection, node, 0, 1, scanf_slots);
  }
}

}  // namespace ldwhy::port
