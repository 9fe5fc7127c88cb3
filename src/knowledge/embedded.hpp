#pragma once

#include <string_view>

// Defines `name()`, which gives the bytes of a file in knowledge/data. The assembler copies them, since a
// compiler takes many seconds over an array of megabytes. For use outside any namespace.
#define EMBED_DATA(name, file)                                                                              \
  asm(".pushsection .rodata\nldwhy_" #name "_start:\n.incbin \"" LDWHY_DATA_FOLDER "/" file                 \
      "\"\nldwhy_" #name "_end:\n.popsection");                                                             \
  extern "C" __attribute__((visibility("hidden"))) const char ldwhy_##name##_start[], ldwhy_##name##_end[]; \
  namespace {                                                                                               \
  std::string_view name() { return {ldwhy_##name##_start, ldwhy_##name##_end}; }                            \
  }
