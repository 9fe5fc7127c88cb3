#include "os/linux/registers.hpp"

#if !(defined(__x86_64__) && defined(__LP64__)) && !defined(__aarch64__)

namespace ldwhy {

bool can_watch_machine(uint16_t /*machine*/, bool /*wide*/) { return false; }
std::optional<Registers> read_registers(pid_t /*thread*/) { return std::nullopt; }
bool set_breakpoints(pid_t /*thread*/, const Breakpoints& /*before*/, const Breakpoints& /*after*/) {
  return false;
}
bool must_step_past_breakpoints() { return false; }
std::optional<CallRegisters> read_call(pid_t /*thread*/) { return std::nullopt; }
void set_call_result(pid_t /*thread*/, int64_t /*result*/) {}
bool point_at_call(pid_t /*thread*/, uint64_t /*instruction*/, const SystemCall& /*call*/) { return false; }
std::function<void()> save_call_registers(pid_t /*thread*/) {
  return [] {};
}

}  // namespace ldwhy

#endif
