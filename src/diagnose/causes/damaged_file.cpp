#include "diagnose/causes/causes.hpp"
#include "findings/facts/files.hpp"
#include "findings/facts/windows.hpp"
#include "formats/signatures.hpp"
#include "knowledge/library_names.hpp"
#include "python/package_tool.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

// What a file that holds no code is instead, and the cure that this calls for.
std::pair<Fact, std::optional<Remedy>> identify(const Scene& scene, const std::string& path,
                                                std::string_view bytes) {
  const std::string_view text = trim(without_byte_order_mark(bytes.substr(0, 512)));
  if (bytes.empty()) return {fact::is_empty(path), {}};
  if (is_lfs_pointer(text))
    return {fact::is_lfs_pointer(path), remedy::fetch_from_lfs(true).run("git lfs install && git lfs pull")};
  if (matches_any_glob("<!doctype?html* <html* <[?]xml*", lowercase(text)))
    return {fact::is_web_page(path), {}};
  if (is_compressed(bytes)) return {fact::is_still_compressed(path), remedy::unpack()};
  if (is_text(bytes) && contains(text, ".so") && tokens(text).size() == 1)
    return {
        fact::is_symlink_as_text(path, text),
        remedy::restore_symlink(true).run(format("ln -sf -- {} {}", shell_quoted(text), scene.quoted(path)))};
  if (scene.is_on_windows) return {fact::holds_no_windows_code(path, is_text(bytes)), {}};
  return {fact::holds_no_code(path, is_text(bytes)), {}};
}

}  // namespace

Remedy replacement_of(const Inquiry& inquiry, const std::string& path) {
  const Owner package = inquiry.owner(path);
  return package ? remedy::reinstall(package).run(PackageTool(inquiry.inventory.system, *package).reinstall())
                 : remedy::fetch_again(path);
}

Finding damaged_file(const Scene& scene, const Attempt& file) {
  Finding finding{.cause = Cause::DamagedFile, .message = fact::refused(file.path, describe_rejection(file))};
  if (file.binary) {
    const std::string_view bytes = file.binary->bytes();
    const uint64_t extent = file.binary->stated_size();
    finding.add(fact::has_size(scene.describe(file.path), bytes.size()));
    if (scene.is_on_windows ? !file.binary->is_for_windows()
                            : !has_elf_magic(bytes) && !bytes.starts_with("!<")) {
      const auto [message, cure] = identify(scene, file.path, bytes);
      finding.message = message;
      if (cure) finding.add(*cure);
    } else if (extent > bytes.size()) {
      finding.message = fact::refused(file.path, fact::rejection(Rejection::Truncated, ""));
      if (!scene.is_link)
        finding.add(scene.is_on_windows ? fact::sections_reach(extent)
                                        : fact::segments_reach(extent, file.rejection == Rejection::None));
    } else if (file.rejection != Rejection::Damaged && !file.binary->damage().empty()) {
      finding.add(fact::damage_is(file.binary->damage()));
    }
  } else if (scene.is_from_log) {
    finding.add(fact::usual_damage(file.rejection == Rejection::NotElf));
    if (is_shared_library_name(base_name(file.path))) finding.add(remedy::restore_symlink(false));
    finding.add(remedy::fetch_from_lfs(false));
    finding.remedies.insert(finding.remedies.begin(), remedy::fetch_again(file.path));
  } else {
    finding.add(fact::search_ends_at(scene.shown(file.path)));
    finding.add(remedy::remove_obstacle(scene.shown(file.path)));
  }
  finding.add(replacement_of(scene, file.path));
  return finding;
}

Fact describe_rejection(const Attempt& file) {
  using enum Rejection;
  const bool is_foreign =
      file.rejection == OtherClass || file.rejection == OtherMachine || file.rejection == ForeignFileTaken;
  if (file.rejection == CannotOpen) return fact::rejection(CannotOpen, std::strerror(file.error));
  if (is_foreign && file.binary && !file.binary->machine().empty())
    return fact::is_for(file.binary->machine());
  return (is_foreign || file.rejection == Damaged) && file.binary
             ? fact::rejection(Damaged, file.binary->damage().empty() && file.binary->stated_size() > 0
                                            ? (file.binary->is_for_windows()
                                                   ? "Characteristics does not mark it as an executable image"
                                                   : "a segment's p_filesz exceeds its p_memsz")
                                            : file.binary->damage())
             : fact::rejection(file.rejection, "");
}

}  // namespace ldwhy
