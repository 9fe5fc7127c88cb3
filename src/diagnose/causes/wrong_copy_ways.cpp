#include "diagnose/causes/wrong_copy_ways.hpp"

#include "diagnose/edit_advice.hpp"
#include "diagnose/wording.hpp"
#include "loader/elf/search_path.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// The value of one of the loader's lists, without the entries that `is_dropped` picks.
template <class Test>
std::string list_without(const Inquiry& inquiry, const char* variable, std::string_view separators,
                         const Test& is_dropped) {
  std::vector<std::string> kept;
  for (const std::string_view entry :
       split(inquiry.inventory.system.settings.variables.get(variable), separators)) {
    if (!is_dropped(entry)) kept.emplace_back(entry);
  }
  return join(kept, ":");
}

}  // namespace

bool has_own_loader(const Inquiry& inquiry) {
  const Runtime& runtime = *as_elf(inquiry.process).runtime;
  const Runtime* standard =
      elf_of(inquiry.inventory.system).standard_runtime(runtime.image, runtime.profile.libc);
  return !standard || &standard->image != &runtime.image;
}

std::vector<Way> ways_without_preload(const Inquiry& inquiry, const LoadedObject& winner,
                                      const std::string& right_copy) {
  const std::string others = list_without(inquiry, "LD_PRELOAD", " :", [&](std::string_view entry) {
    return entry.empty() || entry == winner.first_request->name;
  });
  const std::string shown = path_of(inquiry.process, winner);
  return {{format("To stop preloading {}", shown),
           {.variables = {{"LD_PRELOAD", others}}},
           {{format("stop preloading {}", shown)}}},
          {"",
           {.variables = {{"LD_PRELOAD", format("{}:{}", inquiry.root(right_copy), others)}}},
           {{format("preload {} instead of {}", inquiry.files.shown(right_copy), shown)}}}};
}

std::vector<Way> ways_round_library_path(const Inquiry& inquiry, const LoadedObject& winner,
                                         const std::string& right_copy) {
  const std::string folder(directory_of(winner.path));
  const std::string others = list_without(inquiry, "LD_LIBRARY_PATH", ":;", [&](std::string_view entry) {
    const std::string expanded =
        expand_tokens(entry, inquiry.process.program(), as_elf(inquiry.process)).value_or("");
    return inquiry.files.is_same_file(expanded.empty() ? "." : expanded, folder);
  });
  const std::string removal = format("take {} out of LD_LIBRARY_PATH", inquiry.files.shown(folder));
  return {{"To " + removal,
           {.variables = {{"LD_LIBRARY_PATH", others}}},
           {{removal}},
           has_own_loader(inquiry) ? folder : ""},
          way_of_prepending(inquiry, "LD_LIBRARY_PATH", std::string(directory_of(right_copy)),
                            "put its folder first in LD_LIBRARY_PATH")};
}

Way way_of_reordering(const LoadedObject& user, const LoadedObject& opener) {
  const std::string advice =
      format("load or import {} before {}", name_of(first_in_chain(user)), name_of(opener));
  return {"To " + advice,
          {.reordering = {{user.stage, opener.stage}}},
          {{advice + ", so that both get the copy that has it"}}};
}

std::vector<Way> ways_by_run_path(const Inquiry& inquiry, const Finding& finding, const LoadedObject& winner,
                                  const std::string& right_copy) {
  const Request& request = *winner.first_request;
  const LoadedObject& user = *request.requester;
  if (user.path.empty() || request.kind == Request::Kind::Open) return {};
  const LoadedObject& chooser = request.taken.rule_owner ? *request.taken.rule_owner : user;
  Edit edit = run_path_edit(inquiry, chooser, directory_of(right_copy));
  edit.goes_first = true;
  const char* remark = dynamic_of(chooser).run_path().empty() ? "" : ", before its other run paths";
  return ways_to_reach(inquiry, finding, user, {edit}, relink_with_run_path(chooser, remark)).ways;
}

}  // namespace ldwhy
