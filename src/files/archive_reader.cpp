#include "files/archive_reader.hpp"

#include <exception>
#include <utility>

#include "support/format.hpp"

#if LDWHY_ARCHIVES
#include <archive.h>
#include <archive_entry.h>
#endif

namespace ldwhy {

bool may_be_tar(std::string_view head) {
  constexpr size_t kMagicOffset = 257;
  if (has_compression_magic(head)) return true;
  return head.size() > kMagicOffset && head.substr(kMagicOffset).starts_with("ustar");
}

bool starts_like_archive(std::string_view head) {
  return starts_with_any(head, {"PK\3\4", "7z\xbc\xaf\x27\x1c", "07070100"});
}

#if LDWHY_ARCHIVES

struct ArchiveReader::Source {
  // Listing a zip reads a few bytes after each jump, and unpacking reads on.
  static constexpr size_t kSmallestRead = 4096;
  static constexpr size_t kLargestRead = size_t{256} << 10;

  const ArchiveFile* file = nullptr;
  ArchiveReader* outer = nullptr;
  int64_t position = 0;
  size_t next_read = kSmallestRead;
  std::string buffer{};
  std::exception_ptr failure{};  // Kept until libarchive, which is C, has returned.

  std::string_view next_bytes() {
    if (outer) return outer->next_block().value_or(Block()).bytes;
    buffer.resize(kLargestRead);
    const size_t count = file->content->read_at(static_cast<uint64_t>(position), {buffer.data(), next_read});
    position += static_cast<int64_t>(count);
    next_read = std::min(next_read * 2, kLargestRead);
    return {buffer.data(), count};
  }

