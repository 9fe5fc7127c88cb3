# One function for each fuzzer, which fills an empty folder with valid inputs. It follows cases/prelude.sh.

# Without the C library and page padding, a library is under 3 kB, so most mutations hit something that is read.
SMALL='-nostdlib -Os -fno-asynchronous-unwind-tables -Wl,-z,noseparate-code,-z,norelro,-z,max-page-size=4096'
VARIED='extern int data, absent __attribute__((weak)); __thread int slow;
  extern __thread int quick __attribute__((tls_model("initial-exec")));
  int b(void); int own(void) { return b(); } void *words[] = {&data, &absent, own};
  int a(void) { return own() + slow + quick; }'

seed_elf() {
  local compiler
  for compiler in gcc {i686,aarch64,s390x,powerpc64,riscv64}-linux-gnu-gcc arm-linux-gnueabihf-gcc; do
    command -v $compiler >/dev/null || continue
    CC=$compiler
    so $CC-sysv "$B int data;" $SMALL $(versions 'V1 { b; }; V2 { data; } V1;') -Wl,--hash-style=sysv
    so $CC-gnu "$VARIED" $SMALL $CC-sysv $(runpath $HERE) -Wl,--hash-style=gnu
    object $CC-object "$VARIED"
  done
  CC=gcc
  so notes "$VARIED" $SMALL -mtls-dialect=gnu2 -Wl,-z,pack-relative-relocs,-z,x86-64-v2,--filter=libf.so
  exe program 'extern int data; int _start(void) { return data; }' $SMALL -no-pie -fno-pic gcc-sysv
  objcopy --only-keep-debug program debug
}

MANIFEST='<assembly><!-- <file name="no"/> --><file name="own.dll"/><dependency optional="no"><a:dependentAssembly>'
MANIFEST+='<assemblyIdentity name="Microsoft.VC90.CRT" version="9.0"/></a:dependentAssembly></dependency></assembly>'

seed_pe() {
  local machine
  for machine in x86-64 i386 aarch64; do
    pe $machine "machine='$machine'" 'imports={"a.dll": ["f", 2]}' 'delayed={"b.dll": [3, "g"]}' \
      'exports=["f", "", "g=b.#1"]' 'version=(14, 26, 1, 0)' "manifest='$MANIFEST'"
  done
  pe bound program=True bound=True managed=True 'imports={"a.dll": ["f"]}'
  write manifest "$MANIFEST"
  "$PYTHON" -c 'import struct, sys
sys.stdout.buffer.write(struct.pack("<18I", 6, 0, 0, 1, 28, 0, 0, 0, 72, 10, 6, 52, 1, 0, 0, 0, 72, 2) + b"a\0p\0i\0-\0001\0")' >api-sets
}

seed_ar() {
  object a.o "$A"; object a_name_too_long_for_the_header.o "$B"; write odd.txt xx
  ar rcs gnu.a *.o odd.txt; ar rcsT thin.a *.o; ar rcS no-index.a odd.txt; rm *.o odd.txt
  printf '!<arch>\n%-48s%-10s`\nlong_name.o\0body' '#1/12' 16 >bsd.a
  printf '!<arch>\n%-48s%-10s`\n\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0\126b\0%-48s%-10s`\nxx' /SYM64/ 18 b.o/ 2 >wide.a
}

seed_gpu_code() {
  local write=$0/../gpu/fatbin.py
  "$PYTHON" "$write" 'sm_80 sm_90a compute_90' 'empty sm_52' >plain
  "$PYTHON" "$write" --zstd --cuda 13.0 'sm_100f compute_120' >zstd
  # The payload of the one cubin, as an LZ4 block of literals.
  "$PYTHON" "$write" sm_80 >lz4
  printf '\x58' | dd of=lz4 bs=1 seek=32 conv=notrunc status=none
  printf '\x20' | dd of=lz4 bs=1 seek=57 conv=notrunc status=none
  printf '\x56\0\0\0\0\0\0\0\xf0\x47' | dd of=lz4 bs=1 seek=72 conv=notrunc status=none
  "$PYTHON" "$write" 'gfx90a:xnack+ gfx1100' >bundle
  "$PYTHON" "$write" --zstd gfx942 >compressed-bundle
}

