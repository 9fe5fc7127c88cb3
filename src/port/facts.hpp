#pragma once

#include "findings/finding.hpp"

// What ldwhy-port finds in source code, and advises. words.cpp has the sentences.
namespace ldwhy::port {

// How a value leaves or enters a program's memory.
enum Passage : uint8_t { Written, Read, Stored };

namespace fact {

FACT(place, File file, Number line);
FACT(likewise, Fact fault);
FACT(headers_stand_in, Text machine);
FACT(is_only_suspected);

// Errors that only the target has.
FACT(template_refuses, Text type, Text machine);
FACT(fails_only_on, Text machine, Text diagnostic);
FACT(compiler_says, Fact place, Text diagnostic);
FACT(macro_differs, Text name, Text here, Text there, Text machine);
FACT(warning_is_fatal, Text option);
FACT(is_switched_on_by, Fact place, Text macro);
FACT(macro_depends_on, Text name, Text origin, Text here, Text there, Text machine);

// What a configure step wrote down.
FACT(fixes_build_machine, File header, bool is_order, Text macro, Text value);
FACT(should_be, Text machine, Text value, bool is_order);
FACT(was_parsed_again, Text macro, Text value, Text machine);

// Headers, options and assembly of x86.
FACT(header_is_x86_only, Text header);
FACT(is_included_for, Fact place, Text machine);
FACT(code_is_x86_only, Text quotation);
FACT(code_is_unguarded, Text machine);
FACT(compiler_lacks_options, Text machine, Strings options);
FACT(cross_compiler_lacks_options, Text machine, Strings options);
FACT(was_parsed_without_options);
FACT(is_x86_assembly, File file);
FACT(instruction_is_unguarded, Text instruction, Text machine);
FACT(does_not_assemble, File file, Text machine);
FACT(assemblers_refuse, Text complaint);
FACT(compiles_x86_assembly, Text machine, Text instruction);
FACT(assembly_is_unguarded);
FACT(asks_for_x86_features, Text features);
FACT(gcc_refuses, Text machine);

// Values that leave or enter as they lie in memory. `passage` is a Passage.
FACT(is_instantiated_as, Fact place, Text function);
FACT(layout, Number size, Facts fields);
FACT(field_at, Text field, Number offset);
FACT(layouts_differ, Fact here, Fact there);
FACT(holds_raw_long_double, Text type, Number passage, Text machine);
FACT(long_double_differs, Text format, Text machine);
FACT(has_other_raw_layout, Text type, Number passage, bool is_struct, Text machine);
FACT(is_transferred_in_native_order, Text type, bool is_written);
FACT(bytes_go_to, Text function, Text machine);
FACT(bytes_come_from, Text function, Text machine);
FACT(field_is_unconverted, Text field);
FACT(is_taken_from_buffer, Text type);
FACT(takes_first_byte_as_highest, Text machine);
FACT(is_put_into_buffer, Text type);
FACT(stores_highest_byte_first, Text machine);

// Conversions that are missing or misused, and tests of the byte order that fail.
FACT(converts_other_width, Text conversion, Number size, Fact type);
FACT(swap_misplaces_bytes, Text machine);
FACT(conversion_drops_sign, Text conversion, Text machine);
FACT(evaluates_twice, Text conversion, Text machine);
FACT(halves_are_exchanged, Text conversion);
FACT(is_in_order_already, Text machine);
FACT(converts_native_value, Text conversion);
FACT(swaps_only_on, Text machine);
FACT(conversion_assumes_x86, Text conversion, bool is_little);
FACT(is_used_after_reversal, Text name);
FACT(is_used_before_conversion, Text name);
FACT(is_used_unconverted, Text name);
FACT(is_never_set);
FACT(is_converted_twice, Text name);
FACT(is_converted_at, Fact place);
FACT(is_known_as_stored, bool by_type);
FACT(bytes_are_reversed_on, Text machine);
FACT(stored_struct_has_bit_fields, Text type);
FACT(bits_fill_from_other_end, Text machine);
FACT(test_mistakes_order, Text machine);
FACT(both_are_undefined, Text left, Text right);
FACT(is_defined_everywhere, Text name);
FACT(only_clang_defines, Text name, Text machine);
FACT(only_other_files_see, Text name);
FACT(no_file_sees, Text name);
FACT(is_defined_as, Text name, Text value);

// One object at two widths.
FACT(sized_type, Text type, Number size);
FACT(is_accessed_as, Fact real, bool by_reference, Fact seen);
FACT(bytes_are_picked, Fact type);
FACT(copies_part, Text function, Number size, Fact from, Fact to);
FACT(first_bytes_differ, Text machine);
FACT(widths_agree_only_here, Text machine);
FACT(union_is_read_as, Text written, Text read);
FACT(overlaps_other_end, Text narrow, Text wide, Text machine);
FACT(format_stores, Text code, Number size, Text type, Number width);
FACT(format_takes, Text code, Number size, Fact type);
FACT(later_arguments_shift, Text machine);
FACT(fills_other_end, Text machine);
FACT(is_passed_with_length, Fact type, Text function, Number length);
FACT(is_taken_as, Fact type, Text function, Number size);
FACT(is_used_as_text, Fact type);

// The sign of plain char.
FACT(char_is_compared_with, Text constant);
FACT(char_is_given, Text constant);
FACT(char_is_used_as_number);
FACT(bytes_are_widened_as_char);
FACT(char_range_differs, Text machine);

// A long of 32 bits.
FACT(long_is_narrower, Text machine);
FACT(is_cut_to, Text wide, Text narrow);
FACT(input_wraps, Text type);
FACT(turns_negative, Text from, Text to);
FACT(is_compared_as_unsigned, Text type);
FACT(gives_long, Text function);
FACT(is_computed_in, Text type);
FACT(constant_does_not_fit, Number constant, Text type);
FACT(product_overflows, Text type, Number factor);
FACT(is_shifted_too_far, Text type, Text count);
FACT(number_is_kept_in_pointer);
FACT(is_defined_too_late, Text macro);
FACT(compiler_warns, Text machine, Text diagnostic);
FACT(warns_only_at_32_bits, Text option);

}  // namespace fact

namespace remedy {

// Errors that only the target has.
REMEDY(EditSource, write_underlying_integer, Text integer);
REMEDY(EditSource, serialize_fields, Text type);
REMEDY(EditSource, use_signed_char);
REMEDY(EditSource, use_fixed_widths);
REMEDY(EditSource, write_big_endian_branch);
REMEDY(EditSource, write_branch, Text machine, Text macro, Text value);
REMEDY(EditSource, use_what_target_has, Text machine);
REMEDY(EditSource, guard_like_its_uses);
REMEDY(Rebuild, let_warning_pass, Text name);
REMEDY(Rebuild, build_without, Text macro, Text machine);

// What a configure step wrote down.
REMEDY(Rebuild, configure_for, Text machine);
REMEDY(EditSource, derive_from_compiler, bool is_order);

// Headers, options and assembly of x86.
REMEDY(EditSource, guard_code);
REMEDY(EditSource, include_simde);
REMEDY(Rebuild, add_options_only_for_x86);
REMEDY(Rebuild, drop_native_options);
REMEDY(Rebuild, build_only_for_x86);
REMEDY(EditSource, correct_assembly);
REMEDY(EditSource, guard_assembly);
REMEDY(EditSource, guard_attribute);

// Values that leave or enter as they lie in memory.
REMEDY(EditSource, convert_each_field, bool is_written);
REMEDY(EditSource, keep_if_order_is_recorded);
REMEDY(EditSource, convert_value, bool is_written, bool is_real, Number bits);
REMEDY(EditSource, store_double);
REMEDY(EditSource, store_fixed_width, bool is_struct);
REMEDY(EditSource, use_wire_header);
REMEDY(EditSource, load_with_shifts);
REMEDY(EditSource, store_with_shifts);

// Conversions, and tests of the byte order.
REMEDY(EditSource, convert_at_width, Number bits);
REMEDY(EditSource, cast_result, Text type);
REMEDY(EditSource, step_apart);
REMEDY(EditSource, convert_whole);
REMEDY(EditSource, convert_only_at_edge);
REMEDY(EditSource, define_with_endian_header, bool is_little);
REMEDY(EditSource, convert_a_copy);
REMEDY(EditSource, convert_first);
REMEDY(EditSource, use_conversion_for_swap, Number bits);
REMEDY(EditSource, convert_like_the_rest, bool is_little, Number bits);
REMEDY(EditSource, use_masks);
REMEDY(EditSource, ask_compiler_for_order);

// One object at two widths.
REMEDY(EditSource, use_one_fixed_width);
REMEDY(EditSource, shift_or_assign);
REMEDY(EditSource, cast_value);
REMEDY(EditSource, take_bytes_with_shifts);
REMEDY(EditSource, copy_at_one_width);
REMEDY(EditSource, give_members_fixed_width);
REMEDY(EditSource, keep_one_integer);
REMEDY(EditSource, match_format);
REMEDY(EditSource, pass_own_variable, Number size);
REMEDY(EditSource, use_char_array);
REMEDY(EditSource, cast_to_given_type, Text type);

// The sign of plain char.
REMEDY(EditSource, keep_in_int);
REMEDY(EditSource, say_which_char);
REMEDY(EditSource, choose_char_by_use);
REMEDY(EditSource, take_as_unsigned_char);
REMEDY(Rebuild, compile_with_signed_char);

// A long of 32 bits.
REMEDY(EditSource, call_wide_twin_of, Text function);
REMEDY(EditSource, keep_in_64_bits);
REMEDY(EditSource, refuse_what_does_not_fit);
REMEDY(EditSource, test_in_64_bits);
REMEDY(EditSource, test_for_negative);
REMEDY(EditSource, parse_as_long_long);
REMEDY(EditSource, compute_in_64_bits);
REMEDY(EditSource, widen_constant);
REMEDY(EditSource, cast_before_multiplying);
REMEDY(EditSource, shift_in_64_bits);
REMEDY(EditSource, pass_address);
REMEDY(EditSource, compare_with_rest);
REMEDY(EditSource, define_on_command_line, Text macro);
REMEDY(EditSource, use_format_macros);
REMEDY(EditSource, take_size_with_sizeof);

}  // namespace remedy

inline Fact fact_of_place(const Location& location) { return fact::place(location.file, location.line); }

}  // namespace ldwhy::port
