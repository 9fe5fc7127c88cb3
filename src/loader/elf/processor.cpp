#include "loader/elf/processor.hpp"

#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// Each family's levels, best first. The last is the baseline, which has no glibc-hwcaps folder.
Strings levels_of(uint16_t machine) {
  switch (machine) {
    case EM_X86_64:
    case EM_386: return {"x86-64-v4", "x86-64-v3", "x86-64-v2", "x86-64"};
    case EM_PPC64: return {"power10", "power9", "power8"};
    case EM_S390: return {"z17", "z16", "z15", "z14", "z13", "z196"};
    default: return {""};
  }
}

struct ThisX86 {
  int level = 4;
  bool intel = false;
};

ThisX86 this_x86() {
#ifdef __x86_64__
  const int level = __builtin_cpu_supports("x86-64-v4")   ? 4
                    : __builtin_cpu_supports("x86-64-v3") ? 3
                    : __builtin_cpu_supports("x86-64-v2") ? 2
                                                          : 1;
  return {level, static_cast<bool>(__builtin_cpu_is("intel"))};
#else
  return {};
#endif
}

// The platform, and then the capabilities that older loaders have folders for.
Strings legacy_names(uint16_t machine, const Strings& levels, const LoaderProfile& profile, bool intel) {
  switch (machine) {
    case EM_X86_64:
      if (!profile.names_x86_platforms) return {"x86_64"};
      if (intel && has(levels, "x86-64-v4")) return {"haswell", "avx512_1", "x86_64"};
      return {intel && has(levels, "x86-64-v3") ? "haswell" : "x86_64", "x86_64"};
    case EM_386: return {"i686", "sse2"};
    case EM_AARCH64: return {"aarch64", "atomics"};
    case EM_ARM: return {"v7l", "neon", "vfp"};
    case EM_PPC64: return {levels[0], "altivec", "dfp"};
    case EM_S390: {
      Strings names{levels[0]};
      for (const auto& [level, name] : {std::pair{"z15", "vxe2"}, {"z14", "vxe"}, {"z13", "vx"}}) {
        if (has(levels, level)) names.emplace_back(name);
      }
      append(names, {"dfp", "eimm", "ldisp", "zarch"});
      return names;
    }
    default: return {""};
  }
}

Strings capability_folders(const Processor& processor, const LoaderProfile& profile, Strings parts) {
  Strings folders;
  if (profile.hwcaps_folders) {
    for (const std::string& level : processor.hwcaps_folders) folders.push_back("glibc-hwcaps/" + level);
  }
  if (!profile.legacy_capability_folders) return folders;
  std::erase(parts, "");
  parts.insert(parts.begin(), "tls");
  // Every subset, counting down in binary with the first part as the top bit.
  for (size_t subset = (size_t{1} << parts.size()) - 1; subset > 0; --subset) {
    std::string folder;
    for (size_t i = 0; i < parts.size(); ++i) {
      if (subset >> (parts.size() - 1 - i) & 1) folder = join_path(folder, parts[i]);
    }
    add_once(folders, folder);
  }
  return folders;
}

}  // namespace

Strings cpu_level_names() {
  Strings names;
  for (const int machine : {EM_X86_64, EM_PPC64, EM_S390})
    append(names, levels_of(static_cast<uint16_t>(machine)));
  return names;
}

std::string x86_level_name(int level) { return level < 2 ? "x86-64" : format("x86-64-v{}", level); }

Processor describe_processor(const Architecture& architecture, const LoaderProfile& profile,
                             std::string_view cpu_level) {
  Strings levels = levels_of(architecture.machine);
  const bool x86 = architecture.machine == EM_X86_64 || architecture.machine == EM_386;
  const bool stated = has(levels, cpu_level);
  const std::string best = stated ? std::string(cpu_level)
                           : x86  ? x86_level_name(this_x86().level)
                                  : levels[0];
  levels.erase(levels.begin(), std::ranges::find(levels, best));

  Processor processor;
  processor.x86_level = x86 ? static_cast<int>(levels.size()) : 0;
  if (architecture.machine != EM_386 && architecture.name != "ppc64") {
    processor.hwcaps_folders.assign(levels.begin(), levels.end() - 1);
  }
  const auto names = legacy_names(architecture.machine, levels, profile, !stated && this_x86().intel);
  processor.platform = names[0];
  processor.capability_folders = capability_folders(processor, profile, names);
  return processor;
}

}  // namespace ldwhy
