#include "diagnose/link/link_causes.hpp"
#include "diagnose/link/placement.hpp"
#include "inventory/archives.hpp"
#include "knowledge/library_names.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

// A definition is there, and the linker may not use it.
namespace ldwhy::linking {
namespace {

using Kind = InputFile::Kind;

Names local_definitions(const ObjectFile& object, const NameSet& wanted) {
  Names found;
  for (uint32_t index = 1; index < object.first_global; ++index) {
    const auto name = wanted.find(object.table.name_at(index));
    if (name != wanted.end() && object.table.at(index).type != STT_FILE) add_once(found, *name);
  }
  return found;
}

std::string archive_beside(const Input& library) {
  return join_path(directory_of(library.path), format("lib{}.a", link_name(library.path)));
}

// Archives of one project use each other's hidden names, so they are embedded together or not at all.
void offer_archive(const LinkInquiry& inquiry, const Input& library, const References& references,
                   Diagnosis& diagnosis) {
  const std::string path = archive_beside(library);
  const auto archive = inquiry.cache.open(path);
  const auto is_answered = [&](const OpenReference& reference) {
    return reference.user && reference.user->member && (*archive)->defines(reference.symbol);
  };
  if (library.file->kind != Kind::Shared || !archive || !std::ranges::all_of(references, is_answered)) return;
  const std::vector<std::string> words = words_for(inquiry, path, {});
  std::vector<Fix>& fixes = diagnosis.finding.fixes;
  fixes.insert(fixes.begin(), {format("link its archive too: write {} in place of {}", shell_command(words),
                                      inquiry.spelling(library))});
  if (const auto old = words_of(inquiry, library.named))
    diagnosis.changes = {{old->position, old->length, words}};
}

Names private_definitions(const LinkInquiry& inquiry, const Input& input, const Names& symbols) {
  const NameSet wanted(symbols.begin(), symbols.end());
  const InputFile& file = *input.file;
  if (file.object) return local_definitions(*file.object, wanted);
  Names found;
  if (file.kind == Kind::Archive) {
    for (const Member* member : file.members()) {
      if (member->object) append(found, local_definitions(*member->object, wanted));
    }
  } else if (file.kind == Kind::Shared) {
    // A stripped library's hidden names survive in the archive beside it.
    const auto twin = inquiry.cache.open(archive_beside(input));
    const auto inside = internal_definitions(file.image, wanted);
    std::ranges::copy_if(symbols, std::back_inserter(found), [&](std::string_view symbol) {
      return inside.contains(symbol) || (twin && (*twin)->defines(symbol));
    });
  }
  return found;
}

}  // namespace

void declared_hidden(OpenCase& open) {
  for (const Input& input : open.inquiry.trace.inputs) {
    Names symbols;
    for (const OpenReference& reference : open.references) {
      if (reference.is_hidden && input.file->kind == Kind::Shared && input.file->defines(reference.symbol)) {
        add_once(symbols, reference.symbol);
      }
    }
    if (symbols.empty()) continue;
    const References references = take_references(open.references, symbols);
    const std::string user = file_name_of(references[0].user);
    Finding finding = open.inquiry.finding(Cause::NotExported,
                                           format("{} declares {} hidden, so {} cannot supply it", user,
                                                  mention(symbols), base_name(input.path)),
                                           input.path);
    add_users(references, finding);
    finding.evidence.push_back(
        format("{} defines it, but a hidden symbol must be defined in the output itself.",
               open.inquiry.describe(input.path)));
    finding.fixes = {
        {format("include its header outside any `#pragma GCC visibility push(hidden)`, and rebuild {}",
                user)},
        {format("link the static form of {}", base_name(input.path))}};
    open.found.push_back({std::move(finding)});
  }
}

void hidden_in_library(OpenCase& open) {
  for (const Input& input : open.inquiry.trace.inputs) {
    if (!input.named.origin || input.is_indirect || is_toolchain_runtime(input.path) ||
        open.references.empty())
      continue;
    const Names symbols =
        unless_damaged([&] { return private_definitions(open.inquiry, input, symbols_of(open.references)); });
    if (symbols.empty()) continue;
    const References references = take_references(open.references, symbols);
    const std::string_view library = base_name(input.path);
    const bool is_shared = input.file->kind == Kind::Shared;
    Finding finding =
        open.inquiry.finding(Cause::NotExported,
                             format("{} defines {} but does not export {}", library,
                                    mention(symbols_of(references)), symbols.size() == 1 ? "it" : "them"),
                             input.path);
    add_users(references, finding);
    finding.evidence.push_back(
        format("{} has the definition {}.", open.inquiry.describe(input.path),
               is_shared ? "inside, or in the archive beside it, and not in its dynamic symbol table"
                         : "as a local symbol, which is what `static` makes"));
    finding.fixes = {
        {is_shared ? format("in {}, declare it with __attribute__((visibility(\"default\"))) and not "
                            "static, and list it as global in any version script",
                            library)
                   : format("drop `static` from its definition in {}", library)},
        {format("if it is internal to {}, stop using it in {}", library, file_name_of(references[0].user))}};
    offer_archive(open.inquiry, input, references, open.found.emplace_back(std::move(finding)));
  }
}

void hidden_from_libraries(const LinkInquiry& inquiry, Diagnoses& found) {
  std::map<std::string, References> by_definer;
  for (const HiddenFromLibrary& fault : inquiry.trace.hidden_from_libraries) {
    by_definer[name_of(fault.definer)].push_back({fault.symbol, fault.user});
  }
  for (const auto& [definer, references] : by_definer) {
    Finding finding =
        inquiry.finding(Cause::NotExported,
                        format("{} needs {}, which {} defines but hides", file_name_of(references[0].user),
                               mention(symbols_of(references)), definer),
                        definer);
    add_users(references, finding);
    finding.evidence.emplace_back("A shared library can bind only to what the program exports.");
    finding.fixes = {
        {format("give it default visibility in {}, and leave it out of --exclude-libs and of the local "
                "part of any version script",
                definer)},
        {format("link {} to a shared library that defines it", file_name_of(references[0].user))}};
    found.push_back({std::move(finding)});
  }
}

}  // namespace ldwhy::linking
