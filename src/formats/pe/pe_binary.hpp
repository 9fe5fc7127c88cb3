#pragma once

#include <span>
#include <typeinfo>

#include "formats/pe/exports.hpp"
#include "formats/pe/imports.hpp"
#include "formats/pe/manifest.hpp"
#include "support/memo.hpp"

namespace ldwhy {

// A program or DLL of Windows, parsed as far as it allows. Only its headers and imports are read at once.
class PeBinary final : public Binary {
 public:
  // `content` must outlive it.
  explicit PeBinary(std::string_view content);

  std::optional<PeFile> file;

  Kind kind() const override;
  std::string_view bytes() const override { return bytes_; }
  bool is_for_windows() const override { return true; }
  std::string machine() const override { return file ? file->machine_name() : ""; }
  bool fits_with(const Binary& other) const override;
  uint64_t stated_size() const override { return file ? file->loaded_extent() : 0; }
  std::string_view damage() const override { return damage_; }
  bool is_dynamic() const override { return imports_ && exports_; }
  bool names_loader() const override { return is_program(); }
  bool is_meant_to_be_loaded() const override;
  std::vector<std::string_view> needs() const override { return libraries(false); }
  std::vector<std::string_view> delayed_needs() const override { return libraries(true); }
  std::string file_version() const override;
  std::string toolset() const override;
  std::string_view section(std::string_view name) const override;
  void for_each_import(const ImportVisitor& visit) const override;
  void for_each_export(const DefinitionVisitor& visit) const override;
  void for_each_hidden_definition(const DefinitionVisitor& /*visit*/) const override {}

  std::span<const ImportedLibrary> imports() const;
  const Manifest& manifest() const;
  bool is_managed_only() const { return file && file->is_managed_only(); }
  // One of wine's own libraries, which stands in for Microsoft's.
  bool is_of_wine() const;

 private:
  std::optional<Definition> look_up(const HashedName& name, std::string_view version) const override;
  std::vector<std::string_view> libraries(bool delayed) const;

  std::string_view bytes_;
  std::string damage_;
  std::optional<PeImports> imports_;
  std::optional<PeExports> exports_;
  Lazy<Manifest> manifest_;
};

// Null for a file of another format.
inline const PeBinary* if_pe(const Binary& binary) {
  return typeid(binary) == typeid(PeBinary) ? static_cast<const PeBinary*>(&binary) : nullptr;
}

}  // namespace ldwhy