  static la_ssize_t read(archive* /*reader*/, void* self, const void** start) {
    auto& source = *static_cast<Source*>(self);
    try {
      const std::string_view bytes = source.next_bytes();
      *start = bytes.data();
      return static_cast<la_ssize_t>(bytes.size());
    } catch (...) {
      source.failure = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  static la_int64_t seek(archive* /*reader*/, void* self, la_int64_t offset, int whence) {
    auto& source = *static_cast<Source*>(self);
    const auto size = static_cast<int64_t>(source.file->size);
    const int64_t base = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? source.position : size;
    if (offset < -base || offset > size - base) return ARCHIVE_FATAL;
    source.next_read = kSmallestRead;
    return source.position = base + offset;
  }

  // Stops at the end, so that libarchive notices a file that was cut short.
  static la_int64_t skip(archive* reader, void* self, la_int64_t count) {
    const auto& source = *static_cast<Source*>(self);
    count = std::clamp<int64_t>(static_cast<int64_t>(source.file->size) - source.position, 0, count);
    return seek(reader, self, count, SEEK_CUR) < 0 ? 0 : count;
  }
};

namespace {

std::string text_of(const char* text) { return text ? text : ""; }

MemberKind kind_of(archive_entry* entry) {
  if (archive_entry_hardlink(entry)) return MemberKind::HardLink;
  switch (archive_entry_filetype(entry)) {
    case AE_IFREG: return MemberKind::File;
    case AE_IFDIR: return MemberKind::Directory;
    case AE_IFLNK: return MemberKind::Symlink;
    default: return MemberKind::Special;
  }
}

void support_compression(archive* reader) {
  for (const auto support : {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                             archive_read_support_filter_xz, archive_read_support_filter_zstd}) {
    // A libarchive that was built without one of them would start a program for it.
    if (support(reader) != ARCHIVE_OK) throw UsageError(text_of(archive_error_string(reader)));
  }
}

bool has_capabilities(archive_entry* entry) {
  const char* name = nullptr;
  const void* value = nullptr;
  size_t size = 0;
  archive_entry_xattr_reset(entry);
  while (archive_entry_xattr_next(entry, &name, &value, &size) == ARCHIVE_OK) {
    if (text_of(name) == "security.capability") return true;
  }
  return false;
}

}  // namespace

ArchiveReader::ArchiveReader(const ArchiveFile& file, ArchiveFormat format)
    : source_(std::make_shared<Source>(Source{.file = &file})) {
  open(format);
}

ArchiveReader::ArchiveReader(ArchiveReader* outer)
    : source_(std::make_shared<Source>(Source{.outer = outer})) {
  open(ArchiveFormat::Tar);
}

ArchiveReader::ArchiveReader(std::string_view bytes)
    : source_(std::make_shared<Source>()), archive_(archive_read_new(), archive_read_free) {
  archive* reader = archive_.get();
  for (const auto support : {archive_read_support_format_tar, archive_read_support_format_zip,
                             archive_read_support_format_7zip, archive_read_support_format_cpio})
    support(reader);
  support_compression(reader);
  if (may_be_tar(bytes.substr(0, kHeadSize))) {
    archive_read_support_format_raw(reader);
    archive_read_support_format_empty(reader);
  }
  if (archive_read_open_memory(reader, bytes.data(), bytes.size()) != ARCHIVE_OK) fail();
}

void ArchiveReader::open(ArchiveFormat format) {
  archive_.reset(archive_read_new(), archive_read_free);
  archive* reader = archive_.get();
  if (format == ArchiveFormat::Zip) archive_read_support_format_zip_seekable(reader);
  if (format == ArchiveFormat::Ar) archive_read_support_format_ar(reader);
  if (format == ArchiveFormat::Iso) archive_read_support_format_iso9660(reader);
  if (format == ArchiveFormat::Tar) {
    archive_read_support_format_tar(reader);
    support_compression(reader);
  }
  archive_read_set_callback_data(reader, source_.get());
  archive_read_set_read_callback(reader, Source::read);
  if (source_->file) {
    archive_read_set_seek_callback(reader, Source::seek);
    archive_read_set_skip_callback(reader, Source::skip);
  }
  if (archive_read_open1(reader) == ARCHIVE_OK) return;
  if (format != ArchiveFormat::Zip || source_->failure) fail();
  throw FormatError("the list of members that ends a zip file", "is missing: it is cut short, or no zip");
}

void ArchiveReader::fail() const {
  if (source_->failure) std::rethrow_exception(source_->failure);
  const std::string reason = text_of(archive_error_string(archive_.get()));
  throw FormatError(member_.empty() ? "the archive" : "the archive, at " + member_ + ",",
                    format("cannot be unpacked: {}", reason.empty() ? "it is cut short" : reason));
}

bool ArchiveReader::ends_without_padding() {
  constexpr int64_t kTarBlock = 512;
  has_ended_ = allows_missing_padding_ && !source_->failure && member_end_ % kTarBlock != 0 &&
               archive_filter_bytes(archive_.get(), 0) == member_end_;
  return has_ended_;
}

std::optional<MemberHeader> ArchiveReader::next_member() {
  if (has_ended_) return std::nullopt;
  peeked_.reset();
  member_ended_ = false;
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(archive_.get(), &entry);
  if (status == ARCHIVE_EOF || (status == ARCHIVE_FATAL && ends_without_padding())) return std::nullopt;
  if (status != ARCHIVE_OK && status != ARCHIVE_WARN) fail();
  if (!archive_entry_pathname(entry)) fail();
  member_ = archive_entry_pathname(entry);
  if (__builtin_add_overflow(archive_filter_bytes(archive_.get(), 0), archive_entry_size(entry),
                             &member_end_))
    fail();
  const MemberKind kind = kind_of(entry);
  return MemberHeader{.name = member_,
                      .kind = kind,
                      .target = text_of((kind == MemberKind::HardLink ? archive_entry_hardlink
                                                                      : archive_entry_symlink)(entry)),
                      .size = static_cast<uint64_t>(archive_entry_size(entry)),
                      .attributes = {.mode = archive_entry_perm(entry),
                                     .owner = static_cast<uint32_t>(archive_entry_uid(entry)),
                                     .group = static_cast<uint32_t>(archive_entry_gid(entry)),
                                     .has_capabilities = has_capabilities(entry)}};
}

std::optional<ArchiveReader::Block> ArchiveReader::next_block() {
  if (peeked_) return std::exchange(peeked_, std::nullopt);
  while (!member_ended_) {
    const void* start = nullptr;
    size_t size = 0;
    la_int64_t offset = 0;
    const int status = archive_read_data_block(archive_.get(), &start, &size, &offset);
    member_ended_ = status == ARCHIVE_EOF || (status == ARCHIVE_FATAL && ends_without_padding());
    if (status != ARCHIVE_OK && !member_ended_) fail();
    if (status == ARCHIVE_OK && size != 0) {
      return Block{static_cast<uint64_t>(offset), {static_cast<const char*>(start), size}};
    }
  }
  return std::nullopt;
}

#else

ArchiveReader::ArchiveReader(const ArchiveFile& file, ArchiveFormat /*format*/) {
  throw UsageError(file.path + ": this ldwhy was built with LDWHY_ARCHIVES=OFF, and cannot read packages");
}
ArchiveReader::ArchiveReader(ArchiveReader* /*outer*/) {}
ArchiveReader::ArchiveReader(std::string_view /*bytes*/) {
  throw FormatError("the archive", "cannot be read by an ldwhy that was built with LDWHY_ARCHIVES=OFF");
}
std::optional<MemberHeader> ArchiveReader::next_member() { return std::nullopt; }
std::optional<ArchiveReader::Block> ArchiveReader::next_block() { return std::nullopt; }

#endif

std::string_view ArchiveReader::peek() {
  peeked_ = next_block();
  return peeked_ ? peeked_->bytes : "";
}

}  // namespace ldwhy
