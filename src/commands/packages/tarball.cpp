#include "commands/packages/tarball.hpp"

#include "support/errors.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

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

}  // namespace ldwhy