seed_ld_cache() {
  local name form
  for name in libb.so.1 libb.so.10 glibc-hwcaps/x86-64-v3/libb.so.1 tls/libq.so.2; do so root/x/$name "$B"; done
  write root/etc/ld.so.conf /x
  for form in new compat old; do
    /sbin/ldconfig -r root -C /$form -c $form; mv root/$form .
    rm -rf root/x/glibc-hwcaps  # ldconfig 2.36 crashes on these in the old format.
  done
  rm -r root
}

seed_pc_file() {
  write variables 'prefix=${pcfiledir}/../..
libdir=${prefix}/lib # a comment
Name: flow
Requires: hwloc >= 2.0, zlib
Requires.private: libudev
Libs: -L${libdir} "-L/with space" -lflow \
  -Wl,-rpath,$${ORIGIN}
Libs.private: -lm \#'
  printf '\xef\xbb\xbf' | cat - variables | sed 's/$/\r/' >from-windows
}

# reader NAME TEXT: an input for a fuzzer that has several readers.
reader() { printf '%s\n%s' "$1" "$2" >"$(mktemp "$1-XXXX")"; }

seed_package_records() {
  local lines
  reader records 'flow/core.so,sha256=47DEQpj8HBSa-_TImW-5JCeuQeRkm5NMpJWZG3hSuFU,1024
"flow.libs/lib""a,b"".so.1",,
../../bin/flow,sha256=x,7'
  reader records 'Name: flow
Requires-Dist: torch (>=2.1)
Requires-Dist: Nvidia_Cudnn.cu12[all]==9; extra == "gpu"

Requires-Dist: only prose'
  reader records '{"depends": ["libgcc >=13", "__glibc >=2.17"], "files": ["lib/libflow.so.1", "site-packages/flow/core.so"],
  "channel": "https://a/conda-forge/noarch", "url": "file:///src", "dir_info": {"editable": true}}'
  reader records "Requires-Dist: a; python_version ~= '3.11' and (sys_platform != 'win32' or 'x86' in platform_machine)"
  reader records $'a>=1\n[gpu:python_version<"3.12"]\nb @ https://a/b.whl\n# cmd: /bin/micromamba install'
  reader versions $'1!2.5.1rc1.post3.dev4+cpu\n>=1.2,<2.0a0,!=1.5.*,~=1.4,<=3|==2.3.*'
  reader versions $'v2.6.0\n==2.6.0'
  reader tags flow-1.0-1-cp39.pp310-abi3.cp313t-manylinux_2_28_x86_64.win_amd64.whl
  reader tags $'_c.cpython-313t-x86_64-linux-gnu.so\nTag: cp311-cp311-win_amd64'
  lines=$'../../src\nC:\\src\nimport hook; site.addsitedir("/src"); sys.path.insert(0, "/py"); sys.path.append("/")
import os; os.add_dll_directory(os.path.join(sitedir, "..")) # a\nhook:start\nimport site\nTag: cp311-cp311-win_amd64'
  reader site "$lines"; reader windows "$lines"
  reader hook "MAPPING = {'flow': '/src/flow/__init__.py', 'a': 'C:\\\\src'}"
  reader hook "install({'flow': '/a/__init__.py', 'flow._c': '/src/flow/_c.abi3.so'}, {}); F.map_module('b', 'b.py')"
  reader hook "MesonpyMetaFinder('flow', {'flow'}, '/build')"'
{"targets": {"/src/flow/_c.abi3.so": {"destination": "{py_platlib}/flow/_c.abi3.so"}}}'
  reader windows $'home = C:\\py\nversion_info = 3.11.2\nexecutable = C:\\py\\python3.13t.exe\ninclude-system-site-packages = true'
  reader shims $'#!/bin/sh\n# export PYENV_ROOT="/manager" exec pyenv\n3.11\nsystem'
  reader shims $'#!/bin/sh\n# asdf-plugin: python\npython prefix:3.11 path:/src\nlegacy_version_file = yes'
  reader shims $'#!/bin/sh\nset -e\nexec "/py/python.exe" "$@"'
  reader shims $'[tools]\npython = { version = "3.11t" }\n[settings]\nidiomatic_version_file_enable_tools = ["python"]'
}

