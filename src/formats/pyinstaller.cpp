#include "formats/pyinstaller.hpp"

#include <memory>
#include <utility>

#include "formats/elf/sections.hpp"
#include "support/bytes.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

#if LDWHY_ARCHIVES
#define ZLIB_CONST
#include <zlib.h>
#endif

// Source: PyInstaller's CArchive, as its bootloader reads it.
namespace ldwhy {
namespace {

constexpr char kNativeCode = 'b';
constexpr char kSymlink = 'n';
constexpr char kOption = 'o';
constexpr char kInOtherProgram = 'd';

struct Entry {
  std::string_view name;
  char type;
  bool is_compressed;
  uint32_t size;
  std::string_view stored;
};

struct Archive {
  std::vector<Entry> entries;
  std::string_view python;
};

std::string_view up_to_null(std::string_view text) { return text.substr(0, text.find('\0')); }

// It is found from the file's end, since the section headers may be lost.
Archive read_archive(std::string_view program) {
  constexpr std::string_view kCookie = "MEI\014\013\012\013\016";
  constexpr uint64_t kCookieSize = 88;
  constexpr uint64_t kFixedFields = 18;
  const char* const field = "PyInstaller's table of contents";
  const Bytes file(program, std::endian::big);
  const size_t at = program.rfind(kCookie);
  const Bytes cookie = file.slice(at, kCookieSize, field);
  const Bytes bytes = file.slice(at + kCookieSize - cookie.u32(8, field), cookie.u32(8, field), field);
  std::vector<Entry> entries;
  for (Bytes table = bytes.slice(cookie.u32(12, field), cookie.u32(16, field), field); !table.empty();) {
    const Bytes record = table.slice(0, table.u32(0, field), field);
    const std::string_view name = record.from(kFixedFields, field).view();
    entries.push_back({up_to_null(name), static_cast<char>(record.u8(17, field)), record.u8(16, field) != 0,
                       record.u32(12, field),
                       bytes.slice(record.u32(4, field), record.u32(8, field), field).view()});
    table = table.from(record.size(), field);
  }
  return {std::move(entries), up_to_null(cookie.from(24, field).view())};
}

bool is_bootloader(std::string_view program) try {
  const ElfSections sections{ElfFile(program)};
  return std::ranges::any_of(sections.all(),
                             [&](const Section& one) { return sections.name(one) == kPyInstallerSection; });
} catch (const FormatError&) {
  // A download that was cut short loses the section headers first.
  constexpr size_t kLargestBootloader = size_t{1} << 20;
  return contains(program.substr(0, kLargestBootloader), "_pyi_main_co");
}

#if LDWHY_ARCHIVES

FileContent inflated(const Entry& entry, const MemberHeader& header, Unpacker& unpacker) {
  z_stream stream{};
  stream.next_in = reinterpret_cast<const Bytef*>(entry.stored.data());
  stream.avail_in = static_cast<uInt>(entry.stored.size());
  int status = inflateInit(&stream);
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> owner(&stream, inflateEnd);
  std::string block(std::min<size_t>(entry.size + size_t{1}, size_t{1} << 18), '\0');
  return unpacker.read_blocks(header, [&]() -> std::optional<ArchiveReader::Block> {
    const uint64_t offset = stream.total_out;
    if (status == Z_STREAM_END && offset == entry.size) return std::nullopt;
    if (status != Z_OK) throw FormatError("the member " + header.name, "cannot be unpacked");
    stream.next_out = reinterpret_cast<Bytef*>(block.data());
    stream.avail_out = static_cast<uInt>(block.size());
    status = inflate(&stream, Z_NO_FLUSH);
    return ArchiveReader::Block{offset, std::string_view(block).substr(0, block.size() - stream.avail_out)};
  });
}

#else

FileContent inflated(const Entry&, const MemberHeader&, Unpacker& unpacker) {
  throw UsageError(unpacker.file.path +
                   ": this ldwhy was built with LDWHY_ARCHIVES=OFF, and cannot read packages");
}

#endif

FileContent content_of(const Entry& entry, const MemberHeader& header, Unpacker& unpacker) {
  if (entry.is_compressed) return inflated(entry, header, unpacker);
  std::optional block = ArchiveReader::Block{0, entry.stored};
  return unpacker.read_blocks(header, [&] { return std::exchange(block, std::nullopt); });
}

}  // namespace

std::optional<PyInstallerLayout> pyinstaller_layout(std::string_view program) try {
  if (!is_bootloader(program)) return std::nullopt;
  const Archive archive = read_archive(program);
  if (has(archive.entries, kInOtherProgram, &Entry::type)) return std::nullopt;
  PyInstallerLayout layout{.carries_libraries = has(archive.entries, kNativeCode, &Entry::type),
                           .python = archive.python};
  constexpr std::string_view kFolderOption = "pyi-contents-directory ";
  for (const Entry& entry : archive.entries) {
    if (entry.type == kOption && entry.name.starts_with(kFolderOption))
      layout.folder = entry.name.substr(kFolderOption.size());
  }
  return layout;
} catch (const FormatError&) {
  return PyInstallerLayout();
}

Members unpack_pyinstaller_program(std::string_view program, Unpacker& unpacker) {
  constexpr uint32_t kLongestPath = 4096;
  Members members;
  for (const Entry& entry : read_archive(program).entries) {
    if (entry.type != kNativeCode && (entry.type != kSymlink || entry.size > kLongestPath)) continue;
    MemberHeader header;
    header.name = entry.name;
    header.size = entry.size;
    header.attributes.mode = 0755;
    Member& member = members.emplace_back(unpacker.count_member(std::move(header)));
    member.content = content_of(entry, member, unpacker);
    if (entry.type != kSymlink) continue;
    member.kind = MemberKind::Symlink;
    member.target = up_to_null(member.content.bytes);
  }
  return members;
}

}  // namespace ldwhy
