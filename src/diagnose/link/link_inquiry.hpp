#pragma once

#include "diagnose/checker.hpp"
#include "diagnose/scene.hpp"
#include "linker/simulate.hpp"

namespace ldwhy::linking {

// What holds for every link of one run of ldwhy.
class LinkTools {
 public:
  LinkTools(const Inventory& known, ToolSettings settings);

  const Inventory& inventory;
  const InputFiles& cache;
  Toolchain toolchain;
  LinkEnvironment environment;
};

struct LinkSettings {
  bool audit = false;
  bool is_for_python = false;  // The interpreter will open the output, whatever it is called.
  std::string host{};          // A program that will open the output, and so may define symbols.
  Strings allowed{};           // Globs of further symbols that may stay open.
  const HostKnowledge* known_hosts = nullptr;  // Where to look for the program of a known host.
  bool is_build_step = false;  // An error stops a build, so what every host has loaded counts as the host's.
  std::string build_tree{};    // The top of the tree that the link is a step of.
  Strings outputs{};           // What the other steps there make.
  std::string embedded{};      // An archive of which any member may be wanted.
  Strings pc_folders{};        // Those of the .pc files that were named.
  bool prefers_archives = false;
};

bool has_code(const LinkTrace& trace, ObjectFile::Code code);

using SymbolList = std::vector<std::string_view>;
using References = std::vector<OpenReference>;

// What may be asked about one link.
class LinkInquiry : public Inquiry {
 public:
  LinkInquiry(const LinkTools& tools, const LinkSettings& link_settings, const LinkTrace& link_trace)
      : Inquiry(tools.inventory, Depth::Full),
        cache(tools.cache),
        environment(tools.environment),
        settings(link_settings),
        trace(link_trace) {}

  const InputFiles& cache;
  const LinkEnvironment& environment;
  const LinkSettings& settings;
  const LinkTrace& trace;

  const Surroundings& surroundings() const;
  std::string output_path() const { return trace.command.locate(trace.line().output); }
  // `root` tells faults of one cause apart.
  Finding finding(Cause cause, Fact message, std::string_view root,
                  Severity severity = Severity::Error) const;
  // The word of the command that brings this input in, or else its file's name.
  std::string spelling(const Input& input) const;
  // The input that the command names, where `input` comes from a script.
  const Input& named_input(const Input& input) const;
  bool is_fully_static() const;

 private:
  mutable std::optional<Surroundings> surroundings_;
};

// "a.o", or "topo.o of libtopo.a".
Fact name_of(const Unit* unit);
// The archive of a member, and otherwise the file itself.
File file_of(const Unit* unit);
// Each once, in order.
SymbolList symbols_of(const References& references);
Symbols mention(const References& references);
// Lists the symbols, and says who uses them.
void add_users(const References& references, Finding& finding);
// Removes the references to the symbols that pass the test, and returns them.
References take_references(References& references, const std::function<bool(const OpenReference&)>& test);
bool is_system_folder(std::string_view real_path);

}  // namespace ldwhy::linking