seed_python_source() {
  local file
  write source 'import os, ctypes as c; from ..a.b import (x as y,
  z)  # comment
def later(): """import no"""
sys.setdlopenflags(os.RTLD_GLOBAL); c.CDLL(f"{here}/libflow.so.1\n", \
  c.RTLD_GLOBAL)'
  write conditions 'import ctypes, os, platform, sys
from sys import platform as p
lib = os.path.join(os.path.dirname(__file__), "libs", "libdep.so")
def _load_lib(name):
    global lib
    if not os.path.exists(lib) or p.startswith(("win", "cyg")): return
    return ctypes.CDLL(Path(__file__).parent / ("lib%s.so" % name), mode=ctypes.RTLD_GLOBAL if p[:5] == "linux" else 0)
def path():
    kept = "libdep.so"
    return str(kept)
if sys.version_info[:2] >= (3, 8) and "A" not in os.environ: _load_lib("dep")
elif platform.machine().lower() in ["arm64"] or os.getenv("B", "") is not None: pass
else: IS_MAC and ctypes.CDLL(lib)
match sys.platform:
    case "linux" | "aix": ctypes.cdll.LoadLibrary(path())
try:
    import absent
except ImportError:
    from . import _m'
  write values 'import ctypes, importlib, os, site, sysconfig
from os.path import *
a, [b, *c] = dirname(__file__), ("libs", 1)
d = {"k": "{}/{n}".format(a, n=b), -1: ";".join(a.rsplit("\\", 1)[1:]).strip().replace("a", "b")}
d["l"] = list(map(str, filter(None, reversed(site.getsitepackages() + [sysconfig.get_path("purelib")]))))
l = [*d.copy()]; l.append(0x100 | 8); l += [len(l), any(x.endswith("k") for x in l)]; l.pop()
while len(l) < 9 and isinstance(a, (str, list)): l.insert(0, splitext(a)[0])
for name in os.listdir(d.get("k")):
    try: ctypes.CDLL(join(d["k"], name), winmode=l[-1]); break
    except OSError: continue
    finally: pass
else:
    raise ImportError
with contextlib.suppress(OSError): np.ctypeslib.load_library("dep", getattr(sys, "_MEIPASS", d["k"]))
importlib.import_module("._m", __package__); importlib.util.find_spec("flow._m").origin
importlib.machinery.FileFinder(a).find_spec("_m"); next(importlib.resources.files("flow").rglob("*.dll")).stem'
  PYTHONPATH=$0/.. "$PYTHON" -B -c 'import pathlib, textwrap
from windows_python.shapes import IMPORT, SHAPES, START
for name, shape in SHAPES.items(): pathlib.Path(name).write_text(START + textwrap.dedent(shape) + IMPORT)'
  for file in *; do reader linux "$(<"$file")"; reader windows "$(<"$file")"; rm "$file"; done
}

