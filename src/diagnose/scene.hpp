#pragma once

#include "diagnose/inquiry.hpp"
#include "diagnose/surroundings.hpp"

// The one question behind every cause: who wants which symbols or library, and what is on offer. A load, a
// link and a log each put it as a Scene.
namespace ldwhy {

struct Want {
  HashedName symbol;
  std::string_view version{};  // That the loader or linker insists on.
  VersionNeed stated{};        // As the user has it, with the library that was meant where that shows.
  const Fault* fault = nullptr;
  bool is_hidden = false;    // So no shared library can answer it.
  bool is_in_doubt = false;  // Another missing library may have supplied it just as well.

  std::string_view name() const { return symbol.text; }
};
using Wants = std::vector<Want>;

Wants those_where(const Wants& wants, const std::function<bool(const Want&)>& test);
NameSet names_of(const Wants& wants);
std::vector<HashedName> symbols_of(const Wants& wants);
Symbols mention(const Wants& wants);

// How a file stands to the user.
enum class Standing : uint8_t {
  Nearby,   // It is only on the disk.
  Apart,    // It is in the process or behind an input, where the user cannot see it.
  Visible,  // The user's symbols are looked up in it.
  Direct,   // The user names it, or is opened by it.
};

struct Source {
  std::string path;
  const Binary* binary = nullptr;  // Null only for a file that a log names.
  Standing standing = Standing::Nearby;
  Zone zone = Zone::Own;
  bool is_own = false;  // The user itself, or what is built with it.
  const LoadedObject* object = nullptr;
  Fact route{};  // The rule by which the loader would have come to a copy.

  // As a dependency would have it.
  std::string_view name() const;
  bool is_shared() const { return !binary || binary->is_dynamic(); }
};
using Sources = std::vector<Source>;

// A file outside the user's sight that defines some of what the user lacks.
struct Provider : Source {
  Wants wants{};
  bool is_declared = false;  // The user's .pc file leads to it.
  Fact doubt{};              // Why the names may be a coincidence.
};
using Providers = std::vector<Provider>;

// An archive whose code is in the user, and brought these references in.
struct Embedded {
  std::string archive;
  Wants wants;
  Fact evidence{};
};

struct MissingVersions {
  Source library;
  std::vector<std::string_view> versions;  // The highest last.
  Wants wants{};                           // Those that ask for them.
};

struct MissingLibrary {
  std::string name;
  Wants wants{};                     // Those that are open for want of it.
  const Request* request = nullptr;  // In a process.
  const Attempt* refused = nullptr;  // A file of that name that is there.
  bool is_dependency = true;         // Rather than opened or preloaded.
  bool is_preload = false;
  bool is_link_name = false;  // As -lfoo stands for libfoo.so or libfoo.a.
  bool certainly_unused = false;
};

using Explanation = std::optional<Finding>;

class Scene : public Inquiry {
 public:
  enum class Forms : uint8_t { SharedFirst, Either, ArchivesFirst, ArchivesOnly };

  Scene(const Inquiry& inquiry, const Surroundings* places) : Inquiry(inquiry), nearby(places) {}
  virtual ~Scene() = default;

  const Surroundings* nearby;  // Null where there is no loader.
  Source user;
  Sources present;  // The files of the process or the link, the user among them. The nearest come first.
  std::string machine;
  std::string loader;  // "glibc 2.36", where it is known.
  Forms forms = Forms::SharedFirst;
  bool is_link = false;
  bool links_program = false;
  bool is_under_musl = false;
  bool is_on_macos = false;
  bool is_on_windows = false;
  bool is_brief = false;     // The finding will be made again if it is shown.
  bool is_from_log = false;  // Then what is nearby is only this machine's, and `present` is a presumption.

  // About the user, which is also its root until the cause names another.
  virtual Finding finding(Cause cause, Fact message, const Wants& wants) const;
  // The same, where `source` has the symbols or should have.
  Finding finding(Cause cause, Fact message, const Wants& wants, const Source& source) const;
  Wants defined_by(const Binary& binary, const Wants& wants) const;

  virtual std::optional<Definition> definition(const Binary& binary, const Want& want) const;
  // The file to recompile in order to change these references.
  virtual File author_of(const Wants& /*wants*/) const { return user.path; }
  // Whether the user takes any symbol from it.
  virtual bool uses(const Source& /*source*/) const { return false; }
  // Whether the user would get this very file by its name.
  virtual bool finds(const Source& /*source*/) const { return false; }
  // The other files that could stand in its place.
  virtual Sources copies_of(const Source& /*source*/) const { return {}; }
  // The places that the user's own settings point to for a library, in order.
  virtual Strings paths_meant_for(const MissingLibrary& /*missing*/) const { return {}; }
  // Archives whose .pc file leads to one of the `suspected` link names are looked in first.
  virtual std::vector<Embedded> archives_behind(const Wants& /*wants*/, const Strings& /*suspected*/) const {
    return {};
  }
  // Evidence: where a search has looked, and why a provider that is near is of no help.
  virtual Fact places_searched() const { return {}; }
  virtual void describe_standing(Finding& /*finding*/, const Provider& /*provider*/) const {}
  // Causes that only a process can show.
  virtual Explanation foreign_copy(const MissingVersions& /*missing*/) const { return {}; }
  virtual Explanation unused(const MissingLibrary& /*missing*/) const { return {}; }

  // The cures. Each adds its evidence and remedies, and edits or changes where the scene can try them.
  virtual void add(Finding& finding, const Providers& providers, const Strings& archives) const = 0;
  // Any of `better` would do, and nothing chooses among them.
  virtual void replace(Finding& /*finding*/, const Source& /*source*/, const Sources& /*better*/) const {}
  virtual void drop(Finding& /*finding*/, const MissingLibrary& /*missing*/) const {}
  // `copy` is empty if there is none.
  virtual void reach(Finding& finding, const MissingLibrary& missing, const std::string& copy) const = 0;
};

}  // namespace ldwhy
