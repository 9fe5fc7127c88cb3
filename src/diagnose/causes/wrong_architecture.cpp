#include "diagnose/causes/causes.hpp"
#include "diagnose/wording.hpp"
#include "formats/signatures.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

std::string other_system(const Image& image) {
  switch (image.bytes()[EI_OSABI]) {
    case ELFOSABI_FREEBSD: return "FreeBSD";
    case ELFOSABI_NETBSD: return "NetBSD";
    case ELFOSABI_OPENBSD: return "OpenBSD";
    case ELFOSABI_SOLARIS: return "Solaris";
    default: return image.notes.for_another_system ? "another operating system" : "";
  }
}

// What the file is for, if that is why it was refused.
std::string platform_of(const Attempt& file) {
  using enum Rejection;
  if (file.rejection == NotElf)
    return std::string(identify_foreign_code(image_of(file).bytes()).value_or(ForeignCode()).platform);
  if (!file.binary || !image_of(file).header) return "";
  if (file.rejection == BadOsAbi || file.rejection == NewerKernel) return other_system(image_of(file));
  const bool foreign = file.rejection == OtherClass || file.rejection == OtherMachine ||
                       file.rejection == OtherByteOrder || file.rejection == ForeignFileTaken;
  // A flipped byte in the header also reads as another machine, but leaves the rest making no sense.
  return foreign && image_of(file).damage().empty() ? machine_name(*image_of(file).header) : "";
}

}  // namespace

Explanation wrong_architecture(const Inquiry& inquiry, const Attempt& file) {
  const std::string platform = platform_of(file);
  if (platform.empty()) return std::nullopt;
  const std::string_view name = base_name(file.path);
  Finding finding{.cause = Cause::WrongArchitecture};
  if (const Runtime* runtime = as_elf(inquiry.process).runtime) {
    const std::string here = format("Linux on {}", runtime->architecture.name);
    finding.message = format("{} is for {}, but the process is {}", name, platform, here);
    if (platform == runtime->architecture.name)
      finding.message = format("{} uses another calling convention (e_flags) than the process", name);
    finding.evidence.push_back(format("{} is {}.", inquiry.describe(file.path),
                                      ends_search(file.rejection)
                                          ? "the first file that the loader finds, and it stops there"
                                          : "passed over, so the loader reports it as absent"));
    finding.fixes.push_back({format("install or build the {} for {}", name, here)});
    return finding;
  }
  const bool is_elf = image_of(file).header.has_value();
  finding.message = format("{} is for {}, which the target machine does not run", name, platform);
  if (is_elf && !image_of(file).architecture) {
    finding.message = format("{} is for {}, a machine that ldwhy cannot judge", name, platform);
    finding.evidence.emplace_back("Its relocations are not modelled, so nothing else in it was checked.");
  } else if (is_elf) {
    finding.evidence.push_back(format("There is no loader for {} at any standard path.", platform));
  }
  finding.fixes.push_back({format("install or build the {} for this machine", name)});
  if (image_of(file).architecture)
    finding.fixes.push_back({format(
        "to check it for a machine that is {}, name that machine's root file system with --root", platform)});
  return finding;
}

}  // namespace ldwhy