seed_small_readers() {
  local file
  reader symbols $'?parse@Parser@jit@@UEAAHAEBV?$basic_string@DU?$char_traits@D@std@@V?$allocator@D@2@@std@@@Z\n?parse@Parser@jit@@UEAAHH@Z'
  reader symbols $'?table@jit@@3P6AHH@ZEA\n_ZN3jit5tableE'
  reader symbols $'??_7Parser@jit@@6B@\n??0Parser@jit@@QEAA@XZ'
  reader symbols $'_open@8\nopen@@8'
  reader symbols $'_ZN3c105Error4whatERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE\n_ZN3c105Error4whatERKSs'
  reader patterns $'*/../[!b-d]\\?*\nc/../a/bc'
  reader patterns $'C:\\a b\\%a%\\\n"$a" & ‘b’'
  reader modules $'load_module modules/a.so; include conf.d/*; # a\nload_module\n  "b.so";'
  reader modules $'extension_dir = "/web"\nextension=pdo ; a\nzend_extension=/a/${B}.so\n[PATH=/a]'
  reader modules $'ServerRoot "/web"\n<IfModule a>\nLoadModule a_module mod_a.so\n</IfModule>\n# a \\\nb\nIncludeOptional conf.d'
  reader link $'ccache g++ -shared -o a.so a.o -Wl,-z,defs,@more.rsp -Xlinker a,b --for-linker=-s -L lib\n--soname=a "-l b"'
  reader link $'sh libtool --mode link cc -o liba.la a.lo\nlibrary_names=\'liba.so.1 liba.so\''
  reader link $'nvcc --shared -Xlinker=-z,defs -optf more.rsp -L a,b --output-file a.so\n-Xcompiler "-fPIC -O2" a.o'
  reader link $'env A=b ld.gold -Bshareable --output=a.so @more.rsp\na.o'
  reader text $'ID="rocky"\nID_LIKE="rhel fedora"\nVERSION_ID="9.4"\nVERSION_CODENAME=a'
  reader text $'IMPORTED_LOCATION "lib/liba.a"\nINTERFACE_LINK_LIBRARIES "\\$<LINK_ONLY:-lm>;/lib/libudev.so"'
  for file in '%-*.*lu %% %m %s' 'NVIDIA H100 80GB HBM3' sm_86 8.6 535.104.05; do reader text "$file"; done
  { echo text; printf '%s\0%s\0%s\0\0' python a '' begin a '' open a 258 failed a E frame a '' because a '' end '' '' \
      unused a b whole '' ''; } >journal
  reader private 'gcc (a@b.example) /home/will/a C:\Users\Will B\a /run/media/will/b git@a.example:b/c 10.0.0.1'
  reader private 'https://user:word@conda.anaconda.org/t/word/conda-forge/noarch?a'
  reader baseline '{"targets": [{"path": "a/site-packages/../b", "against": "c", "findings": [{"severity": "error",
    "cause": "a", "object": "b", "missing": "", "message": "a b", "symbols": [{"name": "f"}]}]}]}'
  reader head 'version https://git-lfs GROUP ('
  mkdir -p "$SCRATCH/jar"
  (
    cd "$SCRATCH"
    so jar/linux/liba.so 'int a;' $TINY; pe a.dll
    printf '\xca\xfe\xba\xbe\0\0\0\1\0\0\0\0\0\0\0\0\0\0\0\x14\xcf\xfa\xed\xfe\0\0\0\0\0\0\0\0\2\0\0\0' >jar/a.dylib
    "$PYTHON" -m zipfile -c inner.jar jar/linux; "$PYTHON" -m zipfile -c outer.jar jar/a.dylib inner.jar
  )
  for file in a.dll jar/a.dylib jar/linux/liba.so; do echo head | cat - "$SCRATCH/$file" >"head-${file##*/}"; done
  for file in inner.jar outer.jar; do echo jar | cat - "$SCRATCH/$file" >$file; done
}

# system NAME SCRIPT: the files that SCRIPT builds beside a stand-in loader and C library, in check.cc's format.
system() {
  local file
  mkdir tree
  (
    cd tree
    so lib64/ld-linux-x86-64.so.2 'const char text[] = "GLIBC_PRIVATE\0/lib/\0/usr/lib/\0glibc-hwcaps\0"
      "version->filename == NULL\0glibc.rtld.execstack\0ld.so release version 2.36";' $TINY
    so lib/libc.so.6 'int errno_location;' $TINY $(versions 'GLIBC_2.2.5 { *; };')
    eval "$2"
    find . -type l -printf '\n==> /%P -> %l\n'
    for file in $(find . -type f -printf '%P\n'); do printf '\n==> /%s\n' "$file"; cat "$file"; done
  ) >"$1"
  rm -r tree
}
TINY="$SMALL -s -Wl,--build-id=none"
START='int b(void); int _start(void) { return b(); }'

