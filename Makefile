# The everyday entry points. CMake does the building; see CMakePresets.json.
#
#   make         build build/ldwhy and build/ldwhy-port
#   make demo    build it, break a library, and diagnose that
#   make test    run all tests
#   make test-large  run the tests that download real frameworks (needs micromamba and about 20 GB)
#   make windows cross-build build-windows/ldwhy.exe and its wheel
#   make test-windows  build those, and test them under wine
#   make lint    check the layers and the formatting, and run clang-tidy, ruff and mypy
#   make format  reformat all sources
#   make pictures  redraw the manual's pictures of the reports
#
# On Debian and its derivatives each installs the packages that it lacks. Elsewhere it lists them.

BUILD_PACKAGES := g++ cmake ninja-build libcli11-dev libfmt-dev nlohmann-json3-dev libiberty-dev libutf8proc-dev \
  lowdown libarchive-dev libzstd-dev libbz2-dev liblzma-dev zlib1g-dev nettle-dev llvm-19-dev

DEMO_PACKAGES := $(BUILD_PACKAGES) libhwloc-dev libudev-dev
PORT_PACKAGES := libclang-19-dev
CROSS_PACKAGES := qemu-user $(foreach machine,s390x aarch64 i686,g++-$(machine)-linux-gnu) \
  gcc-arm-linux-gnueabihf $(foreach machine,powerpc64 powerpc64le riscv64,gcc-$(machine)-linux-gnu) \
  $(foreach machine,s390x arm64 i386 armhf ppc64 ppc64el riscv64,libc6-dev-$(machine)-cross)
TEST_PACKAGES := $(DEMO_PACKAGES) $(PORT_PACKAGES) $(CROSS_PACKAGES) make libgtest-dev python3-pytest python3-dev \
  python3-venv python3-ipython patchelf pkgconf musl-tools graphviz cmark-gfm chromium clang-19 lld mold meson libdmlc-dev zstd bzip2 \
  squashfs-tools genisoimage man-db zsh fish file dpkg-dev rpm strace wine64 wine g++-mingw-w64-x86-64-posix \
  automake libtool python3-setuptools libcurl4-gnutls-dev libxml2-dev
WINDOWS_PACKAGES := g++-mingw-w64-x86-64-posix libz-mingw-w64-dev lld cmake ninja-build libcli11-dev libfmt-dev \
  nlohmann-json3-dev libc6-dev dpkg-dev python3 python3-wheel
# Debian builds none of these for mingw-w64.
WINDOWS_SOURCES := libarchive libzstd xz-utils bzip2 utf8proc libiberty
LINT_PACKAGES := $(BUILD_PACKAGES) $(PORT_PACKAGES) libgtest-dev libdmlc-dev python3-dev python3-venv clang-format-19 \
  clang-tidy-22

# The distribution's own, which has pytest and the headers from the packages above.
PYTHON := /usr/bin/python3
LINTERS := build/linters/bin
TEST_FOLDERS = $(filter-out tests/large/ tests/windows_program/,$(sort $(dir $(wildcard tests/*/test_*.py))))
CXX_FILES = $(shell find $(wildcard src tests bench examples kit tools) -name '*.[ch]pp' -o -name '*.cc')

.PHONY: all demo test test-large windows test-windows lint format pictures
.NOTPARALLEL:

all:
	@.ci/install-packages $(BUILD_PACKAGES) $(PORT_PACKAGES)
	cmake --preset default -DLDWHY_TESTS=OFF
	cmake --build --preset default

demo:
	@.ci/install-packages $(DEMO_PACKAGES)
	@test -f build/build.ninja || cmake --preset default -DLDWHY_TESTS=OFF
	cmake --build --preset default --target ldwhy
	@examples/underlinked/demo.sh build/ldwhy build/demo

pictures:
	@.ci/install-packages $(DEMO_PACKAGES) python3 chromium fonts-dejavu-core pngquant
	@test -f build/build.ninja || cmake --preset default -DLDWHY_TESTS=OFF
	cmake --build --preset default --target ldwhy
	$(PYTHON) tools/make_pictures.py build/ldwhy docs/pictures

test:
	@.ci/install-packages $(TEST_PACKAGES)
	cmake --preset default -DLDWHY_TESTS=ON
	cmake --build --preset default
	ctest --preset default
	echo $(TEST_FOLDERS) | xargs -n1 -P2 $(PYTHON) -m pytest -q
	$(PYTHON) tests/cases/run.py tests/cases/*.toml
	$(PYTHON) tests/cases/run.py --fix tests/cases/*.toml

test-large: windows
	@.ci/install-packages $(TEST_PACKAGES) debootstrap debian-archive-keyring cargo
	cmake --preset default -DLDWHY_TESTS=ON
	cmake --build --preset default
	$(PYTHON) -m pytest -q tests/large

windows:
	@.ci/install-packages $(WINDOWS_PACKAGES)
	@.ci/fetch-sources build-windows/sources $(WINDOWS_SOURCES)
	cmake --preset windows
	cmake --build --preset windows
	$(PYTHON) tools/make_windows_wheel.py build-windows

test-windows: windows
	@.ci/install-packages wine wine64 python3-pytest zstd
	$(PYTHON) -m pytest -q -rs tests/windows_program

-include tests/hardening.mk

# clang-tidy cannot read GCC's precompiled headers, so groups of sources spare it the parsing. With no optimisation, few
# sources have options of their own, which would keep them alone. Release 22 takes little more than half the time of 19.
lint: $(LINTERS)/ruff
	@.ci/install-packages $(LINT_PACKAGES)
	.ci/check-layers
	cmake --preset default -B build/lint -DLDWHY_TESTS=ON -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON -DLDWHY_GROUPS=ON \
	  -DCMAKE_CXX_FLAGS_RELEASE=-DNDEBUG
	@echo clang-format; clang-format-19 --dry-run --Werror $(CXX_FILES)
	run-clang-tidy-22 -quiet -p build/lint -extra-arg=-fno-caret-diagnostics
	$(LINTERS)/ruff check
	$(LINTERS)/ruff format --check
	$(LINTERS)/mypy

format: $(LINTERS)/ruff
	@.ci/install-packages clang-format-19
	@echo clang-format; clang-format-19 -i $(CXX_FILES)
	$(LINTERS)/ruff format

$(LINTERS)/ruff: .ci/linters.txt
	@.ci/install-packages python3-venv
	$(PYTHON) -m venv build/linters
	$(LINTERS)/pip install --quiet --requirement $<
	@touch $@
