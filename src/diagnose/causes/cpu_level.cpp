#include "diagnose/causes/causes.hpp"
#include "diagnose/wording.hpp"
#include "support/format.hpp"

namespace ldwhy {

Finding cpu_level(const Inquiry& inquiry, const Fault& fault) {
  const std::string needed = x86_level_name(static_cast<int>(fault.number));
  const std::string present = x86_level_name(as_elf(inquiry.process).runtime->processor.x86_level);
  const bool is_c_library = fault.object->binary == &as_elf(inquiry.process).runtime->image;
  Finding finding =
      inquiry.finding(Cause::CpuLevel, *fault.object,
                      format("{} needs an {} processor, and this one is {}",
                             is_c_library ? "the C library" : name_of(*fault.object), needed, present));
  finding.evidence.push_back(
      format("{} {}.", inquiry.describe(fault.object->path),
             is_c_library ? "was compiled for that level" : "states that level in its GNU property note"));
  finding.fixes = {{is_c_library ? format("use a distribution or image that supports {}", present)
                                 : format("rebuild {} with -march={}, and without -march=native or -z {}",
                                          inquiry.product(*fault.object), present, needed)},
                   {"run it on a newer processor; in a virtual machine, pass the host's processor through"}};
  return finding;
}

}  // namespace ldwhy
