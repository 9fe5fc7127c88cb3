#include "loader/elf/binder.hpp"

#include <utility>

#include "loader/elf/providers.hpp"
#include "loader/elf/steps.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// musl has only the 64-bit file interface, and from 1.2.4 answers to its glibc names in the loader alone.
std::string without_large_file_suffix(std::string_view name) {
  constexpr std::string_view kFunctions =
      " aio_cancel aio_error aio_fsync aio_read aio_return aio_suspend aio_write alphasort creat fallocate "
      "fgetpos"
      " fopen freopen fseeko fsetpos fstat fstatat fstatfs fstatvfs ftello ftruncate ftw getdents getrlimit "
      "glob"
      " globfree lio_listio lockf lseek lstat mkostemp mkostemps mkstemp mkstemps mmap nftw open openat"
      " posix_fadvise posix_fallocate pread preadv prlimit pwrite pwritev readdir readdir_r scandir sendfile"
      " setrlimit stat statfs statvfs tmpfile truncate versionsort __fxstat __fxstatat __lxstat __xstat ";
  const std::string plain = replace_all(name, "64", "");
  const bool suffixed = name == plain + "64" || name == "readdir64_r";
  return suffixed && contains(kFunctions, ' ' + plain + ' ') ? plain : "";
}

}  // namespace

Binder::Binder(ElfProcess& process, bool records_bindings)
    : process_(process),
      profile_(process.profile()),
      records_bindings_(records_bindings),
      prefers_strong_definitions_(!profile_.is_musl() &&
                                  process.trusted_variables().is_set("LD_DYNAMIC_WEAK")),
      static_tls_(process) {}

void Binder::relocate(const Scope& objects, bool lazy) {
  if (!records_bindings_) find_providers_on_all_cores(*process_.runtime, objects);
  for (const LoadedObject* object : objects) {
    try {
      bind_all(*object, lazy && !dynamic_of(*object).binds_now);
    } catch (const FormatError& error) {
      report_damage(*object, error.what());
    }
  }
}

void Binder::bind_all(const LoadedObject& user, bool lazy) {
  const References& references =
      image_of(user).references(records_bindings_ ? ReferenceFilter::All : ReferenceFilter::ThatCanFail);
  const bool lacks_resolvers = profile_.is_musl() && !references.unknown_type;
  if (lazy && !profile_.is_musl() && references.type_that_cannot_wait) {
    process_.faults.push_back({.kind = FaultKind::UnknownRelocation,
                               .object = &user,
                               .number = *references.type_that_cannot_wait,
                               .detail = "PLT"});
  } else if (const auto type = lacks_resolvers ? references.resolver_type : references.unknown_type) {
    process_.faults.push_back({.kind = FaultKind::UnknownRelocation, .object = &user, .number = *type});
  }
  const auto bind_or_defer = [&](const Reference& reference) {
    if (lazy && may_wait(reference)) {
      deferred_.push_back({&user, reference});
    } else {
      bind(user, reference, Effect::Fatal);
    }
  };
  if (records_bindings_ || order_can_cause_failure(user)) {
    std::ranges::for_each(references.list, bind_or_defer);
    return;
  }
  for (const uint32_t position : references_in_question(*process_.runtime, user))
    bind_or_defer(references.list[position]);
}

bool Binder::may_wait(const Reference& reference) const {
  if (profile_.is_musl()) return reference.kind == RelocationKind::JumpSlot || reference.uses_got;
  return reference.kind == RelocationKind::JumpSlot && reference.in_plt_table;
}

bool Binder::order_can_cause_failure(const LoadedObject& user) const {
  if (profile_.named_library_must_define) return !dynamic_of(user).versions.needed().empty();
  if (!profile_.asserts_on_unversioned_library) return false;
  std::string_view previous;
  return std::ranges::any_of(dynamic_of(user).versions.needed(), [&](const Version& version) {
    if (std::exchange(previous, version.file) == version.file) return false;
    const LoadedObject* library = versioned_library(process_, user, version.file);
    return library && !dynamic_of(*library).versions.in_use();
  });
}

