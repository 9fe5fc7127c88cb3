#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace ldwhy {

// The result of `read`, or an empty one if it meets damage.
template <class Read>
auto unless_damaged(const Read& read) -> decltype(read()) {
  try {
    return read();
  } catch (const FormatError&) {
    return decltype(read())();
  }
}

// The machine that ldwhy itself was built for, named as Binary::machine would.
const std::string& native_machine();

// "x86_64-linux-gnu" for "x86-64". Empty for a machine that ldwhy does not model.
std::string_view triplet_of(std::string_view machine);

uint32_t gnu_hash(std::string_view name);

// Hashed once, to be looked up in thousands of libraries.
struct HashedName {
  std::string_view text;
  uint32_t hash = 0;

  HashedName() = default;
  explicit HashedName(std::string_view name) : text(name), hash(gnu_hash(name)) {}
  HashedName(std::string_view name, uint32_t known_gnu_hash) : text(name), hash(known_gnu_hash) {}
};

struct Import {
  std::string_view name;  // "#12" for an import by ordinal.
  std::string_view version{};
  std::string_view library{};  // Where the file says which.
  bool is_weak = false;
  bool is_delayed = false;  // Its library is loaded at the first call.
};

struct Definition {
  std::string_view name;
  std::string_view version{};
  bool is_default_version = true;
  bool is_weak = false;  // Or unique: one of several copies.
  bool is_local = false;
  bool is_function = false;
  bool is_absolute = false;  // A mere number, such as the mark of a version.
  uint64_t size = 0;
  std::string_view forwarded_to{};  // "ntdll.RtlFreeHeap": another library has it.
};

struct VersionNeed {
  std::string_view name{};
  std::string_view library{};
  bool is_weak = false;
};

using ImportVisitor = std::function<void(const Import&)>;
using DefinitionVisitor = std::function<void(const Definition&)>;

// A file of any format. No method throws: an answer ends where damage starts. The views point into the file.
class Binary {
 public:
  // A program is meant to be started rather than opened. Some libraries, such as libc.so.6, can be too.
  enum class Kind : uint8_t { Program, Library, Archive, Object, Other };

  Binary() = default;
  Binary(const Binary&) = delete;
  Binary& operator=(const Binary&) = delete;
  virtual ~Binary() = default;

  virtual Kind kind() const = 0;
  bool is_program() const { return kind() == Kind::Program; }
  virtual std::string_view bytes() const = 0;
  // A PE file, which Windows' loader judges.
  virtual bool is_for_windows() const { return false; }

  // "x86-64". Empty if the file does not show it.
  virtual std::string machine() const = 0;

  // Whether the two could be in one process. An archive or object file that shows no machine fits any.
  virtual bool fits_with(const Binary& other) const {
    return machine() == other.machine() || machine().empty() || other.machine().empty();
  }

  // The operating system that it names, if that is not the usual one of its format.
  virtual std::string_view other_system() const { return {}; }
  // The size that its headers require of it.
  virtual uint64_t stated_size() const { return 0; }
  // Why parsing stopped, naming the field.
  virtual std::string_view damage() const { return {}; }

  // Whether it has tables for a loader, and they could be read.
  virtual bool is_dynamic() const { return false; }
  virtual bool names_loader() const { return false; }

  // Not so debug files, firmware and GPU code.
  virtual bool is_meant_to_be_loaded() const { return false; }

  virtual std::string_view own_name() const { return {}; }
  virtual std::vector<std::string_view> needs() const { return {}; }
  // Those that are loaded at their first call.
  virtual std::vector<std::string_view> delayed_needs() const { return {}; }
  bool depends_on(std::string_view name) const { return has(needs(), name); }

  // "14.26.28720.3", from its version resource, and "14.44" for the linker of Microsoft's that made it.
  virtual std::string file_version() const { return {}; }
  virtual std::string toolset() const { return {}; }

  // The entries of its run path, as written.
  virtual std::vector<std::string_view> search_folders() const { return {}; }

  virtual std::vector<std::string_view> versions() const { return {}; }
  virtual std::vector<VersionNeed> version_needs() const { return {}; }
  virtual std::string_view section(std::string_view /*name*/) const { return {}; }

  // What it may fail to find. A name comes once for each way in which it is used.
  virtual void for_each_import(const ImportVisitor& visit) const = 0;
  virtual size_t count_imports() const {
    size_t count = 0;
    for_each_import([&](const Import&) { ++count; });
    return count;
  }
  virtual bool imports(const HashedName& name) const {
    bool found = false;
    for_each_import([&](const Import& symbol) { found = found || symbol.name == name.text; });
    return found;
  }
  virtual void for_each_export(const DefinitionVisitor& visit) const = 0;

  // The static symbol table of a program or library, which repeats its exports, or else the local symbols.
  virtual void for_each_hidden_definition(const DefinitionVisitor& visit) const = 0;

  // Without a version any will do, the default first. With one, what a loader or linker would accept for it,
  // which for a loader may be a definition that has none.
  std::optional<Definition> find_export(const HashedName& name, std::string_view version = "") const {
    return look_up(name, version);
  }

  // Under any version.
  virtual bool exports_any(std::span<const HashedName> names) const {
    return std::ranges::any_of(names, [&](const HashedName& name) { return look_up(name, "").has_value(); });
  }

 private:
  virtual std::optional<Definition> look_up(const HashedName& name, std::string_view version) const = 0;
};

}  // namespace ldwhy
