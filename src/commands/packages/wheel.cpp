#include "commands/packages/elf/platform_policy.hpp"
#include "commands/packages/installer.hpp"
#include "findings/facts/packages.hpp"
#include "knowledge/package_contents.hpp"
#include "python/metadata.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

std::string info_folder(const Members& members) {
  for (const Member& member : members) {
    if (const std::string_view top = split(member.name, "/")[0]; top.ends_with(".dist-info"))
      return std::string(top);
  }
  return "";
}

// Where a member goes: `top` is the part of its name that stands for `folder`.
struct Placement {
  std::string folder;
  std::string top{};
};

Placement placement_of(std::string_view name, const Destination& destination) {
  const auto parts = split(name, "/");
  if (parts.size() < 3 || !parts[0].ends_with(".data")) return {destination.site_packages};
  const std::string top = format("{}/{}", parts[0], parts[1]);
  if (parts[1] == "purelib" || parts[1] == "platlib") return {destination.site_packages, top};
  const bool is_windows = destination.site_packages.ends_with("/Lib/site-packages");
  if (parts[1] == "scripts") return {destination.prefix + (is_windows ? "/Scripts" : "/bin"), top};
  if (parts[1] == "headers") return {destination.prefix + "/include", top};
  if (parts[1] == "data") return {destination.prefix, top};
  throw FormatError(format("the member {}", name), "is in a folder that no installer knows");
}

// pip writes a symlink's target into an ordinary file, and keeps of a mode only whether it is executable.
void write_as_pip_does(OpenPackage& package, Member& member, std::string_view top) {
  if (member.kind == MemberKind::Symlink) {
    const auto text = std::make_shared<const std::string>(member.target);
    member.kind = MemberKind::File;
    member.content = {*text, text};
    package.notes.push_back(fact::symlink_becomes_text(join_path(package.archive, member.name)));
  }
  const bool is_executable = (member.attributes.mode & 0111U) != 0 || top.ends_with("/scripts");
  member.attributes = {.mode = is_executable ? 0755U : 0644U};
}

std::string record_line(const std::string& path) {
  return has(path, ',') || has(path, '"') ? format("\"{}\",,\n", replace_all(path, "\"", "\"\""))
                                          : path + ",,\n";
}

std::optional<Libc> libc_shown_by(const Members& members) {
  for (const Member& member : members) {
    if (const auto libc = libc_of(member.content)) return libc;
  }
  return std::nullopt;
}

// An installer takes a wheel if any of its tags suits.
GlibcBound least_glibc(const Strings& tags) {
  GlibcBound bound;
  for (const std::string& tag : tags) {
    const auto policy = PlatformPolicy::of_tag(tag);
    if (!policy || policy->libc != Libc::Glibc) return {};
    if (bound.minor == 0 || policy->glibc_minor < bound.minor)
      bound = {policy->glibc_minor, "the tag " + policy->tag};
  }
  return bound;
}

}  // namespace

OpenPackage open_wheel(Unpacker& unpacker, const FileTree& system, Destination where) {
  const std::string& typed = unpacker.file.path;
  Members members = unpacker.read_zip();
  const std::string info = info_folder(members);
  const WheelTags tags = read_wheel_tags(base_name(typed), bytes_of(members, info + "/WHEEL"));
  const bool is_for_windows =
      !tags.platforms.empty() && std::ranges::all_of(tags.platforms, is_windows_platform);
  if (is_for_windows && where.site_packages.empty())
    where.site_packages = where.prefix + "/Lib/site-packages";
  if (where.site_packages.empty()) where.site_packages = usual_site_folder(where.prefix, tags.python_version);

  Installer installer(
      unpacker, OpenPackage::Kind::Wheel, system, where.site_packages,
      where.may_stand_in ? stand_in_for_wheel(tags.platforms, libc_shown_by(members), system) : std::nullopt);
  installer.package.platform_tags = tags.platforms;
  installer.package.interpreter_tags = tags.interpreters;
  installer.package.least_glibc = least_glibc(tags.platforms);
  PackageTree& files = installer.files;
  for (const Package& old : packages_recorded_in(files, where.site_packages, Package::Manager::Pip)) {
    if (normalised_name(old.name) == normalised_name(split(info, "-")[0])) installer.uninstall(old);
  }

  std::string record;
  for (Member& member : members) {
    if (member.kind == MemberKind::Directory) continue;
    const auto [folder, top] = placement_of(member.name, where);
    const std::string path = join_path(folder, member.name.substr(top.empty() ? 0 : top.size() + 1));
    files.label(folder, join_path(typed, top));
    write_as_pip_does(installer.package, member, top);
    installer.place(member, folder, path);
    record += record_line(relative_path(where.site_packages, path));
  }
  // As installed, it lists each file where it went.
  if (!info.empty()) files.add_file(format("{}/{}/RECORD", where.site_packages, info), record);
  return installer.finish();
}

}  // namespace ldwhy
