"""What the symbols of a log say together, and what this machine adds to them."""

import pytest


def explain(shop, text):
    report = shop.report("explain", input=text)
    return [finding for target in report["targets"] for finding in target["findings"]]


def references(*names):
    return "".join(f"main.c:(.text+0x9): undefined reference to `{name}'\n" for name in names)


def test_the_library_that_answers_all_references_beats_a_smaller_one(shop):
    shop.build(
        """so libcert.so 'int x509_new, x509_free, err_get, ballast[9000] = {1};'
        so libcompat.so 'int x509_free, err_get;'"""
    )
    [finding] = explain(shop, references("x509_new", "x509_free", "err_get"))
    assert (finding["fix"][0], len(finding["symbols"])) == ("put -lcert after the object files", 3)


def test_the_references_of_an_archive_are_one_finding(shop):
    shop.build("""archive libbase.a 'int base_open(void) {} int base_close(void) {}'
        archive libtop.a 'int base_open(void), base_close(void); int top(void) { return base_open() + base_close(); }'
        object main.o 'int top(void); int main(void) { return top(); }'""")
    [finding] = explain(shop, shop.execute("gcc", "main.o", "libbase.a", "libtop.a").stderr)
    assert (finding["fix"][0], len(finding["symbols"])) == ("put libbase.a after libtop.a", 2)


def test_a_link_never_lacks_the_c_library_itself(shop):
    [finding] = explain(shop, references("pthread_create", "dlopen"))
    assert finding["fix"][0] == "put -lpthread -ldl after the object files"


@pytest.mark.parametrize(
    ("symbol", "release"), [("_ZSt28__throw_bad_array_new_lengthv", "GCC 11"), ("__libc_single_threaded", "glibc 2.32")]
)
def test_a_name_of_a_newer_runtime_calls_for_that_release(shop, symbol, release):
    [finding] = explain(shop, f"ImportError: /env/_ext.so: undefined symbol: {symbol}")
    assert finding["cause"] == "runtime-too-old"
    assert any(f"{release} or later" in fix for fix in finding["fix"])


def test_a_version_is_not_taken_for_a_library(shop):
    [finding] = explain(shop, "ImportError: /env/libk.so.3: undefined symbol: kdf_ctrl, version KDF_1_1b")
    assert "KDF_1_1b" not in finding["message"] + "".join(finding["fix"])
