"""A program that gains a group when it starts."""

import os

import pytest
from loader.oracle import Oracle

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file to another group")

NEEDS_B = 'so x/libb.so "$B"; app -Lx -lb'


@pytest.mark.parametrize("cc", ["gcc", "musl-gcc"])
@pytest.mark.parametrize(
    ("build", "variables", "verdict"),
    [
        (NEEDS_B, {"LD_LIBRARY_PATH": "x"}, "fails"),
        (NEEDS_B + " $(runpath $HERE/x)", {}, "fails"),
        (NEEDS_B + " $(runpath $PWD/x)", {}, "loads"),
        (
            'so libb.so "$B"; so liba.so "$A" -Wl,-z,now; app -L. -la $(runpath $PWD)',
            {"LD_PRELOAD": "./libb.so"},
            "fails",
        ),
        (
            'so libb.so "$B"; so liba.so "$A" -Wl,-z,now; app -L. -la $(runpath $PWD)',
            {"LD_PRELOAD": "libb.so"},
            "fails",
        ),
        ('so x/libb.so "$B"; so liba.so "$A" -Lx -lb $(runpath $HERE/x); app -L. -la $(runpath $PWD)', {}, "loads"),
        ('shared libb.so "$B" -Wl,-soname,$HERE/libb.so; app libb.so', {}, "fails"),
    ],
)
def test_setgid_program(shop, cc, build, variables, verdict):
    if os.statvfs(shop.folder).f_flag & os.ST_NOSUID:
        pytest.skip("the folder is mounted nosuid")
    oracle = Oracle(shop, cc)
    oracle.build(f"{build}; chgrp 65534 app; chmod g+s app")
    assert oracle.agreed((), variables)[0] == verdict
