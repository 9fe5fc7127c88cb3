// Opens its arguments with RTLD_NOW (globally after a +), and prints the files that are then loaded.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>

static int print(struct dl_phdr_info *file, size_t size, void *unused) { return puts(file->dlpi_name) < 0; }

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) {
    int global = argv[i][0] == '+';
    if (!dlopen(argv[i] + global, RTLD_NOW | (global ? RTLD_GLOBAL : 0))) return fputs(dlerror(), stderr), 1;
  }
  return dl_iterate_phdr(print, NULL);
}
