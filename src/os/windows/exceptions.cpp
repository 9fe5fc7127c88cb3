#include <algorithm>
#include <array>

#include "os/timed_child.hpp"
#include "support/format.hpp"

namespace ldwhy {
namespace {

constexpr uint32_t kCodeOfIllegalInstruction = 0xC000001D;

struct NamedException {
  uint32_t code;
  const char* meaning;
};

// Source: ntstatus.h, and for the last three delayimp.h and the runtime of Visual C++.
constexpr auto kExceptions = std::to_array<NamedException>({
    {0x80000003, "a breakpoint"},
    {0x80000100, "a call of a function that wine did not find"},
    {0xC0000005, "an access violation"},
    {kCodeOfIllegalInstruction, "an illegal instruction"},
    {0xC000007B, "a DLL is damaged or for another machine"},
    {0xC0000094, "a division by zero"},
    {0xC00000FD, "a stack overflow"},
    {0xC0000135, "a DLL was not found"},
    {0xC0000138, "an ordinal was not found"},
    {0xC0000139, "an entry point was not found"},
    {0xC0000142, "a DLL failed to initialise"},
    {0xC0000374, "a corrupt heap"},
    {0xC0000409, "an abort, or an overrun of the stack"},
    {0xC06D007E, "a delay-loaded DLL was not found"},
    {0xC06D007F, "a delay-loaded function was not found"},
    {0xE06D7363, "a C++ exception"},
});

}  // namespace

int signal_of(uint32_t exit_code) {
  constexpr uint32_t kSeverityAndKind = 0xF0000000, kSystemError = 0xC0000000;
  if (exit_code == kCodeOfIllegalInstruction) return kIllegalInstruction;
  const bool is_named = std::ranges::find(kExceptions, exit_code, &NamedException::code) != kExceptions.end();
  return is_named || (exit_code & kSeverityAndKind) == kSystemError ? static_cast<int>(exit_code) : 0;
}

std::string describe_signal(int signal) {
  const uint32_t code =
      signal == kIllegalInstruction ? kCodeOfIllegalInstruction : static_cast<uint32_t>(signal);
  const auto* named = std::ranges::find(kExceptions, code, &NamedException::code);
  return named == kExceptions.end() ? format("0x{:08X}", code)
                                    : format("0x{:08X} ({})", code, named->meaning);
}

}  // namespace ldwhy
