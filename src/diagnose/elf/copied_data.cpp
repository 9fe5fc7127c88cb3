#include "findings/facts/copied_data.hpp"

#include "diagnose/causes/causes.hpp"
#include "diagnose/elf/elf_scene.hpp"
#include "diagnose/elf/faults.hpp"
#include "loader/elf/elf_process.hpp"

namespace ldwhy {
namespace {

// A library whose references the program's copy answers. The definer has none if it binds to itself.
const LoadedObject* other_user_of_copy(const Process& process, const Fault& fault) {
  const auto is_user = [&](const LoadedObject* object) {
    const DynamicInfo& dynamic = dynamic_of(*object);
    const auto names_it = [&](const Reference& reference) {
      return reference.symbol != 0 && reference.hash == fault.symbol.hash &&
             wanted_by(dynamic, reference).name.text == fault.symbol.text;
    };
    return object != fault.object && !(object == fault.other && dynamic.symbolic) && unless_damaged([&] {
             return std::ranges::any_of(image_of(*object).references(ReferenceFilter::All).list, names_it);
           });
  };
  if (is_user(fault.other)) return fault.other;
  const auto found = std::ranges::find_if(process.global_scope, is_user);
  return found == process.global_scope.end() ? nullptr : *found;
}

}  // namespace

Finding copy_of_other_size(const LoadInquiry& inquiry, const Fault& fault) {
  const ElfScene scene(inquiry, *fault.object, true);
  const Source library = source_of(*fault.other);
  const std::string& program = fault.object->path;
  const uint64_t kept = dynamic_of(*fault.object).symbols.at(fault.symbol_index).size;
  // Only a copy that the loader's own search passes over shows that the wrong one is taken.
  Sources better = scene.copies_of(library);
  std::erase_if(better, [&](const Source& copy) {
    const auto there = copy.binary->find_export(fault.symbol, fault.stated_version.name);
    return !copy.route || !there || there->size != kept;
  });
  Finding finding = better.empty()
                        ? version_skew(scene, library, {{fault.symbol}})
                        : scene.finding(Cause::WrongCopy, fact::meets_other_layout(program, library.path),
                                        {{fault.symbol}}, library);
  finding.add(fact::copy_has_other_size(program, kept, fault.symbol.text, fault.number,
                                        inquiry.describe(library.path)));
  if (is_table_of_virtuals(fault.symbol.text)) {
    finding.add(fact::virtual_calls_go_astray(fault.number > kept));
  } else if (const LoadedObject* user = other_user_of_copy(inquiry.process, fault)) {
    finding.add(fact::uses_short_copy(user->path));
  } else {
    finding.add(fact::may_read_past_copy(program));
    finding.confidence = Confidence::Likely;
  }
  if (better.empty()) {
    finding.cause = Cause::VersionSkew;
  } else {
    finding.root = inquiry.root(library.path);
    scene.replace(finding, library, {better[0]});
  }
  return finding;
}

}  // namespace ldwhy
