#include "diagnose/elf/edit_advice.hpp"
#include "diagnose/elf/faults.hpp"
#include "findings/facts/files.hpp"
#include "loader/elf/elf_process.hpp"
#include "support/format.hpp"

namespace ldwhy {

Finding static_tls(const LoadInquiry& inquiry, const Fault& fault) {
  const ElfProcess& process = as_elf(inquiry.process);
  const LoadedObject& definer = *fault.other;
  const Segment& block = *image_of(definer).find_segment(PT_TLS);
  const uint64_t left = fault.number;
  Finding finding = inquiry.finding(Cause::StaticTls, definer,
                                    block.memory_size <= left && !process.is_musl()
                                        ? fact::needs_aligned_tls(definer.path, block.alignment)
                                        : fact::needs_static_tls(definer.path, block.memory_size, left));
  finding.add(fact::uses_initial_exec(fault.object->path, fault.object == &definer ? "" : definer.path,
                                      process.is_musl()));
  std::vector<StaticTlsUse> uses = process.static_tls_uses;
  std::erase_if(uses, [&](const StaticTlsUse& use) { return use.object->stage > definer.stage; });
  std::ranges::stable_sort(uses, std::greater(), &StaticTlsUse::bytes);
  Facts users;
  for (const StaticTlsUse& use : uses)
    users.push_back(fact::share_of_tls(inquiry.shown(use.object->path), use.bytes));
  if (!users.empty()) finding.add(fact::tls_was_taken(users));

  finding.add(remedy::avoid_initial_exec(fault.object->path));
  if (!uses.empty() && uses[0].bytes + left >= block.memory_size)
    finding.add(remedy::avoid_initial_exec(uses[0].object->path));
  if (!process.secure)
    propose(finding, {{way_of_prepending(inquiry, "LD_PRELOAD", {definer.path}, remedy::load_at_start())}});
  if (process.profile().tunable_static_tls && block.memory_size > left) {
    constexpr const char* kTunable = "glibc.rtld.optional_static_tls";
    const Variables& variables = inquiry.inventory.system.settings.variables;
    Strings tunables;
    for (const std::string_view other : tokens(variables.get("GLIBC_TUNABLES"), ":")) {
      if (!other.starts_with(kTunable)) tunables.emplace_back(other);
    }
    tunables.push_back(format(
        "{}={}", kTunable,
        round_up(variables.tunable(kTunable).value_or(512) + block.memory_size + block.alignment, 1024)));
    finding.add(remedy::reserve_more_tls().run("GLIBC_TUNABLES=" + shell_quoted(join(tunables, ":"))));
  }
  return finding;
}

}  // namespace ldwhy
