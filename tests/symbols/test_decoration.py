"""One function, spelled otherwise by another compiler or calling convention."""

import pytest


@pytest.mark.parametrize(
    ("wanted", "offered", "cause", "words"),
    [
        ("_ZN3jit5parseEPKc", "?parse@jit@@YAHPEBD@Z", "cxx-abi", "ext.dll was built with mingw and core.dll with"),
        ("?parse@jit@@YAHPEBD@Z", "_ZN3jit5parseEPKc", "cxx-abi", "ext.dll was built with Visual C++"),
        ("_parse@8", "_parse@12", "version-skew", "calling convention"),
        ("_parse@8", "parse", "version-skew", "calling convention"),
        ("?parse@jit@@YAHPEBD@Z", "?parse@jit@@YAXPEBD@Z", "version-skew", "offered: void __cdecl jit::parse"),
    ],
)
def test_the_difference_is_named(shop, wanted, offered, cause, words):
    shop.build(f"""pe core.dll 'exports=["{offered}"]'; pe ext.dll 'imports={{"core.dll": ["{wanted}"]}}'""")
    text = shop.ldwhy("check", "ext.dll").stdout
    assert f"error[{cause}]" in text
    assert words in text
