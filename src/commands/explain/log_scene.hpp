#pragma once

#include "commands/explain/named_files.hpp"
#include "diagnose/scene.hpp"

namespace ldwhy {

// The question of one message whose failure cannot be reproduced. Every answer is only likely.
class LogScene final : public Scene {
 public:
  LogScene(const PastedError& error, const NamedFiles& here);

  // With its name as a library here has it, if one does. A library that the user most likely depends on
  // becomes present.
  Want presume_want();

  using Scene::finding;
  Finding finding(Cause cause, Fact message, const Wants& wants) const override;
  void add(Finding& finding, const Providers& providers, const Strings& archives) const override;
  void reach(Finding& finding, const MissingLibrary& missing, const std::string& copy) const override;

 private:
  const PastedError& error_;
  const NamedFiles& here_;
};

// By symbol. Together, a link's references point to their library more surely than each alone.
using JointFindings = std::unordered_map<std::string, Finding>;
JointFindings infer_jointly(const PastedLog& log, const NamedFiles& here);
// What the message shows by itself, and with what is on this machine.
Finding infer(const PastedError& error, const NamedFiles& here, const JointFindings& joint);
// For a message that asks none of the common questions. Sets the cause and all that is said.
void read_known_message(const PastedError& error, const NamedFiles& here, Finding& finding);

}  // namespace ldwhy
