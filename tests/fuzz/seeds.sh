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

seed_ar() {
  object a.o "$A"; object a_name_too_long_for_the_header.o "$B"; write odd.txt xx
  ar rcs gnu.a *.o odd.txt; ar rcsT thin.a *.o; ar rcS no-index.a odd.txt; rm *.o odd.txt
  printf '!<arch>\n%-48s%-10s`\nlong_name.o\0body' '#1/12' 16 >bsd.a
  printf '!<arch>\n%-48s%-10s`\n\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0\126b\0%-48s%-10s`\nxx' /SYM64/ 18 b.o/ 2 >wide.a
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
