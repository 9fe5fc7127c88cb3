#include "diagnose/causes/causes.hpp"
#include "findings/facts/files.hpp"
#include "findings/facts/libraries.hpp"
#include "formats/ar_archive.hpp"
#include "formats/signatures.hpp"
#include "knowledge/library_names.hpp"
#include "loader/elf/image.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

enum Kind : uint8_t { Archive, Script, LinkerScript, PlainText, CoreDump, ObjectFile, DebugFile };

Finding other_kind(const Attempt& file, Kind kind, Remedy cure) {
  return {.cause = Cause::NotLoadable,
          .message = fact::is_other_kind(file.path, kind),
          .remedies = {std::move(cure)}};
}

Explanation other_kind_of_file(const Scene& scene, const Attempt& file) {
  const std::string_view bytes = file.binary->bytes();
  if (has_archive_magic(bytes)) return other_kind(file, Archive, remedy::use_shared_form());
  if (is_linker_script(bytes)) return other_kind(file, LinkerScript, remedy::ask_for_soname());
  if (file.path.ends_with(".py") && !bytes.empty() && is_text(bytes))
    return other_kind(file, Script,
                      remedy::watch_script().run("ldwhy run -- python " + scene.quoted(file.path)));
  if (bytes.starts_with("#!"))
    return other_kind(
        file, Script,
        remedy::check_runner(trim(bytes.substr(2, std::min<size_t>(bytes.find('\n'), 200) - 2))));
  // Nothing has ever claimed that it is a library.
  const std::string_view name = base_name(file.path);
  const bool is_document = has(name, '.') && !is_shared_library_name(name) &&
                           !matches_any_glob("*.node *.dll *.pyd *.dylib *.bin", name);
  if (is_document && file.rule <= Rule::Path && !bytes.empty() && is_text(bytes) && !is_lfs_pointer(bytes))
    return other_kind(file, PlainText, remedy::name_a_binary());
  return std::nullopt;
}

}  // namespace

Explanation not_loadable(const Scene& scene, const Attempt& file) {
  using enum Rejection;
  const auto refusal = [&](Remedies remedies) {
    return Finding{.cause = Cause::NotLoadable,
                   .message = fact::refused(file.path, describe_rejection(file)),
                   .remedies = std::move(remedies)};
  };
  switch (file.rejection) {
    case TooShort:
    case NotElf: return file.binary ? other_kind_of_file(scene, file) : std::nullopt;
    case FixedAddressProgram:
    case PositionIndependentProgram: return refusal({remedy::link_as_shared(0)});
    case NotSharedObject:
      if (image_of(file).header->type == ET_CORE) return other_kind(file, CoreDump, remedy::name_a_binary());
      return image_of(file).header->type == ET_REL ? other_kind(file, ObjectFile, remedy::link_as_shared(1))
                                                   : Explanation();
    case NoDynamicSection:
      return image_of(file).elf->is_debug_file() ? other_kind(file, DebugFile, remedy::use_file_itself())
                                                 : refusal({remedy::link_as_shared(2)});
    case NotOpenable:
      return refusal({remedy::load_at_start(), remedy::link_without(file.path, "-z nodlopen")});
    case NoPermission: return refusal({remedy::make_readable().run("chmod a+r " + scene.quoted(file.path))});
    case TokenInSecureMode: return refusal({remedy::depend_by_soname()});
    case NotSetuid: return refusal({remedy::stop_preloading(file.path)});
    default: return std::nullopt;
  }
}

Explanation kernel_too_old(const Scene& scene, const Attempt& file) {
  if (file.rejection != Rejection::NewerKernel) return std::nullopt;
  const uint32_t version = image_of(file).notes.oldest_kernel;
  const std::string needed = format("Linux {}.{}.{}", version >> 16, version >> 8 & 0xff, version & 0xff);
  return Finding{.cause = Cause::RuntimeTooOld,
                 .message = fact::asks_for_kernel(scene.shown(file.path), needed),
                 .remedies = {remedy::run_on(needed),
                              remedy::remove_kernel_note().run("strip --remove-section=.note.ABI-tag " +
                                                               scene.quoted(file.path))}};
}

}  // namespace ldwhy
