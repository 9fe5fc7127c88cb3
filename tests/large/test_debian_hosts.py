"""Real plugin hosts in a Debian root: quiet while all is well, and a first fix that cures. It must run as root."""

import json
import os
import subprocess

import pytest

from tests.conftest import LDWHY

HOSTS = """postgresql postgresql-15-cron postgresql-15-postgis-3 php-cli php-mysql php-redis php-xml nginx
libnginx-mod-http-lua libnginx-mod-stream-geoip2 nodejs node-iconv node-sqlite3 ruby ruby-nokogiri r-base-core
r-cran-matrix lua5.4 lua-lpeg default-jdk-headless libjna-jni gstreamer1.0-plugins-base gstreamer1.0-tools"""
LIB = "usr/lib/x86_64-linux-gnu"
# What is done to the root, the cause, and a command of the real host that fails because of it.
BREAKAGES = {
    "nginx": ("mv etc/nginx/modules-enabled/{10,90}-mod-http-ndk.conf", "load-order", "nginx -t"),
    "PHP": ("rm etc/php/8.2/cli/conf.d/20-igbinary.ini", "load-order", "php --ri redis"),
    "Ruby": (
        f"mv {LIB}/libexslt.so.0* usr/local/lib; rm -f etc/ld.so.cache",
        "search-path",
        "ruby -e 'require %q(nokogiri)'",
    ),
    "GStreamer": (
        "chroot . dpkg --force-depends -r libvisual-0.4-0",
        "not-installed",
        "gst-inspect-1.0 /usr/lib/x86_64-linux-gnu/gstreamer-1.0/libgstlibvisual.so",
    ),
    "PostgreSQL": (
        "chroot . dpkg --force-depends -r libprotobuf-c1",
        "not-installed",
        'pg_ctlcluster 15 main start; su postgres -c "psql -c \\"load \'postgis-3\'\\""; r=$?;'
        "pg_ctlcluster 15 main stop; exit $r",
    ),
}

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="debootstrap and chroot need root")


@pytest.fixture(scope="session")
def installed(downloads):
    root = downloads / "plugin-hosts"
    if not (root / "usr/bin/gst-inspect-1.0").exists():
        subprocess.run(["debootstrap", "--variant=minbase", "bookworm", root], check=True)
        (root / "usr/sbin/policy-rc.d").write_text("#!/bin/sh\nexit 101\n")
        (root / "usr/sbin/policy-rc.d").chmod(0o755)
        install = f"DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends {' '.join(HOSTS.split())}"
        assert inside(root, f"apt-get update && {install}").returncode == 0
    return root


@pytest.fixture
def root(installed, shop):
    shop.build(f"mkdir root up work; mount -t overlay -o lowerdir={installed},upperdir=up,workdir=work overlay root")
    yield shop.folder / "root"
    shop.build("umount root")


def inside(root, script):
    start = 'mount -t proc proc "$0/proc"; exec chroot "$0" env HOME=/root sh -c "$1"'
    return subprocess.run(["unshare", "-m", "sh", "-c", start, root, script], capture_output=True, text=True)


def test_a_healthy_root_has_no_error(shop, installed):
    assert shop.ldwhy("--root", installed, installed).returncode == 0


@pytest.mark.parametrize(("damage", "cause", "use"), BREAKAGES.values(), ids=BREAKAGES)
def test_the_first_fix_cures_the_real_host(shop, root, damage, cause, use):
    assert inside(root, use).returncode == 0
    shop.build(f"cp {LDWHY} root/ldwhy; cd root; {damage}")
    assert inside(root, use).returncode != 0
    report = json.loads(inside(root, "/ldwhy check --format json /usr").stdout)
    errors = [f for target in report["targets"] for f in target["findings"] if f["severity"] == "error"]
    assert {finding["cause"] for finding in errors} == {cause}
    assert inside(root, f"yes | {errors[0]['remedies'][0]['command']}").returncode == 0
    assert inside(root, use).returncode == 0
