#include "formats/pe/pe_binary.hpp"

#include "formats/pe/resources.hpp"
#include "support/format.hpp"

namespace ldwhy {

PeBinary::PeBinary(std::string_view content) : bytes_(content) {
  try {
    file.emplace(content);
    exports_.emplace(*file);
    imports_.emplace(*file);
  } catch (const FormatError& error) {
    damage_ = error.what();
  }
}

Binary::Kind PeBinary::kind() const {
  if (!file) return Kind::Other;
  return file->is_library() ? Kind::Library : Kind::Program;
}

bool PeBinary::fits_with(const Binary& other) const {
  return other.is_for_windows() && Binary::fits_with(other);
}

bool PeBinary::is_meant_to_be_loaded() const {
  constexpr uint16_t kWindowed = 2, kConsole = 3;
  if (is_of_wine() && !(file && file->is_executable_image())) return false;
  if (!is_dynamic()) return true;
  const bool holds_only_resources =
      file->entry_point == 0 && imports().empty() && file->table(PeFile::Table::Exports).address == 0;
  // The other subsystems are those of drivers and firmware.
  return (file->subsystem == kWindowed || file->subsystem == kConsole) && !holds_only_resources &&
         !is_managed_only();
}

std::string PeBinary::file_version() const {
  return file ? unless_damaged([&] { return read_file_version(*file); }) : "";
}

std::string PeBinary::toolset() const {
  // GNU ld gives its own release, which starts with 2.
  constexpr uint8_t kFirstOfMicrosoft = 6;
  if (!file || file->linker_major < kFirstOfMicrosoft || is_managed_only()) return "";
  return format("{}.{}", file->linker_major, file->linker_minor);
}

std::string_view PeBinary::section(std::string_view name) const {
  if (!file) return {};
  const auto found = std::ranges::find(file->sections, name, &PeSection::name);
  return found == file->sections.end() ? "" : unless_damaged([&] { return file->contents(*found); });
}

std::span<const ImportedLibrary> PeBinary::imports() const {
  return imports_ ? std::span(imports_->libraries) : std::span<const ImportedLibrary>();
}

std::vector<std::string_view> PeBinary::libraries(bool delayed) const {
  std::vector<std::string_view> names;
  for (const ImportedLibrary& library : imports()) {
    if (library.is_delayed == delayed) add_once(names, library.name);
  }
  return names;
}

void PeBinary::for_each_import(const ImportVisitor& visit) const {
  for (const ImportedLibrary& library : imports()) {
    for (const std::string_view symbol : library.symbols)
      visit({.name = symbol, .library = library.name, .is_delayed = library.is_delayed});
  }
}

void PeBinary::for_each_export(const DefinitionVisitor& visit) const {
  if (exports_) unless_damaged([&] { exports_->for_each(visit); });
}

std::optional<Definition> PeBinary::look_up(const HashedName& name, std::string_view /*version*/) const {
  return exports_ ? unless_damaged([&] { return exports_->find(name.text); }) : std::nullopt;
}

const Manifest& PeBinary::manifest() const {
  return manifest_.get(
      [&] { return parse_manifest(file ? unless_damaged([&] { return read_manifest(*file); }) : ""); });
}

bool PeBinary::is_of_wine() const {
  constexpr size_t kAfterDosHeader = 64;
  return starts_with_any(bytes_.substr(std::min(kAfterDosHeader, bytes_.size())),
                         {"Wine builtin DLL", "Wine placeholder DLL"});
}

}  // namespace ldwhy
