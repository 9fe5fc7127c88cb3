#pragma once

#include "diagnose/scene.hpp"

namespace ldwhy {

// What may be asked while one process is diagnosed.
class LoadInquiry : public Inquiry {
 public:
  LoadInquiry(const Process& failed, const Inventory& known, Depth how_deep, std::string subject)
      : Inquiry(known, how_deep), process(failed), subject_(std::move(subject)) {}

  const Process& process;

  // The process must have a loader.
  const Surroundings& surroundings() const;
  // About a loaded object, which is also its root until the cause names another.
  Finding finding(Cause cause, const LoadedObject& object, Fact message) const;
  Finding warning(Cause cause, const LoadedObject& object, Fact message) const;

 private:
  std::string subject_;
  mutable std::optional<Surroundings> surroundings_;
};

// The question of one object of a process. Its cures are those of the process's loader, in elf/ and windows/.
class LoadScene : public Scene {
 public:
  LoadScene(const LoadInquiry& asked, const LoadedObject& failing, bool looks_around = true);

  const LoadInquiry& inquiry;
  const Process& process;
  const LoadedObject& object;

  using Scene::finding;
  Finding finding(Cause cause, Fact message, const Wants& wants) const override;
  std::optional<Definition> definition(const Binary& binary, const Want& want) const override;
  bool uses(const Source& source) const override;
  bool finds(const Source& source) const override;
  std::vector<Embedded> archives_behind(const Wants& wants, const Strings& suspected) const override;
  Fact places_searched() const override;
  void describe_standing(Finding& finding, const Provider& provider) const override;
};

Source source_of(const LoadedObject& object, Standing standing = Standing::Direct);
// What the object's references are looked up in, its direct dependencies first.
std::vector<const LoadedObject*> visible_to(const LoadedObject& user);
bool depends_directly(const LoadedObject& user, const LoadedObject& library);
// The object that was opened, preloaded or started, and so brought this one in.
const LoadedObject& first_in_chain(const LoadedObject& object);
// "the RUNPATH of libfoo.so", "LD_LIBRARY_PATH".
Fact describe_rule(Rule rule, const LoadedObject* owner);

// Warns of a process that loads.
void find_duplicate_runtimes(const LoadInquiry& inquiry, Findings& findings);

}  // namespace ldwhy
