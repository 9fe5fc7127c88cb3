#include "port/facts.hpp"
#include "report/words/wording.hpp"

namespace ldwhy::port::fact {

WORDS(place, "{file?{file:path}}{line?:{line}}");
WORDS(likewise, "Likewise, {fault}.");
WORDS(headers_stand_in, "where {machine} lacks a library's headers, the build machine's stand in");
WORDS(is_only_suspected, "This is only suspected: nothing shows that it changes a result.");

WORDS(template_refuses, "a template cannot take {type} on {machine}");
WORDS(fails_only_on, "only on {machine}: {diagnostic}");
WORDS(compiler_says, "{place} says: {diagnostic}");
WORDS(macro_differs, "{name} is {here} here and {there} on {machine}.");
WORDS(warning_is_fatal, "The build makes an error of this warning ({option}).");
WORDS(is_switched_on_by, "{place} brings this code in only because the build defines {macro}.");
WORDS(
    macro_depends_on,
    "{name} differs between the two: it depends on {origin}, which is {here} here and {there} on {machine}.");

WORDS(fixes_build_machine,
      "{header?{header}|a -D flag} fixes the build machine's {is_order?byte order|type widths}: {macro} is "
      "{value?{value}|defined}");
WORDS(should_be,
      "On {machine} it should be {value}. A cross build that keeps it compiles, and then takes itself for "
      "{is_order?little-endian|64-bit}.");
WORDS(was_parsed_again,
      "The files were parsed again with {macro} {value}, as a build on {machine} would have it.");

WORDS(header_is_x86_only, "<{header}> exists only for x86");
WORDS(is_included_for, "{place} includes it for {machine} too.");
WORDS(code_is_x86_only, "this code is for x86 only: {quotation}");
WORDS(code_is_unguarded, "It compiles here, and no #if keeps it from {machine}.");
WORDS(compiler_lacks_options, "the compiler for {machine} does not take {options}");
WORDS(cross_compiler_lacks_options, "a cross compiler for {machine} does not take {options}");
WORDS(was_parsed_without_options, "The source was parsed for the target without x86 flags.");
WORDS(is_x86_assembly, "{file} is x86 assembly");
WORDS(instruction_is_unguarded, "No #if keeps `{instruction}` from {machine}.");
WORDS(does_not_assemble, "the assembly of {file} does not assemble for {machine}");
WORDS(assemblers_refuse, "Neither clang nor GNU as takes it: {complaint}");
WORDS(compiles_x86_assembly, "x86 assembly is compiled for {machine}: {instruction}");
WORDS(assembly_is_unguarded, "No #if keeps it from the target, whose assembler has other instructions.");
WORDS(asks_for_x86_features, "the function asks for x86 features: {features}");
WORDS(gcc_refuses, "GCC for {machine} refuses it.");

WORDS(is_instantiated_as, "{place} instantiates it as {function}.");
WORDS(layout, "{size:byte}{fields? ({fields:all})}");
WORDS(field_at, "{field} at {offset}");
WORDS(layouts_differ, "It takes {here} here, and {there} there.");
WORDS(holds_raw_long_double,
      "{type} is {passage=written|read|stored} raw, and {machine} has another format for long double");
WORDS(long_double_differs, "long double is 80 bits padded to 16 bytes on x86-64, and {format} on {machine}.");
WORDS(has_other_raw_layout,
      "{type} is {passage=written|read|stored} raw, and has another {is_struct?layout|size} on {machine}");
WORDS(is_transferred_in_native_order, "{type} is {is_written?written|read} in the machine's own byte order");
WORDS(bytes_go_to, "Its bytes go to {function}; {machine} writes them in the opposite order to x86.");
WORDS(bytes_come_from, "Its bytes come from {function}; {machine} takes them in the opposite order to x86.");
WORDS(field_is_unconverted, "The field {field} passes through no conversion.");
WORDS(is_taken_from_buffer, "{type} is taken from a byte buffer in the machine's own byte order");
WORDS(takes_first_byte_as_highest, "{machine} takes the first byte as the highest, and x86 as the lowest.");
WORDS(is_put_into_buffer, "{type} is put into a byte buffer in the machine's own byte order");
WORDS(stores_highest_byte_first, "{machine} stores the highest byte first, and x86 the lowest.");

WORDS(converts_other_width, "{conversion} converts {size:byte}, but is used for {type}");
WORDS(swap_misplaces_bytes, "It does nothing on x86. On {machine} it moves the bytes to the wrong place.");
WORDS(conversion_drops_sign, "on {machine} {conversion} gives an unsigned number, which is never below 0");
WORDS(evaluates_twice, "on {machine} {conversion} evaluates its argument more than once, with its ++ or --");
WORDS(halves_are_exchanged,
      "the two halves of a 64-bit number go through {conversion} and change places on any machine");
WORDS(is_in_order_already, "On {machine} the number is in network order already, and must stay as it is.");
WORDS(converts_native_value,
      "{conversion} takes a number that is in the machine's order, and its result is used as one");
WORDS(swaps_only_on, "It reverses the bytes on {machine} only.");
WORDS(conversion_assumes_x86,
      "{conversion} {is_little?does nothing|reverses the bytes} on a big-endian machine too");
WORDS(is_used_after_reversal, "{name} is converted in place to be stored, and then used as a number");
WORDS(is_used_before_conversion, "{name} is used as a number before it is converted");
WORDS(is_used_unconverted, "{name?{name}|a word} holds a fixed byte order, and is used without a conversion");
WORDS(is_never_set, "The struct is packed, and the build reads its fields but never sets or converts them.");
WORDS(is_converted_twice, "{name} is converted, though it is in the wanted order already");
WORDS(is_converted_at, "{place} converts, and this code does not.");
WORDS(is_known_as_stored, "{by_type?Its type says so|Another file of the build converts it}.");
WORDS(bytes_are_reversed_on, "So x86 and {machine} see different numbers.");
WORDS(stored_struct_has_bit_fields, "{type} has a fixed byte order, but holds bit-fields");
WORDS(bits_fill_from_other_end,
      "Bit-fields start at the lowest bit on x86, and at the highest on {machine}.");
WORDS(test_mistakes_order, "an #if takes {machine} for a little-endian machine");
WORDS(both_are_undefined, "Neither {left} nor {right} is defined here, so they are equal on every machine.");
WORDS(is_defined_everywhere, "The C library defines {name} on every machine, as the name of an order.");
WORDS(only_clang_defines, "For {machine}, clang defines {name} and GCC does not.");
WORDS(only_other_files_see, "Other files of the build see {name}, but this one does not include its header.");
WORDS(no_file_sees, "No header or flag of this build defines {name}.");
WORDS(is_defined_as, "The branch that it takes defines {name} as {value}.");

WORDS(sized_type, "{type} ({size:byte})");
WORDS(is_accessed_as, "{real} is accessed through a {by_reference?reference|pointer} to {seen}");
WORDS(bytes_are_picked, "single bytes of {type} are accessed by their place in memory");
WORDS(copies_part, "{function} copies {size?{size:byte} }from {from} into {to}");
WORDS(first_bytes_differ,
      "The first bytes of a number are its low end on x86, and its high end on {machine}.");
WORDS(widths_agree_only_here, "The two have one width here, but not on {machine}.");
WORDS(union_is_read_as, "a union is written as {written} and read as {read}");
WORDS(overlaps_other_end,
      "{narrow} overlaps the low end of {wide} on x86 where it overlaps the high end on {machine}.");
WORDS(format_stores, "the format '{code}' stores {size:byte} into {type}, which has {width}");
WORDS(format_takes, "the format '{code}' takes {size:byte}, and is given {type}");
WORDS(later_arguments_shift, "On {machine} this argument and all after it are misread.");
WORDS(fills_other_end, "x86 puts the value into the low end of the variable, and {machine} does not.");
WORDS(is_passed_with_length,
      "the address of {type} is passed{function? to {function}} with a length {length?of {length}|that "
      "varies}");
WORDS(is_taken_as, "{function} takes the address of {type} for that of {size:byte}");
WORDS(is_used_as_text, "the address of {type} is used as a string");

WORDS(char_is_compared_with, "a plain char is compared with {constant}");
WORDS(char_is_given, "a plain char is given {constant}");
WORDS(char_is_used_as_number, "a plain char that can be negative on x86 is used as a number");
WORDS(bytes_are_widened_as_char,
      "bytes are widened as plain char, so that x86 extends the sign of those from 128 up");
WORDS(char_range_differs, "Plain char holds -128 to 127 on x86, and 0 to 255 on {machine}.");

WORDS(long_is_narrower, "long, size_t, time_t and pointers have 64 bits on x86-64, and 32 on {machine}.");
WORDS(is_cut_to, "{wide} is cut to the 32 bits of {narrow}");
WORDS(input_wraps, "a number from outside can make {type} wrap around at 32 bits");
WORDS(turns_negative, "half of all values of {from} turn negative in {to}");
WORDS(is_compared_as_unsigned, "a {type} that may be -1 is compared as an unsigned number");
WORDS(gives_long, "{function} gives a long, where 64 bits are wanted");
WORDS(is_computed_in, "a 64-bit value is computed in {type}");
WORDS(constant_does_not_fit, "the constant {constant} does not fit in {type}");
WORDS(product_overflows, "{type} times {factor} overflows 32 bits");
WORDS(is_shifted_too_far, "{type} is shifted by {count}, which reaches 32 or more");
WORDS(number_is_kept_in_pointer, "a 64-bit number is kept in a pointer");
WORDS(is_defined_too_late, "{macro} is defined after the first system header, and has no effect");
WORDS(compiler_warns, "on {machine}, {diagnostic}");
WORDS(warns_only_at_32_bits, "clang warns of this ({option}) only where long and pointers have 32 bits.");

}  // namespace ldwhy::port::fact

