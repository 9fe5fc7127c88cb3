/* A library that embeds hwloc's static archive. */
#include <hwloc.h>

/* Debian's libhwloc.a is not position-independent. With --wrap, these local stand-ins for three variables of
   the C library let it go into a shared library all the same. */
__attribute__((visibility("hidden"))) void *__wrap_stdout, *__wrap_stderr, *__wrap_program_invocation_name;

int discover(void) {
  hwloc_topology_t topology;
  hwloc_topology_init(&topology);
  return hwloc_topology_load(topology);
}
