#include "diagnose/causes/causes.hpp"
#include "diagnose/edit_advice.hpp"
#include "diagnose/wording.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {

Finding static_tls(const Inquiry& inquiry, const Fault& fault) {
  const LoadedObject& definer = *fault.other;
  const Segment& block = *image_of(definer).find_segment(PT_TLS);
  const std::string name = name_of(definer);
  const LoaderProfile& profile = as_elf(inquiry.process).profile();
  Finding finding = inquiry.finding(
      Cause::StaticTls, definer,
      format("{} needs {} of static TLS, and {} left", name, count_of(block.memory_size, "byte"),
             fault.number == 0 ? "none is" : format("only {} are", fault.number)));
  finding.evidence.push_back(
      format("{} reaches {} thread-local variables by the initial-exec model, so the whole block must fit in "
             "what was set aside at start-up.",
             name_of(*fault.object), fault.object == &definer ? "its" : name + "'s"));
  if (profile.is_musl()) {
    finding.evidence.emplace_back("musl sets nothing aside for libraries that are opened later.");
  } else if (block.memory_size <= fault.number) {
    finding.message =
        format("{} needs static TLS that is aligned to {} bytes, which cannot be had after start-up", name,
               block.alignment);
  }
  std::vector<StaticTlsUse> uses = as_elf(inquiry.process).static_tls_uses;
  std::erase_if(uses, [&](const StaticTlsUse& use) { return use.object->stage > definer.stage; });
  std::ranges::stable_sort(uses, std::greater(), &StaticTlsUse::bytes);
  std::vector<std::string> users;
  for (const StaticTlsUse& use : uses)
    users.push_back(format("{} ({})", path_of(inquiry.process, *use.object), count_of(use.bytes, "byte")));
  if (!users.empty()) finding.evidence.push_back(format("The rest was taken by {}.", list_of(users, 5)));

  finding.fixes.push_back(
      {format("compile {} without -ftls-model=initial-exec or that attribute", name_of(*fault.object))});
  if (!uses.empty() && uses[0].bytes + fault.number >= block.memory_size)
    finding.fixes.push_back({format("do the same for {}", name_of(*uses[0].object))});
  if (!as_elf(inquiry.process).secure)
    propose(
        finding,
        {{way_of_prepending(inquiry, "LD_PRELOAD", definer.path,
                            "load it at start-up, where it always fits: link the program to it, or set")}});
  if (profile.tunable_static_tls && block.memory_size > fault.number) {
    const Variables& variables = inquiry.inventory.system.settings.variables;
    const uint64_t current = variables.tunable("glibc.rtld.optional_static_tls").value_or(512);
    std::vector<std::string> tunables;
    for (const std::string_view other : tokens(variables.get("GLIBC_TUNABLES"), ":")) {
      if (!other.starts_with("glibc.rtld.optional_static_tls=")) tunables.emplace_back(other);
    }
    tunables.push_back(format("glibc.rtld.optional_static_tls={}",
                              round_up(current + block.memory_size + block.alignment, 1024)));
    finding.fixes.push_back({"set more aside", "GLIBC_TUNABLES=" + shell_quoted(join(tunables, ":"))});
  }
  return finding;
}

}  // namespace ldwhy
