/* Opens a library as Python opens an extension module. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char** argv) {
  if (argc != 2) {
    fputs("usage: host LIBRARY\n", stderr);
    return 2;
  }
  if (!dlopen(argv[1], RTLD_NOW)) {
    fprintf(stderr, "%s\n", dlerror());
    return 1;
  }
  printf("%s is loaded\n", argv[1]);
  return 0;
}