seed_check() {
  local padding
  for padding in '' . .. ... ....; do printf '%s\n==> /case/a -> /absent' "$padding" >"dangling$padding"; done
  system healthy 'so opt/libb.so.1 "$B int data; __thread int quick;" $TINY; ln -s ../opt/libb.so.1 lib
    so case/liba.so "$VARIED" $TINY opt/libb.so.1; exe case/app "$START" $TINY opt/libb.so.1'
  system underlinked 'archive usr/lib/liba.a "$A"; so usr/lib/libb.so "$B" $TINY
    write usr/lib/pkgconfig/a.pc "$(printf "Libs: -L/usr/lib -la\nRequires.private: b, a")"
    write usr/lib/pkgconfig/b.pc "$(printf "Libs: -lb\nRequires: a")"
    so case/plugin.so "int a(void); int p(void) { return a(); }" $TINY usr/lib/liba.a'
  system wrong-copy 'so usr/lib/libb.so "$B" $TINY $(versions "V2 { b; };")
    so case/old/libb.so "$B" $TINY $(versions "V1 { b; };")
    exe case/app "$START" $TINY usr/lib/libb.so $(rpath $HERE/old)'
  system misplaced 'so opt/libb.so.2 "$B" $TINY; so case/liba.so "$A" $TINY opt/libb.so.2 $(runpath ORIGIN/../opt)
    so lib/libb.so.1 "$B" $TINY; write etc/ld.so.conf "include /etc/ld.so.conf"; write etc/ld.so.preload libb.so.1'
  system near-miss 'soxx lib/libb.so "namespace n { struct S { virtual int f(int); }; int S::f(int) { return 0; } }" $TINY
    soxx case/liba.so "namespace n { struct S { int f(long); }; } int a(n::S s) { return s.f(1); }" $TINY lib/libb.so'
  system gates 'so case/liba.so "$VARIED __thread char big[9000];" $TINY -ftls-model=initial-exec \
      -Wl,-z,execstack,-z,x86-64-v4,--filter=libc.so.6; exe host "int _start;" $TINY lib/libc.so.6'
  system musl 'so lib/ld-musl-x86_64.so.1 "const char text[] = \"musl libc\\0001.2.3\";" $TINY
    write etc/ld-musl-x86_64.path /opt; so opt/libb.so "$B" $TINY lib/libc.so.6
    exe case/app "$START" $TINY opt/libb.so -Wl,-I/lib/ld-musl-x86_64.so.1'
  system python 'exe env/bin/python3.11 "int _start;" $TINY lib/libc.so.6; write env/pyvenv.cfg "version = 3.11.2"
    site=env/lib/python3.11/site-packages; module=flow/core.cpython-311-x86_64-linux-gnu.so
    so $site/$module "int PyLong_New(void); int PyInit_core(void) { return PyLong_New(); }" $TINY
    write $site/flow-1.0.dist-info/RECORD $module,,9; write $site/flow-1.0.dist-info/METADATA "Requires-Dist: torch"
    write $site/flow/__init__.py "import ctypes, torch; from . import core"
    write $site/torch/__init__.py "ctypes.CDLL(\"libb.so\", ctypes.RTLD_GLOBAL)"; so $site/torch/lib/libb.so "$B" $TINY
    so $site/flow/liba.so "$A" $TINY $site/torch/lib/libb.so; ln -s /$site/flow case'
  system windows 'pe case/ext.pyd "imports={\"B.dll\": [\"f\", 2], \"msvcp140.dll\": [\"_Mtx_lock\"]}" "linker=(14, 44)" \
      "delayed={\"c.dll\": [1]}"; pe case/b.dll "exports=[\"f=c.g\"]"; pe case/bin/b.dll "exports=[\"f\", \"\"]"
    pe case/bin/c.dll "exports=[\"g\"]"; pe case/app.exe program=True "imports={\"msvcr90.dll\": [1]}" "manifest=\"\"\"$MANIFEST\"\"\""
    pe Windows/System32/msvcp140.dll "exports=[\"_Mtx_lock\"]" "version=(14, 26, 0, 0)"'
  system plugins 'exe usr/bin/shell "$B int _start;" $TINY -rdynamic lib/libc.so.6; so usr/lib/shell/a.so "$A" $TINY
    so usr/lib/shell/c.so "int a(void); int c(void) { return a(); }" $TINY; ln -s usr/lib/shell case'
}

