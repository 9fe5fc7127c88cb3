"""Findings that only another file of the build can confirm or refute."""

import pytest
from port.porting import places, port, write

HEADERS = "".join(f"#include <{name}.h>\n" for name in ("endian", "stdint", "stdio", "string"))


def build(shop, shared, user, other):
    write(shop, "shared.h", shared + "\n")
    for name, text in (("user.c", user), ("other.c", other)):
        write(shop, name, f'{HEADERS}#include "shared.h"\n{text}\n')
    return [(cause, file) for cause, file, _ in places(port(shop, "user.c", "other.c"))]


WARNED = [("byte-order", "user.c")]
SWAP = "\n#if __BYTE_ORDER == __BIG_ENDIAN\nfor (size_t i = size; i--;) putchar(((const char *)data)[i]);\n#endif\n"


@pytest.mark.parametrize(
    ("name", "body", "expected"),
    [
        ("keep", "fwrite(data, 1, size, stdout);", WARNED),
        ("keep", "static long last; memcpy(&last, data, size);", []),
        ("write_number", "fwrite(data, 1, size, stdout);", WARNED),
        ("write_number", SWAP, []),
    ],
)
def test_a_function_is_judged_by_its_body(shop, name, body, expected):
    declaration = f"void {name}(const void *data, size_t size)"
    user = f"void save(long id) {{ {name}(&id, sizeof id); }}"
    assert build(shop, declaration + ";", user, f"{declaration} {{ {body} }}") == expected


@pytest.mark.parametrize(("taken_as", "expected"), [("int", WARNED), ("long", [])])
def test_width_behind_a_void_pointer(shop, taken_as, expected):
    user = "long size(void) { long size = 0; fetch(&size); return size; }"
    other = f"void fetch(void *out) {{ *({taken_as} *)out = 7; }}"
    assert build(shop, "void fetch(void *out);", user, other) == expected


@pytest.mark.parametrize(
    ("caller", "expected"),
    [
        ("unsigned char bytes[4]; fread(bytes, 1, 4, stdin); return next(bytes);", WARNED),
        ("uint32_t words[] = {1, 2}; return next((const unsigned char *)words);", []),
    ],
)
def test_callers_say_what_the_bytes_are(shop, caller, expected):
    user = "int next(const unsigned char *at) { return *(const uint32_t *)at + 1; }"
    assert build(shop, "int next(const unsigned char *at);", user, f"int run(void) {{ {caller} }}") == expected


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ("long end(const struct part *part) { return le32toh(part->size) + 4; }", WARNED),
        ("void settle(struct part *part) { part->size = le32toh(part->size); }", []),
        ("long end(const struct part *part) { return part->size + 4; }", []),
    ],
)
def test_field_that_another_file_converts(shop, other, expected):
    user = "int is_large(const struct part *part) { return part->size > 100; }"
    assert build(shop, "struct part { uint32_t size; };", user, other) == expected


@pytest.mark.parametrize(("step", "count"), [("-speed", 1), ("3", 0)])
def test_char_that_another_file_makes_negative(shop, step, count):
    user = "int thrust(const struct move *move) { return move->ahead * 2048; }"
    other = f"void back(struct move *move, int speed) {{ move->ahead = {step}; }}"
    assert build(shop, "struct move { char ahead; };", user, other) == [("char-signedness", "shared.h")] * count


@pytest.mark.parametrize(("other", "expected"), [('#include "order.h"', WARNED), ("", [])])
def test_file_that_lacks_the_header_with_the_order(shop, other, expected):
    write(shop, "order.h", "#if __BYTE_ORDER == __BIG_ENDIAN\n#define WORDS_BIGENDIAN 1\n#endif\n")
    assert build(shop, "", "#ifdef WORDS_BIGENDIAN\nint low = 3;\n#else\nint low = 0;\n#endif", other) == expected


@pytest.mark.parametrize(
    ("other", "expected"),
    [("", WARNED), ("void start(struct cell *cell) { cell->size = 1; }", [])],
)
def test_packed_field_that_another_file_sets(shop, other, expected):
    shared = "struct __attribute__((packed)) cell { uint8_t kind; uint32_t size; };"
    assert build(shop, shared, "long end(const struct cell *cell) { return cell->size + 4; }", other) == expected


@pytest.mark.parametrize(
    ("other", "expected"),
    [("", WARNED), ("long end(const struct part *part) { return le32toh(part->size) + 4; }", [])],
)
def test_copy_into_a_field_that_another_file_converts(shop, other, expected):
    shared = "#include <linux/types.h>\nstruct disk { __le32 size; };\nstruct part { uint32_t size; char *name; };"
    user = "void load(struct part *part, const struct disk *disk) { part->size = disk->size; }"
    assert build(shop, shared, user, other) == expected
