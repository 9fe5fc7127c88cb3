#include <set>

#include "commands/packages/installer.hpp"
#include "commands/packages/json_member.hpp"
#include "findings/facts/bundles.hpp"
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

template <class... Source>
Tarball::Layer read_layer(Unpacker& unpacker, const Source&... source) {
  try {
    ArchiveReader reader(source...);
    reader.allow_missing_padding();
    return {unpacker.read_members(reader)};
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

// skopeo's folders hold each blob at the top.
std::string blob_of(const Tarball& tarball, const Json& descriptor) {
  const std::string name = "blobs/" + replace_all(text_field(descriptor, "digest"), ":", "/");
  return std::string(find_member(tarball.members, "index.json") ? name : base_name(name));
}

// Attestations, signatures and charts are stored like images, with a configuration of their own kind.
bool is_artifact(const Json& manifest) {
  const std::string kind = text_field(field(manifest, "config"), "mediaType");
  return !kind.empty() && !contains(kind, "image.config") && !contains(kind, "container.image");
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
  for (Strings pending{find_member(tarball.members, "index.json") ? "index.json" : "manifest.json"};
       !pending.empty();) {
    const Json document = read_json(tarball, pending.back());
    pending.pop_back();
    for (const Json& descriptor : field(document, "manifests")) {
      const std::string blob = blob_of(tarball, descriptor);
      for (const std::string& name : {blob, blob + ".manifest.json"}) {
        if (follow(tarball, name) && seen.insert(name).second) pending.push_back(name);
      }
    }
    if (!document.contains("layers") || is_artifact(document)) continue;
    manifests.push_back({blob_of(tarball, field(document, "config")), {}});
    for (const Json& layer : field(document, "layers"))
      manifests.back().layers.push_back(blob_of(tarball, layer));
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

// arm comes in v6 and v7. Of the others, only what asks for more than the baseline is set apart.
std::string architecture_of(const Json& config) {
  const std::string name = text_field(config, "architecture");
  const std::string variant = text_field(config, "variant");
  return name != "arm" && (variant == "v1" || variant == "v8") ? name : name + variant;
}

ImageManifest choose_image(const Tarball& tarball, OpenPackage& package) {
  std::map<std::string, std::map<std::string, ImageManifest>> by_architecture;
  Strings other_systems;
  const bool is_docker = contains(bytes_of(tarball.members, "manifest.json"), "\"Layers\"");
  for (const ImageManifest& manifest : is_docker ? docker_manifests(tarball) : oci_manifests(tarball)) {
    const Json config = read_json(tarball, manifest.config);
    const std::string architecture = architecture_of(config);
    const std::string system = text_field(config, "os");
    // Older attestations are images for the platform `unknown`, and signatures are for none.
    if (architecture == "unknown" || system == "unknown" || (!is_docker && architecture.empty())) continue;
    if (system.empty() || system == "linux") {
      by_architecture[architecture].emplace(manifest.config, manifest);
    } else {
      add_once(other_systems, format("{}/{}", system, architecture));
    }
  }
  if (by_architecture.empty() && !other_systems.empty()) {
    throw UsageError(format("{}: not examined: it is for {}, and ldwhy judges only images for Linux",
                            package.archive, list_of(other_systems)));
  }
  if (by_architecture.empty())
    throw FormatError(is_docker ? "manifest.json" : "index.json", "lists no image");
  if (!other_systems.empty())
    package.notes.push_back(fact::other_images_passed_over(package.archive, other_systems));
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
      layers[members.back().name] = read_layer(unpacker, &reader);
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
    Tarball::Layer on_disk;
    const auto unpacked = tarball.layers.find(member->name);
    const Tarball::Layer* layer = unpacked == tarball.layers.end() ? nullptr : &unpacked->second;
    if (tarball.folder && may_be_tar(member->content.bytes)) {
      const ArchiveFile blob(join_path(package.archive, member->name));
      on_disk = read_layer(*tarball.folder, blob, ArchiveFormat::Tar);
      layer = &on_disk;
    }
    if (layer) {
      if (!layer->damage.empty()) throw FormatError("in the layer " + name + ',', layer->damage);
      apply_layer(layer->members, installer);
    } else if (member->content.bytes.find_first_not_of('\0') != std::string_view::npos) {
      throw FormatError("the layer " + name, "is not a tar");
    }
  }
  const Json document = read_json(tarball, manifest.config);
  const Json& config = field(document, "config");
  package.variables = texts_field(config, "Env");
  Strings command = texts_field(config, "Entrypoint");
  append(command, texts_field(config, "Cmd"));
  if (!command.empty()) package.entry_point = command[0];
  if (const std::string folder = text_field(config, "WorkingDir"); is_absolute(folder)) {
    package.files->set_working_directory(folder);
  }
  for (const std::string& setting : package.variables) {
    if (setting.starts_with("LD_")) package.notes.push_back(fact::image_sets(setting));
  }
}

}  // namespace ldwhy
