"""How `ldwhy port` counts and places its findings, and what it advises."""

import json

import pytest
from port.porting import places, port, raised, write


def test_a_macro_is_one_finding_at_its_definition(shop):
    uses = "".join(f"int f{i}(const unsigned char *p) {{ return WORD(p) + {i}; }}\n" for i in range(3))
    write(shop, "a.c", "#define WORD(p) (*(const unsigned *)(p))\n" + uses)
    [finding] = raised(port(shop, "a.c"))
    assert [place["line"] for place in finding["locations"]] == [1, 2, 3, 4]


def test_a_wrapper_of_memcpy_is_not_the_line_to_change(shop):
    source = "#define COPY(to, from, size) __builtin_memcpy(to, from, size)\n"
    write(shop, "a.c", source + "int f(const char *p) { int word; COPY(&word, p, 4); return word + 1; }\n")
    assert places(port(shop, "a.c")) == [("byte-order", "a.c", 2)]


def test_a_field_is_one_finding_at_its_declaration(shop):
    uses = "".join(f"int f{i}(struct s *s) {{ return s->level == -{i}; }}\n" for i in (1, 2, 3))
    write(shop, "a.c", "struct s { char level; };\n" + uses)
    assert places(port(shop, "a.c", target="aarch64")) == [("char-signedness", "a.c", 1)]


def test_what_is_only_suspected_needs_audit(shop):
    write(shop, "a.c", "unsigned hash(const char *s) { unsigned h = 0; while (*s) h = h * 33 + *s++; return h; }\n")
    assert raised(port(shop, "a.c")) == []
    [finding] = raised(port(shop, "--audit", "a.c"))
    assert "only suspected" in finding["evidence"][-1]


def test_a_file_that_was_parsed_in_part_is_not_said_to_fail(shop):
    write(shop, "a.c", '#include <stdio.h>\nvoid f(int n) { fwrite(&n, 4, 1, stdout); }\n#include "absent.h"\n')
    write(shop, "b.c", "int one = 1;\n")
    done = shop.ldwhy("port", "--target", "s390x", "a.c", "b.c")
    assert done.returncode == 2
    assert done.stdout.endswith("1 file will compile for the target; 1 warning; 1 input could not be examined\n")
    report = json.loads(shop.ldwhy("port", "--target", "s390x", "--format", "json", "a.c", "b.c").stdout)
    assert [target["verdict"] for target in report["targets"]] == ["not-examined", "loads"]


def test_a_library_that_refuses_the_target_is_switched_off(shop):
    write(shop, "fast.h", "#ifndef __x86_64__\n#error x86 only\n#endif\n")
    write(shop, "a.c", '#ifdef USE_FAST\n#include "fast.h"\n#endif\n')
    [finding] = raised(port(shop, "a.c", "--", "-DUSE_FAST"))
    assert "without -DUSE_FAST" in finding["fix"][0]
    assert raised(port(shop, "a.c")) == []


def test_march_native_is_refused_by_a_cross_compiler(shop):
    write(shop, "a.c", "int one = 1;\n")
    assert shop.execute("s390x-linux-gnu-gcc", "-march=native", "-c", "a.c").returncode == 1
    [finding] = raised(port(shop, "a.c", "--", "-march=native"))
    assert (finding["severity"], finding["cause"]) == ("warning", "x86-only")


@pytest.mark.parametrize(
    "flags", ["-Wall", "-Werror", "-Wall -Werror -Wno-unused-variable", "-Wall -Werror -Wno-error=unused-variable"]
)
def test_a_warning_that_is_not_fatal_is_no_error(shop, flags):
    write(shop, "a.c", "int f(void) {\nint n = 1;\n#ifdef __x86_64__\nreturn n;\n#endif\nreturn 0;\n}\n")
    assert shop.execute("s390x-linux-gnu-gcc", *flags.split(), "-c", "a.c").returncode == 0
    assert raised(port(shop, "a.c", "--", *flags.split())) == []


