#pragma once

#include "diagnose/link/link_inquiry.hpp"

namespace ldwhy::linking {

// The question of one archive or shared library of a link, or with no `holder` of all its object files. Its
// cures are changes to the command.
class LinkScene final : public Scene {
 public:
  // `references` are all those to the symbols that the holder lacks.
  LinkScene(const LinkInquiry& inquiry, const Input* holder, References references,
            const NamedInput* missing = nullptr);

  Wants wants() const;

  using Scene::finding;
  Finding finding(Cause cause, Fact message, const Wants& wants) const override;
  File author_of(const Wants& wants) const override;
  bool uses(const Source& source) const override;
  Sources copies_of(const Source& source) const override;
  std::vector<Embedded> archives_behind(const Wants& wants, const Strings& suspected) const override;
  Fact places_searched() const override;
  void describe_standing(Finding& finding, const Provider& provider) const override;
  void add(Finding& finding, const Providers& providers, const Strings& archives) const override;
  void replace(Finding& finding, const Source& source, const Sources& better) const override;
  void reach(Finding& finding, const MissingLibrary& missing, const std::string& copy) const override;

 private:
  void add_dependencies();
  References references_to(const Wants& wants) const;

  const LinkInquiry& inquiry_;
  const Input* holder_;
  References references_;
  const NamedInput* missing_;
  std::map<const Binary*, const Input*> inputs_;  // For a dependency, the input that leads to it.
};

// The archive or shared library that holds the reference, or null for an object file.
const Input* holder_of(const OpenReference& reference);

}  // namespace ldwhy::linking
