#include "diagnose/causes/causes.hpp"
#include "diagnose/wording.hpp"
#include "formats/ar_archive.hpp"
#include "formats/signatures.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

Finding refusal(const Attempt& file, std::string_view what, std::vector<Fix> fixes) {
  return {.cause = Cause::NotLoadable,
          .message = format("{} {}", base_name(file.path), what),
          .fixes = std::move(fixes)};
}

Explanation other_kind_of_file(const Attempt& file) {
  const std::string_view bytes = image_of(file).bytes();
  if (has_archive_magic(bytes)) {
    return refusal(file, "is a static library, which only a linker can use",
                   {{"build the shared library, or link this one into the file that needs it"}});
  }
  if (bytes.starts_with("#!")) {
    return refusal(file, "is a script, not an ELF file",
                   {{format("check the program that runs it: {}",
                            trim(bytes.substr(2, std::min<size_t>(bytes.find('\n'), 200) - 2)))}});
  }
  if (is_linker_script(bytes)) {
    return refusal(file, "is a linker script, which only a linker can read",
                   {{"ask for the library by its soname, which ends in a number, as libm.so.6 does"}});
  }
  return std::nullopt;
}

}  // namespace

Explanation not_loadable(const Inquiry& inquiry, const Attempt& file) {
  using enum Rejection;
  switch (file.rejection) {
    case TooShort:
    case NotElf: return other_kind_of_file(file);
    case FixedAddressProgram:
    case PositionIndependentProgram:
      return refusal(file, "is a program, and cannot be loaded as a library",
                     {{"link it with -shared, and without -pie or -no-pie, which override that"}});
    case NotSharedObject:
      if (image_of(file).header->type == ET_CORE)
        return refusal(file, "is a core dump", {{"check the program that left it"}});
      if (image_of(file).header->type != ET_REL) return std::nullopt;
      return refusal(file, "is an object file that has not been linked",
                     {{"link it with -shared; -c only compiles"}});
    case NoDynamicSection:
      if (image_of(file).elf->is_debug_file())
        return refusal(file, "holds only debug information",
                       {{"put the library or program itself in its place"}});
      return refusal(file, "has no dynamic section", {{"link it with -shared, and without -static"}});
    case NotOpenable:
      return refusal(file, "is marked DF_1_NOOPEN, which forbids dlopen",
                     {{"link the program to it, or preload it"}, {"link it without -z nodlopen"}});
    case NoPermission:
      return refusal(
          file, "may not be read by this user",
          {{"make it readable, and the folders above it", "chmod a+r " + inquiry.quoted(file.path)}});
    case TokenInSecureMode:
      return refusal(file, "is named with a $ token, which a privileged program may not use",
                     {{"depend on it by soname, with an absolute run path"}});
    case NotSetuid:
      return refusal(file, "cannot be preloaded into a privileged program",
                     {{"take it out of LD_PRELOAD for this program"}});
    default: return std::nullopt;
  }
}

Finding program_not_executable(const Inquiry& inquiry, const Fault& fault) {
  Finding finding =
      inquiry.finding(Cause::NotLoadable, *fault.object,
                      format("{} is a program without permission to execute", name_of(*fault.object)));
  finding.fixes.push_back({"give it that", "chmod +x " + inquiry.quoted(fault.object->path)});
  return finding;
}

}  // namespace ldwhy
