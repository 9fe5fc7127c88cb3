// The body of every generated program. It opens its arguments (globally after a +), calls every function
// through its PLT, and prints what the loader wrote into each relocated word.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { PT_CALLS = 0x60000001, PT_SLOTS = 0x60000002, CELL = 16 };

typedef void *Trampoline(const char *name, int mode, void *(*open)(const char *, int));

static sigjmp_buf before_call;
static void *judged = RTLD_DEFAULT;

// A weak function that nothing defines is at address 0.
static void return_from_null(int signal) { siglongjmp(before_call, signal); }

static void call(unsigned long address) {
  if (!sigsetjmp(before_call, 1)) ((void (*)(void))address)();
}

static int print_file(struct dl_phdr_info *file, size_t size, void *unused) {
  return dprintf(1, "file %lu %s\n", (unsigned long)file->dlpi_addr, file->dlpi_name) < 0;
}

// `wanted` chooses between the judged file with its dependencies, and all others.
static int call_and_print(struct dl_phdr_info *file, size_t size, void *wanted) {
  for (const ElfW(Phdr) *part = file->dlpi_phdr; part < file->dlpi_phdr + file->dlpi_phnum; ++part) {
    if (part->p_type != PT_CALLS && part->p_type != PT_SLOTS) continue;
    char marker[32];
    sprintf(marker, "module%d", (int)part->p_align);
    if ((dlsym(judged, marker) != NULL) != *(int *)wanted) return 0;
    unsigned long start = file->dlpi_addr + part->p_vaddr;
    for (unsigned long cell = start; cell < start + part->p_memsz; cell += CELL) {
      if (part->p_type == PT_CALLS) {
        call(cell);
      } else {
        dprintf(1, "slot %d %lu %lu\n", (int)part->p_align, (cell - start) / CELL, *(unsigned long *)cell);
      }
    }
  }
  return 0;
}

void drive(char **stack, Trampoline *from_program) {
  for (char **word = stack + 2; *word; ++word) {
    int global = **word == '+';
    judged = from_program(*word + global, RTLD_NOW | (global ? RTLD_GLOBAL : 0), dlopen);
    if (!judged) dprintf(2, "%s\n", dlerror()), _exit(1);
  }
  dl_iterate_phdr(print_file, NULL);
  signal(SIGSEGV, return_from_null);
  dl_iterate_phdr(call_and_print, &(int){1});
  dprintf(1, "called\n");
  dl_iterate_phdr(call_and_print, &(int){0});
  _exit(0);
}
