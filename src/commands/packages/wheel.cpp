#include "commands/packages/installer.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr std::string_view kInfoEnding = ".dist-info";

struct WheelTags {
  std::vector<std::string> pythons;
  std::vector<std::string> platforms;

  void add(std::string_view python, std::string_view platform) {
    for (const std::string_view tag : tokens(python, ".")) add_once(pythons, tag);
    for (const std::string_view tag : tokens(platform, ".")) add_once(platforms, tag);
  }
};

// Installers go by the file's name. Only a wheel that was renamed leaves it to the WHEEL file.
WheelTags read_tags(std::string_view file_name, const Member* wheel_file) {
  WheelTags tags;
  const auto fields = split(file_name.substr(0, file_name.rfind(".whl")), "-");
  if (fields.size() >= 5) {
    // A browser calls a second download `...x86_64 (1).whl`.
    tags.add(fields[fields.size() - 3], fields.back().substr(0, fields.back().find_first_of(" (")));
  } else if (wheel_file) {
    for (const std::string_view line : split(without_byte_order_mark(wheel_file->content.bytes), "\n")) {
      const auto words = tokens(line, ":- \t\r");
      if (words.size() == 4 && words[0] == "Tag") tags.add(words[1], words[3]);
    }
  }
  return tags;
}

// "3.11" for cp311.
std::string python_version(const WheelTags& tags) {
  if (tags.pythons.empty()) return "";
  const std::string_view tag = tags.pythons.back();
  const std::string_view digits = tag.substr(std::min(tag.find_first_of(kDigits), tag.size()));
  return digits.size() > 1 && parse_number(digits) ? format("{}.{}", digits[0], digits.substr(1)) : "";
}

std::string_view first_component(std::string_view name) { return name.substr(0, name.find('/')); }

std::string info_folder(const Members& members) {
  for (const Member& member : members) {
    if (first_component(member.name).ends_with(kInfoEnding)) return std::string(first_component(member.name));
  }
  return "";
}

std::string project_of(std::string_view info) {
  return replace_all(lowercase(info.substr(0, info.find('-'))), ".", "_");
}

// pip removes the release that is there first, so its files must not fill a gap in the new one.
void uninstall(PackageTree& files, const Destination& destination, std::string_view info) {
  const auto entries = files.list(destination.site_packages);
  for (const DirectoryEntry& entry : *entries) {
    if (!entry.name.ends_with(kInfoEnding) || project_of(entry.name) != project_of(info)) continue;
    const std::string folder = join_path(destination.site_packages, entry.name);
    const auto record = files.read(folder + "/RECORD");
    for (const std::string_view line : tokens(without_byte_order_mark(record->bytes), "\r\n")) {
      const std::string_view name =
          line.starts_with('"') ? line.substr(1, line.rfind('"') - 1) : line.substr(0, line.find(','));
      const std::string path = join_path(destination.site_packages, name);
      if (!files.is_directory(path)) files.remove(path);
    }
    files.remove(folder);
  }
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
  if (parts[1] == "scripts") return {destination.prefix + "/bin", top};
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
    package.notes.push_back(format("{} is stored as a symlink, which pip installs as a text file",
                                   join_path(package.archive, member.name)));
  }
  const bool is_executable = (member.attributes.mode & 0111U) != 0 || top.ends_with("/scripts");
  member.attributes = {.mode = is_executable ? 0755U : 0644U};
}

std::string record_line(const std::string& path) {
  return has(path, ',') || has(path, '"') ? format("\"{}\",,\n", replace_all(path, "\"", "\"\""))
                                          : path + ",,\n";
}

}  // namespace

OpenPackage open_wheel(const std::string& typed, const FileTree& system, const Destination& destination) {
  const ArchiveFile file(typed);
  Unpacker unpacker(file);
  Members members = unpacker.read_zip();
  const std::string info = info_folder(members);
  const WheelTags tags = read_tags(base_name(typed), find_member(members, info + "/WHEEL"));
  const Destination where = settled(destination, python_version(tags));

  OpenPackage package{.kind = OpenPackage::Kind::Wheel,
                      .archive = typed,
                      .files = std::make_unique<PackageTree>(system),
                      .folder = where.site_packages,
                      .platform_tags = tags.platforms};
  PackageTree& files = *package.files;
  files.label(where.site_packages, typed);
  if (!info.empty()) uninstall(files, where, info);

  const Installer installer(unpacker, package);
  std::string record;
  for (Member& member : members) {
    if (member.kind == MemberKind::Directory) continue;
    const auto [folder, top] = placement_of(member.name, where);
    const std::string path = join_path(folder, member.name.substr(top.empty() ? 0 : top.size() + 1));
    files.label(folder, join_path(typed, top));
    write_as_pip_does(package, member, top);
    installer.place(member, folder, path);
    record += record_line(relative_path(where.site_packages, path));
  }
  // As installed, it lists each file where it went.
  if (!info.empty()) files.add_file(format("{}/{}/RECORD", where.site_packages, info), record);
  tidy_members(package);
  return package;
}

}  // namespace ldwhy
