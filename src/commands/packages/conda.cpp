#include "commands/packages/installer.hpp"
#include "commands/packages/json_member.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr const char* kIndex = "info/index.json";

std::string_view bytes_of(const Members& members, std::string_view name) {
  const Member* member = find_member(members, name);
  return member ? member->content.bytes : "";
}

// Its records are called NAME-VERSION-BUILD.json.
bool is_record_of(std::string_view file_name, const std::string& name) {
  return file_name.starts_with(name + '-') && file_name.ends_with(".json") &&
         split(file_name.substr(name.size() + 1), "-").size() == 2;
}

void uninstall(PackageTree& files, const std::string& prefix, const std::string& name) {
  const auto entries = files.list(prefix + "/conda-meta");
  for (const DirectoryEntry& entry : *entries) {
    if (!is_record_of(entry.name, name)) continue;
    const std::string record = format("{}/conda-meta/{}", prefix, entry.name);
    for (const std::string& file :
         texts_field(Json::parse(files.read(record)->bytes, nullptr, false), "files")) {
      files.remove(join_path(prefix, file));
    }
    files.remove(record);
  }
}

// conda writes the real prefix over the one that a binary was built in. A symlink has the same effect.
void redirect_placeholders(PackageTree& files, const Members& members, const std::string& prefix) {
  std::vector<std::string> placeholders;
  const Json listed = Json::parse(bytes_of(members, "info/paths.json"), nullptr, false);
  for (const Json& path : field(listed, "paths")) {
    if (text_field(path, "file_mode") == "binary")
      placeholders.push_back(text_field(path, "prefix_placeholder"));
  }
  for (const std::string_view line : split(bytes_of(members, "info/has_prefix"), "\n")) {
    if (const auto words = tokens(line); words.size() >= 3 && words[1] == "binary")
      placeholders.emplace_back(words[0]);
  }
  for (const std::string& placeholder : placeholders) {
    if (is_absolute(placeholder) && !files.link_status(placeholder)) files.add_symlink(placeholder, prefix);
  }
}

// A noarch package leaves it to the installer where its Python files go.
std::string installed_name(const std::string& name, const Destination& where) {
  constexpr std::string_view kSite = "site-packages";
  constexpr std::string_view kScripts = "python-scripts";
  if (is_within(name, kScripts)) return "bin" + name.substr(kScripts.size());
  if (is_within(name, kSite))
    return relative_path(where.prefix, where.site_packages) + name.substr(kSite.size());
  return name;
}

}  // namespace

OpenPackage install_conda(const Unpacker& unpacker, const Members& members, const FileTree& system,
                          const Destination& destination) {
  const Json index = parse_json(kIndex, bytes_of(members, kIndex));
  const Destination where = settled(destination, "");
  OpenPackage package{.kind = OpenPackage::Kind::Conda,
                      .archive = unpacker.file.path,
                      .files = std::make_unique<PackageTree>(system),
                      .folder = where.prefix};
  if (const std::string subdir = text_field(index, "subdir"); !subdir.empty())
    package.platform_tags = {subdir == "noarch" ? "any" : subdir};
  PackageTree& files = *package.files;
  files.label(where.prefix, package.archive);
  uninstall(files, where.prefix, text_field(index, "name"));

  Members payload;
  Json record = {{"depends", texts_field(index, "depends")}, {"files", Json::array()}};
  for (const Member& member : members) {
    if (is_within(member.name, "info")) continue;
    Member& placed = payload.emplace_back(member);
    placed.name = installed_name(member.name, where);
    if (member.kind != MemberKind::Directory) record["files"].push_back(placed.name);
  }
  Installer(unpacker, package).place_within(payload, where.prefix);
  redirect_placeholders(files, members, where.prefix);

  std::vector<std::string> identity;
  for (const char* key : {"name", "version", "build"}) {
    record[key] = text_field(index, key);
    identity.push_back(replace_all(text_field(index, key), "/", "_"));
  }
  files.add_file(format("{}/conda-meta/{}.json", where.prefix, join(identity, "-")),
                 record.dump(2, ' ', false, Json::error_handler_t::replace));
  tidy_members(package);
  return package;
}

OpenPackage open_conda_zip(Unpacker& unpacker, const FileTree& system, const Destination& destination) {
  Members members;
  bool has_payload = false;
  for (ArchiveReader reader(unpacker.file, ArchiveFormat::Zip); const auto header = reader.next_member();) {
    if (!contains(header->name, ".tar")) continue;
    has_payload |= header->name.starts_with("pkg-");
    append(members, unpacker.read_inner_tar(reader));
  }
  if (!has_payload) throw FormatError("pkg-*.tar.zst", "is missing");
  return install_conda(unpacker, members, system, destination);
}

}  // namespace ldwhy
