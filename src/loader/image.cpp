#include "loader/image.hpp"

#include <cerrno>

#include "support/errors.hpp"

namespace ldwhy {

namespace {

// The e_ident that the rest of the header implies, if it has another. Empty otherwise.
std::string corrected_identification(std::string_view bytes) {
  if (bytes.size() < sizeof(Elf64_Ehdr)) return "";
  for (const char elf_class : {'\2', '\1'}) {
    for (const char encoding : {'\1', '\2'}) {
      const std::string start = std::string(ELFMAG) + elf_class + encoding;
      const ElfHeader header =
          read_elf_header(start + std::string(bytes.substr(start.size(), sizeof(Elf64_Ehdr))));
      if ((header.type == ET_DYN || header.type == ET_EXEC) && find_architecture(header) &&
          header.segment_entry_size == header.expected_segment_entry_size())
        return bytes.starts_with(start) ? "" : start;
    }
  }
  return "";
}

}  // namespace

Image::Image(FileContent content, const FileStatus& file_status)
    : status(file_status), content_(std::move(content)) {
  std::string_view parsed = bytes();
  // musl never reads e_ident, and loads such a file.
  if (const std::string start = corrected_identification(parsed); !start.empty()) {
    const auto both = std::make_shared<std::pair<FileContent, std::string>>(content_, parsed);
    parsed = both->second.replace(0, start.size(), start);
    content_.storage = both;
    damage = "e_ident contradicts the rest of the ELF header";
  }
  try {
    header = read_elf_header(parsed);
    architecture = find_architecture(*header);
    elf.emplace(parsed);
    notes = read_notes(*elf);
    if (const Segment* segment = find_segment(PT_DYNAMIC); segment && segment->file_size != 0) {
      dynamic = read_dynamic(*elf);
    }
  } catch (const FormatError& error) {
    damage = error.what();
  }
}

Image::Image(const ElfHeader& like, std::string_view c_library)
    : header(like), dynamic(DynamicInfo()), architecture(find_architecture(like)) {
  dynamic->dependencies.push_back({c_library});
}

bool Image::is_program() const {
  if (!header || header->type != ET_DYN) return header && header->type == ET_EXEC;
  if (!dynamic) return find_segment(PT_INTERP) != nullptr;
  // Linkers from before DF_1_PIE give a program away by its DT_DEBUG.
  return (dynamic->flags_1 & DF_1_PIE) || (find_segment(PT_INTERP) && dynamic->has_debug_entry);
}

bool Image::wants_executable_stack() const {
  if (const Segment* stack = find_segment(PT_GNU_STACK)) return stack->flags & PF_X;
  return elf && architecture && architecture->stack_executable_by_default;
}

bool Image::fits_with(const Image& other) const {
  return architecture && architecture == other.architecture &&
         same_calling_convention(*header, *other.header);
}

const References& Image::references(ReferenceFilter filter) const {
  const Lazy<References>& cached = filter == ReferenceFilter::All ? all_references_ : fallible_references_;
  return cached.get([&] { return collect_references(*dynamic, *architecture, filter); });
}

IoResult<const Image*> ImageCache::open(std::string_view name) const {
  return by_path_.get(name, [&]() -> IoResult<const Image*> {
    const std::string path(name);
    const auto status = files_.status(path);
    if (!status) return {.error = status.error};
    if (status->kind != FileKind::Regular)
      return {.error = status->kind == FileKind::Directory ? EISDIR : ENODEV};
    const auto& image = by_identity_.get(status->id, [&]() -> IoResult<std::unique_ptr<Image>> {
      auto content = files_.read(path);
      if (!content) return {.error = content.error};
      return {std::make_unique<Image>(std::move(content.value), *status)};
    });
    return {image.value.get(), image.error};
  });
}

IoResult<const Image*> ImageCache::open_if(const std::string& path, HeadTest accepts) const {
  if (const auto* known = by_path_.if_ready(path); known && *known)
    return accepts((**known)->bytes().substr(0, kHeadSize)) ? *known
                                                            : IoResult<const Image*>{.error = ENOEXEC};
  auto file = files_.read_if(path, accepts);
  if (!file) return {.error = file.error};
  const auto& image = by_identity_.get(file->status.id, [&]() -> IoResult<std::unique_ptr<Image>> {
    return {std::make_unique<Image>(std::move(file.value.content), file->status)};
  });
  return by_path_.get(path, [&] { return IoResult<const Image*>{image.value.get(), image.error}; });
}

const Image& ImageCache::open_named(const std::string& path) const {
  const auto image = open(path);
  if (!image) throw UsageError(describe_io_error(files_, path, image.error));
  return **image;
}

}  // namespace ldwhy
