# The everyday entry points. CMake does the building; see CMakePresets.json.
#
#   make         build build/ldwhy
#   make demo    build it, break a library, and diagnose that
#   make test    run all tests
#   make test-large  run the tests that download real frameworks (needs micromamba and about 20 GB)
#   make lint    check formatting, and run clang-tidy, ruff and mypy
#   make format  reformat all sources
#
# On Debian and its derivatives each installs the packages that it lacks. Elsewhere it lists them.

BUILD_PACKAGES := g++ cmake ninja-build libcli11-dev libfmt-dev nlohmann-json3-dev libiberty-dev libutf8proc-dev \
  lowdown libarchive-dev libzstd-dev libbz2-dev liblzma-dev zlib1g-dev nettle-dev
DEMO_PACKAGES := $(BUILD_PACKAGES) libhwloc-dev libudev-dev
TEST_PACKAGES := $(DEMO_PACKAGES) libgtest-dev python3-pytest python3-dev python3-venv \
  patchelf pkgconf musl-tools qemu-user zlib1g-dev graphviz cmark-gfm chromium \
  libclang-19-dev clang-19 lld mold meson libdmlc-dev zstd bzip2 man-db zsh fish file dpkg-dev strace g++-s390x-linux-gnu g++-aarch64-linux-gnu g++-i686-linux-gnu \
  gcc-s390x-linux-gnu libc6-dev-s390x-cross gcc-aarch64-linux-gnu libc6-dev-arm64-cross \
  gcc-i686-linux-gnu libc6-dev-i386-cross gcc-arm-linux-gnueabihf libc6-dev-armhf-cross \
  gcc-powerpc64-linux-gnu libc6-dev-ppc64-cross gcc-powerpc64le-linux-gnu libc6-dev-ppc64el-cross \
  gcc-riscv64-linux-gnu libc6-dev-riscv64-cross
LINT_PACKAGES := $(BUILD_PACKAGES) libgtest-dev libclang-19-dev libdmlc-dev python3-dev clang-format-19 clang-tidy-19 python3-venv

# The distribution's own, which has pytest and the headers from the packages above.
PYTHON := /usr/bin/python3
LINTERS := build/linters/bin
CXX_FILES = $(shell find $(wildcard src tests bench examples kit) -name '*.[ch]pp' -o -name '*.cc')

.PHONY: all demo demo-packages test test-large lint format
.NOTPARALLEL:

all:
	@.ci/install-packages $(BUILD_PACKAGES)
	@test -f build/build.ninja || cmake --preset default -DLDWHY_TESTS=OFF
	cmake --build --preset default --target ldwhy

demo: demo-packages all
	@examples/underlinked/demo.sh build/ldwhy build/demo

demo-packages:
	@.ci/install-packages $(DEMO_PACKAGES)

test:
	@.ci/install-packages $(TEST_PACKAGES)
	cmake --preset default -DLDWHY_TESTS=ON
	cmake --build --preset default
	ctest --preset default
	$(PYTHON) -m pytest -q --ignore tests/large
	$(PYTHON) tests/cases/run.py tests/cases/*.toml

test-large:
	@.ci/install-packages $(TEST_PACKAGES)
	cmake --preset default -DLDWHY_TESTS=ON
	cmake --build --preset default
	$(PYTHON) -m pytest -q tests/large

-include tests/hardening.mk

lint: $(LINTERS)/ruff
	@.ci/install-packages $(LINT_PACKAGES)
	cmake --preset default -DLDWHY_TESTS=ON
	@echo clang-format; clang-format-19 --dry-run --Werror $(CXX_FILES)
	run-clang-tidy-19 -quiet -p build -extra-arg=-fno-caret-diagnostics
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