def test_both_ends_of_a_raw_length_are_named(shop):
    write(
        shop,
        "a.c",
        "#include <stdlib.h>\n#include <unistd.h>\nstruct note { char *text; long size; };\n"
        "void put(int peer, struct note *note) { write(peer, &note->size, 8); }\n"
        "void get(int peer, struct note *note) {\n"
        "long size; read(peer, &size, 8); note->text = malloc(size); note->size = size; }\n",
    )
    assert [line for _, _, line in places(port(shop, "a.c"))] == [4, 6]


@pytest.mark.parametrize(
    "source",
    [
        "#include <sys/uio.h>\nvoid *next();\nvoid f(iovec v) { v.iov_base = next(); writev(1, &v, 1); }",
        "struct A;\nstruct B { A &owner; int n; };\nstruct A { B part; };\nA *f(char *p) { return (A *)p; }",
    ],
)
def test_awkward_types_and_calls_are_examined(shop, source):
    write(shop, "a.cc", source + "\n")
    assert raised(port(shop, "a.cc")) == []


def test_a_faulty_helper_is_one_finding_at_its_body(shop):
    write(
        shop,
        "a.c",
        "static unsigned load(const void *p) { unsigned word; __builtin_memcpy(&word, p, 4); return word; }\n"
        "int low(const char *p) { return load(p) & 255; }\nint high(const char *p) { return load(p) >> 8; }\n"
        "int same(const char *a, const char *b) { return load(a) == load(b); }\n",
    )
    [finding] = raised(port(shop, "a.c"))
    assert [place["line"] for place in finding["locations"]] == [1, 2, 3]


def test_the_words_of_one_buffer_are_one_finding(shop):
    loads = "".join(f"sum += *(const unsigned *)(bytes + {4 * i});\n" for i in range(3))
    write(shop, "a.c", f"unsigned f(const unsigned char *bytes) {{ unsigned sum = 0;\n{loads}return sum; }}\n")
    [finding] = raised(port(shop, "a.c"))
    assert [place["line"] for place in finding["locations"]] == [2, 3, 4]


@pytest.mark.parametrize(("functions", "findings"), [(2, 2), (6, 1)])
def test_a_file_full_of_raw_words_is_one_finding(shop, functions, findings):
    body = "(unsigned char *out, unsigned n) { *(unsigned *)out = n; }\n"
    write(shop, "a.c", "".join(f"void put{i}{body}" for i in range(functions)))
    found = raised(port(shop, "a.c"))
    assert len(found) == findings
    assert sum(len(finding["locations"]) for finding in found) == functions


def test_a_name_for_an_order_is_no_fact_of_the_machine(shop):
    write(shop, "order.h", "#define LIB_BYTE_ORDER_LE 1234\n")
    write(shop, "a.c", '#include "order.h"\nint is_little(int order) { return order == LIB_BYTE_ORDER_LE; }\n')
    assert places(port(shop, "a.c")) == []


def test_twins_that_a_header_chooses_between(shop):
    write(shop, "io.h", "#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__\n#define put put_BE\n#endif\n")
    body = "(unsigned char *to, unsigned word) { __builtin_memcpy(to, &word, 4); }\n"
    write(shop, "io.c", f'#include "io.h"\nvoid put_BE{body}void put_always{body}')
    assert places(port(shop, "io.c")) == [("byte-order", "io.c", 3)]


def test_advice_for_a_format_that_may_record_its_order(shop):
    source = """#include <stdio.h>
int is_little_endian(void);
void save(FILE *file, int count) {
  fputs(is_little_endian() ? "LSF" : "MSF", file);
  fwrite(&count, sizeof count, 1, file);
}
"""
    write(shop, "a.c", source)
    assert "fix: if the file records the byte order" in shop.ldwhy("port", "--target", "s390x", "a.c").stdout


@pytest.mark.parametrize(("family", "count"), [("AF_UNIX", 0), ("AF_INET", 1)])
def test_a_local_socket_has_the_order_of_the_machine(shop, family, count):
    body = f"int fd = socket({family}, SOCK_STREAM, 0); send(fd, &size, sizeof size, 0);"
    write(shop, "a.c", f"#include <sys/socket.h>\nvoid tell(int size) {{ {body} }}\n")
    assert len(places(port(shop, "a.c"))) == count
