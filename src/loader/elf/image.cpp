#include "loader/elf/image.hpp"

#include <cerrno>

#include "formats/elf/sections.hpp"
#include "loader/elf/lookup.hpp"
#include "support/text.hpp"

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
    damage_ = "e_ident contradicts the rest of the ELF header";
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
    damage_ = error.what();
  }
}

Image::Image(const ElfHeader& like, std::string_view c_library)
    : header(like), dynamic(DynamicInfo()), architecture(find_architecture(like)) {
  dynamic->dependencies.push_back({c_library});
}

Binary::Kind Image::kind() const {
  if (header && header->type == ET_EXEC) return Kind::Program;
  if (!elf || header->type != ET_DYN) return Kind::Other;
  // Linkers from before DF_1_PIE give a program away by its DT_DEBUG.
  const bool is_pie = (dynamic && (dynamic->flags_1 & DF_1_PIE)) ||
                      (names_loader() && (!dynamic || dynamic->has_debug_entry));
  return is_pie ? Kind::Program : Kind::Library;
}

bool Image::is_meant_to_be_loaded() const {
  // Guile keeps its bytecode in such files, and maps them itself.
  if (header && header->machine == EM_NONE && static_cast<uint8_t>(bytes()[EI_OSABI]) == ELFOSABI_STANDALONE)
    return false;
  if (!elf) return true;
  if (elf->is_debug_file() || header->machine == EM_CUDA || header->machine == EM_AMDGPU) return false;
  return find_segment(PT_DYNAMIC) || architecture;
}

bool Image::wants_executable_stack() const {
  if (const Segment* stack = find_segment(PT_GNU_STACK)) return stack->flags & PF_X;
  return elf && architecture && architecture->stack_executable_by_default;
}

std::string_view Image::other_system() const {
  switch (header ? bytes()[EI_OSABI] : ELFOSABI_NONE) {
    case ELFOSABI_FREEBSD: return "FreeBSD";
    case ELFOSABI_NETBSD: return "NetBSD";
    case ELFOSABI_OPENBSD: return "OpenBSD";
    case ELFOSABI_SOLARIS: return "Solaris";
    default: return notes.for_another_system ? "another operating system" : "";
  }
}

bool Image::fits_with(const Binary& other) const {
  const Image* image = if_image(other);
  if (!image) return Binary::fits_with(other);
  return architecture && architecture == image->architecture &&
         same_calling_convention(*header, *image->header);
}

std::vector<std::string_view> Image::needs() const {
  if (!dynamic) return {};
  std::vector<std::string_view> names(dynamic->dependencies.size());
  std::ranges::transform(dynamic->dependencies, names.begin(), &ElfDependency::name);
  return names;
}

std::vector<std::string_view> Image::search_folders() const {
  if (!dynamic || dynamic->run_path().empty()) return {};
  return split(dynamic->run_path(), ":");
}

std::vector<std::string_view> Image::versions() const {
  if (!dynamic) return {};
  std::vector<std::string_view> names;
  for (const Version& version : dynamic->versions.defined()) {
    if (!version.base) names.push_back(version.name);
  }
  return names;
}

std::vector<VersionNeed> Image::version_needs() const {
  if (!dynamic) return {};
  std::vector<VersionNeed> list;
  for (const Version& version : dynamic->versions.needed()) list.push_back(as_need(&version));
  return list;
}

std::string_view Image::section(std::string_view name) const {
  if (!elf) return {};
  return unless_damaged([&]() -> std::string_view {
    const ElfSections sections(*elf);
    for (const Section& section : sections.all()) {
      if (sections.name(section) == name) return sections.contents(section).view();
    }
    return {};
  });
}

void Image::for_each_import(const ImportVisitor& visit) const {
  if (!dynamic || !architecture) return;
  unless_damaged([&] {
    for (const Reference& reference : references(ReferenceFilter::ThatCanFail).list) {
      if (reference.symbol == 0) continue;
      const VersionNeed version = as_need(dynamic->versions.of_symbol(reference.symbol));
      visit({dynamic->symbols.name_at(reference.symbol), version.name, version.library, reference.weak});
    }
  });
}

size_t Image::count_imports() const {
  if (!dynamic || !architecture) return 0;
  return unless_damaged([&] { return references(ReferenceFilter::ThatCanFail).list.size(); });
}

// The hashes lie together, and the names all over the file.
bool Image::imports(const HashedName& name) const {
  if (!dynamic || !architecture) return false;
  return unless_damaged([&] {
    return std::ranges::any_of(references(ReferenceFilter::ThatCanFail).list, [&](const Reference& one) {
      return one.hash == name.hash && dynamic->symbols.name_at(one.symbol) == name.text;
    });
  });
}

void Image::for_each_export(const DefinitionVisitor& visit) const {
  if (!dynamic) return;
  // The names lie in another order than their symbols.
  dynamic->symbols.strings().warm(dynamic->stated_string_size);
  unless_damaged([&] {
    dynamic->for_each_export(
        [&](std::string_view name, uint32_t index) { visit(dynamic->definition_at(index, name)); });
  });
}

void Image::for_each_hidden_definition(const DefinitionVisitor& visit) const {
  if (!elf) return;
  unless_damaged([&] {
    const SymbolTable table = ElfSections(*elf).symbol_table();
    table.for_each_definition(table.capacity(), visit);
  });
}

bool Image::exports_any(std::span<const HashedName> names) const {
  return dynamic && std::ranges::any_of(names, [&](const HashedName& name) {
           return dynamic->hash_table.may_hold(name.hash) && look_up(name, "");
         });
}

std::optional<Definition> Image::look_up(const HashedName& name, std::string_view version) const {
  if (!dynamic) return std::nullopt;
  return unless_damaged([&]() -> std::optional<Definition> {
    static const LoaderProfile recent{
        .hides_hidden_definitions = true, .accepts_absolute_zero = true, .prefers_exact_version = true};
    const Version wanted{.name = version, .hash = sysv_hash(version)};
    const auto index =
        version.empty() ? dynamic->find_export(name) : find_definition(*dynamic, {name, &wanted}, recent);
    if (!index) return std::nullopt;
    return dynamic->definition_at(*index, dynamic->symbols.name_at(*index));
  });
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
