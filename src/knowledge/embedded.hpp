#pragma once

#include <string_view>

#ifdef _WIN32
#define ENTER_CONSTANTS ".section .rdata,\"dr\""
#define LEAVE_CONSTANTS ".text"
#define IN_THIS_PROGRAM
#else
#define ENTER_CONSTANTS ".pushsection .rodata"
#define LEAVE_CONSTANTS ".popsection"
#define IN_THIS_PROGRAM __attribute__((visibility("hidden")))
#endif

// Defines `name()`, which gives the bytes of a file in knowledge/data. The assembler copies them, since a
// compiler takes many seconds over an array of megabytes. For use outside any namespace.
#define EMBED_DATA(name, file)                                                                             \
  asm(ENTER_CONSTANTS "\nldwhy_" #name "_start:\n.incbin \"" LDWHY_DATA_FOLDER "/" file "\"\nldwhy_" #name \
                      "_end:\n" LEAVE_CONSTANTS);                                                          \
  extern "C" IN_THIS_PROGRAM const char ldwhy_##name##_start[], ldwhy_##name##_end[];                      \
  namespace {                                                                                              \
  std::string_view name() { return {ldwhy_##name##_start, ldwhy_##name##_end}; }                           \
  }
