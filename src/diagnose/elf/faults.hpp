#pragma once

#include "diagnose/load/load_inquiry.hpp"
#include "loader/scenario.hpp"

// What only an ELF process can have wrong with it.
namespace ldwhy {

std::unique_ptr<LoadScene> scene_under_ld_so(const LoadInquiry& inquiry, const LoadedObject& user,
                                             bool looks_around = true);

// Faults that have one cause each. The first chooses among the others.
Finding explain_elf_fault(const LoadInquiry& inquiry, const Fault& fault);
Finding missing_interpreter(const LoadInquiry& inquiry, const Fault& fault);
Finding copy_of_other_size(const LoadInquiry& inquiry, const Fault& fault);
Finding static_tls(const LoadInquiry& inquiry, const Fault& fault);

// That no symbol is left open without a library may be luck: a stub, another release or another
// implementation can answer in its place, and a file does not record who answered at the link.
struct HiddenUse {
  Fact reason;
  bool is_far_fetched = false;
};

// Nothing if the files show that the missing library supplied no symbol.
std::optional<HiddenUse> find_hidden_use(const LoadInquiry& inquiry, const Request& missing);

// What is wrong with a process that loads?
void find_link_time_stubs(const LoadInquiry& inquiry, Findings& findings);
// And under --audit, what is fragile about its target? The process has recorded its bindings.
void audit(const LoadInquiry& inquiry, Findings& findings);
void audit_unused_dependencies(const LoadInquiry& inquiry, Findings& findings);
void audit_paths(const LoadInquiry& inquiry, Findings& findings);
void audit_executable_stack(const LoadInquiry& inquiry, Findings& findings);
void audit_alignment(const LoadInquiry& inquiry, Findings& findings);
void audit_interposition(const LoadInquiry& inquiry, Findings& findings);

// Tries each proposal of the findings in the model, on top of those before it, and leaves in its place the
// remedies and edits that cure the fault and change nothing else. `inquiry` is about the process of
// `scenario`.
void try_advice(const LoadInquiry& inquiry, const Scenario& scenario, Findings& findings);

}  // namespace ldwhy