seed_pasted_log() {
  write loader "./app: error while loading shared libraries: libb.so.1: cannot open shared object file: No such file or directory
./app: /lib/libc.so.6: version \`GLIBC_2.38' not found (required by /opt/liba.so)
./app: symbol lookup error: ./liba.so: undefined symbol: _ZN1n1S1fEl, version V2
Error relocating /opt/liba.so: b: symbol not found"
  write python 'Traceback (most recent call last):
  File "/env/lib/python3.11/site-packages/flow/__init__.py", line 3, in <module>
ImportError: /env/lib/libgomp.so.1: cannot allocate memory in static TLS block'
  write linker "/usr/bin/ld: a.o: in function \`main':
a.c:(.text+0x5): undefined reference to \`n::S::f(long)'
ld.lld: error: undefined symbol: b
>>> referenced by a.c"
  local line count=0 frame='  File "/usr/lib/python3.11/site-packages/flow/__init__.py", line 1, in <module>'
  while read -r line; do
    line=${line//'FRAME '/$frame$'\n'}
    write "message-$((++count))" "${line//' ¶ '/$'\n'}"
  done <<'END'
/app: error while loading shared libraries: libb.so.1: cannot open shared object file: No such file or directory
FRAME ModuleNotFoundError: No module named 'flow._m'
FRAME ImportError: cannot import name 'builder' from 'google.protobuf.internal'
FRAME RuntimeError: operator flow::nms does not exist
FRAME ImportError: /opt/liba.so: undefined symbol: _ZN1n ¶ 1S1fEl
File "C:\env\Lib\site-packages\flow\__init__.py", line 1, in <module> ¶ ImportError: DLL load failed while importing _m: The specified module could not be found.
OSError: [WinError 126] Error loading "C:\\Program Files\\torch\\lib\\fbgemm.dll" or one of its dependencies.
The procedure entry point ?f@S@n@@QEAAHH@Z could not be located in the dynamic link library C:\a b\c.dll
a.exe - System Error ¶ The code execution cannot proceed because MSVCP140.dll was not found. exit code 0xc0000135
Could not find module 'D:\a\b.dll' (or one of its dependencies). OSError: [WinError 193] %1 is not a valid Win32 application
ImportError: Module use of python39.dll conflicts with this version of Python. LoadLibrary failed with error 1114
| NVIDIA-SMI 535.104 Driver Version: 535.104.05 | ¶ |   0  NVIDIA A100   Off | 00000000:00:04.0 Off | ¶ FRAME RuntimeError: CUDA error: no kernel image is available
GPU 0: RTX 5090 with CUDA capability sm_120 is not compatible ¶ The current PyTorch install supports CUDA capabilities sm_50 sm_90.
FRAME The NVIDIA driver on your system is too old (found version 11040). cudaErrorUnsupportedPtxVersion
driver 575 ¶ CUDA driver is a stub library ¶ Driver/library version mismatch ¶ Found no NVIDIA driver on your system
nginx: [emerg] dlopen() "/opt/a.so" failed (/opt/a.so: undefined symbol: ndk_set) ¶ module "/opt/a.so" version 1022001 instead of 1024000
PHP Warning: a: Unable to initialize module ¶ Module compiled with module API=20220829 ¶ PHP compiled with module API=20230831
PHP Startup: Unable to load dynamic library 'a' (tried: /opt/a (/opt/a: cannot open shared object file), /opt/a.so (libb.so.1: cannot open shared object file))
ERROR: incompatible library "/opt/a.so": version mismatch ¶ DETAIL: Server is version 15, library is version 14.
The module '/a.node' was compiled against a different Node.js version using NODE_MODULE_VERSION 108. This version of Node.js requires NODE_MODULE_VERSION 115.
java.lang.UnsatisfiedLinkError: no a in java.library.path: /lib ¶ java.lang.UnsatisfiedLinkError: 'int a.B.f(int)'
Could not load the Qt platform plugin "xcb" in "/opt" even though it was found. ¶ Cannot mount AppImage
[1] Failed to load dynlib/dll '/tmp/_MEI1/liba.so' ¶ /tmp/.mount_a/a: /lib/libc.so.6: version `GLIBC_2.38' not found
END
  iconv -t UTF-16 <<<'ImportError: DLL load failed: 找不到指定的模块 😀' >utf-16
}