void Binder::call_deferred_functions() {
  // A host's own unresolved functions are no fault of the library that it opens.
  std::vector<const LoadedObject*> relevant;
  const bool judges_a_library = process_.target != &process_.program();
  if (judges_a_library && process_.target) relevant = dependency_closure(*process_.target);
  // Nor is its copy of data from a library that this one does not use.
  for (Fault& fault : process_.faults) {
    if (judges_a_library && fault.kind == FaultKind::CopyOfOtherSize && !has(relevant, fault.other))
      fault.effect = Effect::Warning;
  }
  // But those functions show what a library that the host lacks was for.
  const bool lacks_library = has(process_.faults, FaultKind::Library, &Fault::kind);
  for (const auto& [user, reference] : deferred_) {
    const bool counts = !judges_a_library || has(relevant, user);
    if (!counts && !lacks_library && !records_bindings_) continue;
    try {
      bind(*user, reference, counts ? Effect::FatalOnCall : Effect::Silent);
    } catch (const FormatError& error) {
      report_damage(*user, error.what());
    }
  }
  deferred_.clear();
}

void Binder::bind(const LoadedObject& user, const Reference& reference, Effect on_failure) {
  if (reference.symbol == 0) {
    take_static_tls(user, reference, user);
    return;
  }
  const Wanted wanted = wanted_by(dynamic_of(user), reference);
  // The first call of a protected function looks nothing up.
  const bool stays_inside = on_failure != Effect::Fatal && !profile_.is_musl() &&
                            dynamic_of(user).symbols.at(reference.symbol).visibility == STV_PROTECTED;
  const Answer answer = stays_inside ? Answer{&user, reference.symbol} : look_up(user, reference, wanted);
  if (records_bindings_) {
    process_.bindings.push_back({&user, reference, answer.abort ? nullptr : answer.definer, answer.index});
  }
  if (answer.definer && !answer.abort) {
    take_static_tls(user, reference, *answer.definer);
    if (&user == &process_.program()) check_program_reference(user, reference, answer);
  } else if (answer.abort || !may_stay_unresolved(dynamic_of(user), reference, profile_)) {
    Fault& fault =
        report(answer.abort.value_or(FaultKind::MissingSymbol), on_failure, user, reference, answer.definer);
    if (!profile_.is_musl()) fault.asked_version = fault.stated_version.name;
  }
}

std::optional<uint32_t> Binder::ask(const LoadedObject& library, const Wanted& wanted) {
  try {
    return find_definition(dynamic_of(library), wanted, profile_);
  } catch (const FormatError& error) {
    report_damage(library, error.what());
    return std::nullopt;
  }
}

Binder::Answer Binder::search_scopes(const LoadedObject& user, const Wanted& wanted) {
  Answer answer;
  const auto settles = [&](const LoadedObject* library) {
    if (wanted.kind == RelocationKind::Copy && library == &process_.program()) return false;
    const auto index = ask(*library, wanted);
    const auto is_named = [&] {
      return wanted.version && !wanted.version->file.empty() && library->answers_to(wanted.version->file);
    };
    if (!index) {
      if (!profile_.named_library_must_define || !is_named()) return false;
      answer = {library, 0, FaultKind::SymbolNotInNamedLibrary};
    } else if (profile_.asserts_on_unversioned_library && !dynamic_of(*library).versions.in_use() &&
               is_named()) {
      answer = {library, *index, FaultKind::SymbolInUnversionedLibrary};
    } else if (prefers_strong_definitions_ && dynamic_of(*library).symbols.at(*index).binding == STB_WEAK) {
      if (!answer.definer) answer = {library, *index};
      return false;
    } else {
      answer = {library, *index};
    }
    return true;
  };
  const bool symbolic = dynamic_of(user).symbolic && !user.deep_binding && !profile_.is_musl();
  if (symbolic && settles(&user)) return answer;
  for (const Scope* scope : user.scopes) {
    if (std::ranges::any_of(*scope, settles)) break;
  }
  return answer;
}

