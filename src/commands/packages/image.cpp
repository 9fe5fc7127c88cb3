#include <set>

#include "commands/packages/installer.hpp"
#include "commands/packages/json_member.hpp"
#include "findings/facts/packages.hpp"
#include "formats/binary.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

constexpr std::string_view kWhiteout = ".wh.";
constexpr std::string_view kOpaque = ".wh..wh..opq";

struct ImageManifest {
  std::string config;
  Strings layers;
};

bool may_be_layer(const MemberHeader& header, ArchiveReader& reader) {
  const std::string name = without_dots(header.name);
  return header.kind == MemberKind::File && (is_within(name, "blobs") || split(name, "/").size() <= 2) &&
         may_be_tar(reader.peek());
}

Tarball::Layer read_layer(Unpacker& unpacker, ArchiveReader& reader) {
  try {
    return {unpacker.read_inner_tar(reader)};
  } catch (const FormatError& error) {
    return {{}, error.what()};  // It matters only if a manifest names this member.
  }
}

// Docker stores a layer that occurs twice as a link to the first.
const Member* follow(const Tarball& tarball, const std::string& name) {
  const Member* member = find_member(tarball.members, without_dots(name));
  if (member && member->kind == MemberKind::HardLink) return find_member(tarball.members, member->target);
  if (!member || member->kind != MemberKind::Symlink) return member;
  return find_member(tarball.members, without_dots(join_path(directory_of(member->name), member->target)));
}

Json read_json(const Tarball& tarball, const std::string& name) {
  const Member* member = follow(tarball, name);
  return parse_json(name, member ? member->content.bytes : "");
}

std::string blob_of(const Json& descriptor) {
  return "blobs/" + replace_all(text_field(descriptor, "digest"), ":", "/");
}

std::vector<ImageManifest> docker_manifests(const Tarball& tarball) {
  std::vector<ImageManifest> manifests;
  for (const Json& image : read_json(tarball, "manifest.json")) {
    manifests.push_back({text_field(image, "Config"), texts_field(image, "Layers")});
  }
  return manifests;
}

// An index may list further indexes, and platforms whose blobs were not saved.
std::vector<ImageManifest> oci_manifests(const Tarball& tarball) {
  std::vector<ImageManifest> manifests;
  std::set<std::string> seen;
  for (Strings pending{"index.json"}; !pending.empty();) {
    const Json document = read_json(tarball, pending.back());
    pending.pop_back();
    for (const Json& descriptor : field(document, "manifests")) {
      const std::string blob = blob_of(descriptor);
      if (seen.insert(blob).second && follow(tarball, blob)) pending.push_back(blob);
    }
    if (!document.contains("layers")) continue;
    manifests.push_back({blob_of(field(document, "config")), {}});
    for (const Json& layer : field(document, "layers")) manifests.back().layers.push_back(blob_of(layer));
  }
  return manifests;
}

bool is_native(std::string_view go_name) {
  static const std::map<std::string_view, std::string_view> names = {
      {"amd64", "x86_64"}, {"386", "i386"}, {"arm64", "aarch64"}, {"ppc64le", "powerpc64le"}};
  const auto known = names.find(go_name);
  const std::string prefix = format("{}-", known == names.end() ? go_name : known->second);
  return triplet_of(native_machine()).starts_with(prefix);
}

ImageManifest choose_image(const Tarball& tarball, OpenPackage& package) {
  std::map<std::string, std::map<std::string, ImageManifest>> by_architecture;
  const bool is_docker = find_member(tarball.members, "manifest.json");
  for (const ImageManifest& manifest : is_docker ? docker_manifests(tarball) : oci_manifests(tarball)) {
    const Json config = read_json(tarball, manifest.config);
    const std::string architecture = text_field(config, "architecture");
    // Attestations are stored as images for the architecture `unknown`, or as artifacts without any.
    if (architecture == "unknown" || (!is_docker && config.empty())) continue;
    // arm comes in v6 and v7.
    const std::string variant = architecture == "arm" ? text_field(config, "variant") : "";
    by_architecture[architecture + variant].emplace(manifest.config, manifest);
  }
  if (by_architecture.empty())
    throw FormatError(is_docker ? "manifest.json" : "index.json", "lists no image");
  for (const auto& entry : by_architecture) package.variants.push_back(entry.first);
  std::ranges::stable_partition(package.variants, is_native);
  const auto chosen = by_architecture.find(package.variants.at(package.variant));
  if (chosen->second.size() > 1) {
    throw UsageError(
        format("{}: holds {} images; save one at a time", package.archive, chosen->second.size()));
  }
  if (by_architecture.size() > 1)
    package.notes.push_back(fact::is_one_of_images(package.archive, by_architecture.size(), chosen->first));
  return chosen->second.begin()->second;
}

// A whiteout hides only what the layers below have, wherever it comes in its own.
void apply_layer(const Members& members, Installer& installer) {
  PackageTree& files = installer.files;
  for (const Member& member : members) {
    const std::string_view name = base_name(member.name);
    if (!name.starts_with(kWhiteout)) continue;
    const std::string folder(directory_of('/' + member.name));
    if (name != kOpaque) {
      files.remove(join_path(folder, name.substr(kWhiteout.size())));
    } else if (files.link_status(folder).or_empty().kind == FileKind::Directory) {
      for (const DirectoryEntry& entry : files.list(folder).or_empty())
        files.remove(join_path(folder, entry.name));
    }
  }
  for (const Member& member : members) {
    if (!base_name(member.name).starts_with(kWhiteout)) installer.place(member, "/", '/' + member.name);
  }
}

}  // namespace

Tarball::Tarball(Unpacker& unpacker, bool may_be_image) {
  for (ArchiveReader reader(unpacker.file, ArchiveFormat::Tar); auto header = reader.next_member();) {
    if (may_be_image && may_be_layer(*header, reader)) {
      members.push_back(unpacker.count_member(std::move(*header)));
      layers[members.back().name] = read_layer(unpacker, reader);
    } else {
      members.push_back(unpacker.read_member(reader, std::move(*header)));
    }
  }
}

bool is_image(const Tarball& tarball) {
  return contains(bytes_of(tarball.members, "manifest.json"), "\"Layers\"") ||
         (find_member(tarball.members, "oci-layout") && find_member(tarball.members, "index.json"));
}

void install_image(const Tarball& tarball, Installer& installer) {
  OpenPackage& package = installer.package;
  const ImageManifest manifest = choose_image(tarball, package);
  for (const std::string& name : manifest.layers) {
    const Member* member = follow(tarball, name);
    if (!member) throw FormatError("the layer " + name, "is missing");
    if (const auto layer = tarball.layers.find(member->name); layer != tarball.layers.end()) {
      if (!layer->second.damage.empty())
        throw FormatError("in the layer " + name + ',', layer->second.damage);
      apply_layer(layer->second.members, installer);
    } else if (member->content.bytes.find_first_not_of('\0') != std::string_view::npos) {
      throw FormatError("the layer " + name, "is not a tar");
    }
  }
  const Json document = read_json(tarball, manifest.config);
  const Json& config = field(document, "config");
  package.variables = texts_field(config, "Env");
  if (const std::string folder = text_field(config, "WorkingDir"); is_absolute(folder)) {
    package.files->set_working_directory(folder);
  }
  for (const std::string& setting : package.variables) {
    if (setting.starts_with("LD_")) package.notes.push_back(fact::image_sets(setting));
  }
}

}  // namespace ldwhy