namespace ldwhy::port::remedy {

WORDS(write_underlying_integer,
      "write the enum's underlying integer, static_cast<{integer}>(value); where it is read, read one "
      "{integer} and cast it back; the bytes on x86 stay the same");
WORDS(serialize_fields, "write and read the fields of {type} one by one, or give it a serializer of its own");
WORDS(use_signed_char, "use signed char or int8_t for values that can be negative");
WORDS(use_fixed_widths,
      "use fixed-width types such as int64_t, and keep what needs a wider one under an #if");
WORDS(write_big_endian_branch,
      "write the big-endian branch: store numbers one by one, and convert each with htole32 or its like");
WORDS(write_branch, "write the branch for {machine}, where {macro} is {value}");
WORDS(use_what_target_has, "use what {machine} has too, or keep this code from it with an #if");
WORDS(guard_like_its_uses,
      "put it under the same #if as the code that uses it, or mark it __attribute__((unused))");
WORDS(let_warning_pass, "compile with -Wno-error={name}");
WORDS(build_without,
      "build for {machine} without -D{macro} and the part that it switches on; a configure step for "
      "{machine} may do so already");

WORDS(configure_for,
      "have the configure step produce it for {machine}, and do not reuse the build machine's");
WORDS(derive_from_compiler,
      "derive it from the compiler: {is_order?(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)|__SIZEOF_LONG__, "
      "__SIZEOF_POINTER__}");

WORDS(guard_code, "put it under #if defined(__x86_64__), with plain C or C++ in the #else");
WORDS(include_simde, "include SIMDe instead, which has these intrinsics for every machine");
WORDS(add_options_only_for_x86,
      "add such flags only for x86: in CMake, test CMAKE_SYSTEM_PROCESSOR or use check_compiler_flag");
WORDS(drop_native_options,
      "leave it out of a cross build: in CMake, add it only if CMAKE_CROSSCOMPILING is false");
WORDS(build_only_for_x86, "build it only for x86, and a version in C elsewhere");
WORDS(correct_assembly, "correct it, or build a version in C for this target");
WORDS(guard_assembly,
      "put it under #if defined(__x86_64__), with plain C or a compiler builtin in the #else");
WORDS(guard_attribute, "put the attribute under #if defined(__x86_64__)");

WORDS(convert_each_field,
      "{is_written?write|read} each field on its own, with a fixed width and byte order (htole32 and le32toh "
      "of <endian.h>)");
WORDS(keep_if_order_is_recorded,
      "if the file records the byte order that it was written in, leave this as it is, and add the comment "
      "ldwhy: ignore");
WORDS(convert_value,
      "pass {is_real?its bits, as a uint{bits}_t,|the value} through {is_written?htole{bits}|le{bits}toh} of "
      "<endian.h> {is_written?before it is stored|after it is read}, which changes nothing on x86");
WORDS(store_double, "store a double, or the number as text");
WORDS(store_fixed_width, "store {is_struct?each field on its own, with }a fixed-width type such as int64_t");
WORDS(use_wire_header,
      "use ldwhy::wire::write and read of <ldwhy/wire.hpp>, whose bytes are the same everywhere");
WORDS(load_with_shifts, "put the value together from its bytes with shifts");
WORDS(store_with_shifts, "store the value byte by byte with shifts");

WORDS(convert_at_width,
      "{bits?use the conversion for {bits} bits|drop the conversion, since one byte has no order}");
WORDS(cast_result, "cast its result to {type}");
WORDS(step_apart, "make the ++ or -- a statement of its own");
WORDS(convert_whole, "use htobe64 or be64toh of <endian.h>");
WORDS(convert_only_at_edge,
      "drop the conversion: convert only where a value is read from bytes or stored in them");
WORDS(define_with_endian_header,
      "define it with {is_little?htole32|htobe32} or its like of <endian.h>, which fit every machine");
WORDS(convert_a_copy, "convert a copy, and keep the variable as it is");
WORDS(convert_first, "convert the stored value first, and then compute with the result");
WORDS(use_conversion_for_swap,
      "use be{bits}toh or htobe{bits} of <endian.h>, which swap only where they must");
WORDS(convert_like_the_rest,
      "convert it here too, with {is_little?le{bits}toh to read it and htole{bits}|be{bits}toh to read it "
      "and htobe{bits}} to store it, or the project's own names for those");
WORDS(use_masks, "keep these bits in a whole byte or word, and take them with masks and shifts");
WORDS(ask_compiler_for_order,
      "ask the compiler, which needs no header: #if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__");

WORDS(use_one_fixed_width, "use a fixed-width type such as int64_t on both sides");
WORDS(shift_or_assign,
      "take the part with a shift, or pass a variable of the right type and assign it afterwards");
WORDS(cast_value, "convert the value with static_cast, and take any other part with a shift");
WORDS(take_bytes_with_shifts, "take each byte with a shift, as in (value >> 8) & 0xff");
WORDS(copy_at_one_width, "copy between types of one width, then widen, narrow or shift the value");
WORDS(give_members_fixed_width, "give both members a fixed width, such as that of uint64_t");
WORDS(keep_one_integer, "keep one integer as wide as the whole, and take or set its parts with shifts");
WORDS(match_format, "give the variable the C type that the format names, or choose the format that fits it");
WORDS(pass_own_variable, "pass a variable of {size:byte} with its own size, and assign between the two");
WORDS(use_char_array, "put the character into an array of char, and use that");
WORDS(cast_to_given_type, "cast it to a pointer to {type}, which is what it is given");

WORDS(keep_in_int, "keep the value in an int, as getchar returns it, or in a signed char");
WORDS(say_which_char, "say which is meant: signed char or unsigned char");
WORDS(choose_char_by_use, "use signed char or int8_t for small numbers, and unsigned char for bytes");
WORDS(take_as_unsigned_char,
      "take them as unsigned char; or as signed char, if results from x86 are stored and must stay");
WORDS(compile_with_signed_char, "compile with -fsigned-char, which hides the fault for these files only");

WORDS(call_wide_twin_of, "call the function for long long instead of {function}");
WORDS(keep_in_64_bits, "keep the value in an int64_t or uint64_t");
WORDS(refuse_what_does_not_fit,
      "keep the value in 64 bits, or first refuse one that is too large, as above SIZE_MAX");
WORDS(test_in_64_bits,
      "compute in uint64_t and refuse what is too large, or compare the number with what is left");
WORDS(test_for_negative, "test for a negative result first");
WORDS(parse_as_long_long, "call its twin for 64 bits, such as strtoll, strtoull, llround or ftello");
WORDS(compute_in_64_bits,
      "compute in 64 bits from the start: cast an operand to uint64_t, and not to long or size_t, or write "
      "1ULL for 1UL");
WORDS(widen_constant, "write the constant with LL or ULL, and keep it in a 64-bit type");
WORDS(cast_before_multiplying, "cast to int64_t before multiplying");
WORDS(shift_in_64_bits, "shift a uint64_t: write 1ULL for 1UL");
WORDS(pass_address, "keep it in a uint64_t, and pass its address");
WORDS(compare_with_rest, "compare the size with what is left, as in size > (uint64_t)(end - at)");
WORDS(define_on_command_line, "define it before any #include, or compile with -D{macro}=64");
WORDS(use_format_macros, "use the macros of <inttypes.h>, such as PRIu64, or %lld with a cast to long long");
WORDS(take_size_with_sizeof, "take the size with sizeof, or use a fixed-width type");

}  // namespace ldwhy::port::remedy