Binder::Answer Binder::look_up(const LoadedObject& user, const Reference& reference, const Wanted& wanted) {
  Answer answer = search_scopes(user, wanted);
  if (!answer.definer && profile_.drops_large_file_suffix) {
    const std::string plain = without_large_file_suffix(wanted.name.text);
    if (!plain.empty()) return search_scopes(user, {HashedName(plain)});
  }
  if (!answer.definer || answer.abort || profile_.is_musl()) return answer;

  if (dynamic_of(*answer.definer).symbols.at(answer.index).binding == STB_GNU_UNIQUE) {
    const bool copies = reference.kind == RelocationKind::Copy;
    const Answer first =
        unique_definitions_.emplace(wanted.name.text, copies ? Answer{&user, reference.symbol} : answer)
            .first->second;
    if (!copies) answer = first;
  }
  const Symbol own = dynamic_of(user).symbols.at(reference.symbol);
  if (own.visibility != STV_PROTECTED || !own.is_defined() || answer.definer == &user) return answer;
  // Only what stands in for the object's own definition gets past protection: a program's PLT stub, which is
  // the function's address everywhere, and in some releases a program's copy of data.
  const bool is_stub = !dynamic_of(*answer.definer).symbols.at(answer.index).is_defined();
  const bool is_copy = profile_.redirects_protected_data && reference.uses_got && own.type == STT_OBJECT &&
                       is_copied_into_program(answer);
  const Wanted original{wanted.name, wanted.version,
                        is_copy ? RelocationKind::Copy : RelocationKind::JumpSlot};
  const bool stands_in = (is_stub || is_copy) && search_scopes(user, original).definer == &user;
  return stands_in ? answer : Answer{&user, reference.symbol};
}

bool Binder::is_copied_into_program(const Answer& answer) const {
  return answer.definer == &process_.program() &&
         std::ranges::any_of(image_of(*answer.definer).references(ReferenceFilter::ThatCanFail).list,
                             [&](const Reference& reference) {
                               return reference.kind == RelocationKind::Copy &&
                                      reference.symbol == answer.index;
                             });
}

void Binder::check_program_reference(const LoadedObject& user, const Reference& reference,
                                     const Answer& answer) {
  const Symbol slot = dynamic_of(user).symbols.at(reference.symbol);
  const Symbol definition = dynamic_of(*answer.definer).symbols.at(answer.index);
  const bool copies = reference.kind == RelocationKind::Copy;
  // Of other data that has shrunk, the copy still holds all that the library knows of.
  if (copies && definition.size != slot.size &&
      (definition.size > slot.size ||
       is_table_of_virtuals(wanted_by(dynamic_of(user), reference).name.text))) {
    report(FaultKind::CopyOfOtherSize, Effect::FatalOnCall, user, reference, answer.definer).number =
        definition.size;
  }
  const bool takes_stub_address =
      reference.kind == RelocationKind::JumpSlot && !slot.is_defined() && slot.value != 0;
  if (profile_.checks_protected_symbols && definition.visibility == STV_PROTECTED &&
      (copies || takes_stub_address)) {
    report(FaultKind::ProtectedSymbol,
           image_of(*answer.definer).notes.needs_indirect_extern_access ? Effect::Fatal : Effect::Warning,
           user, reference, answer.definer);
  }
}

void Binder::take_static_tls(const LoadedObject& user, const Reference& reference,
                             const LoadedObject& definer) {
  const bool required = reference.kind == RelocationKind::TlsInitialExec;
  if ((!required && reference.kind != RelocationKind::TlsDescriptor) || static_tls_.holds(definer)) return;
  if (const auto taken = static_tls_.place(definer, required)) {
    if (*taken) process_.static_tls_uses.push_back({&definer, *taken});
  } else if (required && without_static_tls_.insert(definer)) {
    report(FaultKind::StaticTls, Effect::Fatal, user, reference, &definer).number = static_tls_.free_bytes();
  }
}

Fault& Binder::report(FaultKind kind, Effect effect, const LoadedObject& user, const Reference& reference,
                      const LoadedObject* other) {
  const Wanted wanted = reference.symbol ? wanted_by(dynamic_of(user), reference) : Wanted();
  return process_.faults.emplace_back(Fault{.kind = kind,
                                            .effect = effect,
                                            .object = &user,
                                            .other = other,
                                            .symbol = wanted.name,
                                            .symbol_index = reference.symbol,
                                            .stated_version = as_need(wanted.version)});
}

void Binder::report_damage(const LoadedObject& object, const char* what) {
  if (damaged_.insert(object)) {
    process_.faults.push_back({.kind = FaultKind::Damaged, .object = &object, .detail = what});
  }
}

}  // namespace ldwhy