seed_linker_script() {
  write group '/* GNU ld script */ OUTPUT_FORMAT(elf64-x86-64) SEARCH_DIR("=/usr/lib");
GROUP ( /lib/libc.so.6 -lm AS_NEEDED ( "ld linux.so.2" ) ) INPUT(a.o, b.o) EXTERN(f) INCLUDE more.ld'
  write sections 'ENTRY(_start) PROVIDE(end = .); SECTIONS { .text : { start = .; KEEP(*(.text*)) } } VERSION { V1 { a; }; }'
  write versions 'V1 { global: a*; extern "C++" { "a::b()"; a::*; }; local: *; }; # comment
V2 { b?[0-9]; } V1;'
}

seed_link_line() {
  write command 'cd build && g++ -shared -o "lib a.so" a.o -Wl,--start-group,-la -l:libb.a -Wl,--end-group @more.rsp; :'
  write linker '-m elf_x86_64 --sysroot=/s -L =/lib --as-needed --push-state -Bstatic --whole-archive -lz --pop-state \
-z defs -rpath $ORIGIN -soname=a.so -u f --wrap g --defsym h=1 --exclude-libs ALL --version-script v.map -T a.ld'
  gcc -### -shared a.o -lm 2>driver || true
  ld --version >version
}

seed_squashfs() {
  write "$SCRATCH/top/usr/a" words; ln "$SCRATCH"/top/{usr/a,b}; ln -s usr/a "$SCRATCH/top/link"
  { head -c 9000 /dev/zero; seq 1200; } >"$SCRATCH/top/sparse"
  for method in gzip xz lz4 zstd 'gzip -noI -noD -noF'; do
    mksquashfs "$SCRATCH/top" "${method// /}" -quiet -no-progress -nopad -b 4096 -comp $method
  done
}

seed_pyinstaller() {
  so "$SCRATCH/frozen/liba.so" 'int a;' $SMALL; cp "$SCRATCH"/frozen/lib{a,b}.so
  ln -s liba.so "$SCRATCH/frozen/link"
  "$PYTHON" "$0/../packages/frozen.py" "$SCRATCH/frozen" >archive
}

seed_launcher() {
  write script '#!/bin/sh
HERE="$(dirname "$(readlink -f "${0}")")"; f() { export LD_LIBRARY_PATH=$1/lib${X:+:$X}; }
for h in "$HERE"/hooks/*; do [ -f "$h" ] && . "$h"; done; case $1 in a|b) f "${HERE%/*}";; esac
if [ -z "$Y" ]; then cat <<END >&2
text
END
else cd `pwd`; fi
exec env A=b "$HERE"/lib/ld-linux.so.2 --library-path "$HERE" bin "$@"'
  write settings 'APPDIR=$ORIGIN
APPDIR_LIBRARY_PATH=$APPDIR/lib
APPDIR_LIBC_VERSION=2.31
Exec=a'
}

seed_system_packages() {
  write "$SCRATCH/a.spec" "$(printf '%s\n' 'Name: a' 'Epoch: 1' 'Version: 1~b^c' 'Release: 1' 'Summary: a' 'License: MIT' \
    'Requires: libz.so.1()(64bit), b >= 2-1, (c or (d and e))' 'Suggests: f' '%description' '%files' '%dir /a')"
  mkdir -p "$SCRATCH/files/a"
  rpmbuild --quiet -D "_topdir $SCRATCH" -D '__spec_install_pre true' --buildroot "$SCRATCH/files" -bb "$SCRATCH/a.spec"
  cp "$SCRATCH"/RPMS/*/*.rpm a.rpm
  "$PYTHON" "$0/../packages/rpm_databases.py" a.rpm
  write status $'Package: a\nStatus: install ok installed\nVersion: 1:2~a-3\nDepends: b (>= 1.2-1) | c:any,\n d\n\nPackage: b'
  write installed $'P:a\nV:1.2_rc1-r0\nD:so:libz.so.1 b~1.2 !c\nF:usr/lib\nR:liba.so.1\n\nP:b'
  write pkginfo $'pkgname = a\npkgver = 1:2a-1\ndepend = libz.so=1-64\noptdepend = b: a reason'
  write desc $'%NAME%\na\n\n%DEPENDS%\nb>=1\n\n%FILES%\nusr/\nusr/a'
  write script 'lib=/usr/lib; update-alternatives --install "${lib}/libblas.so.3" blas $lib/blas/libblas.so.3 -10 \
    --slave /a a /b'
}
