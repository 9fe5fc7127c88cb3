#include "diagnose/hosts/family_index.hpp"

#include "inventory/export_index.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/plugin_hosts.hpp"

namespace ldwhy {
namespace {

std::vector<std::string_view> libraries_named_in(std::string_view constants) {
  constexpr size_t kLongestName = 255;
  const auto is_of_name = [](char c) { return is_identifier_char(c) || c == '-' || c == '+' || c == '.'; };
  std::vector<std::string_view> names;
  for (size_t end = find_bytes(constants, ".so"); end != std::string_view::npos;
       end = find_bytes(constants, ".so", end + 1)) {
    const std::string_view next = constants.substr(end + 3, 1);
    if (!next.starts_with('.') && !next.starts_with('\0')) continue;
    size_t start = end;
    while (start > 0 && end - start < kLongestName && is_of_name(constants[start - 1])) --start;
    if (start < end) names.push_back(link_name(constants.substr(start, end + 3 - start)));
  }
  return names;
}

std::vector<const Binary*> binaries_of(const Suppliers& files) {
  std::vector<const Binary*> binaries(files.size());
  std::ranges::transform(files, binaries.begin(), &Supplier::binary);
  return binaries;
}

Family::Members with_named(Family::Members members,
                           const std::multimap<std::string_view, const Supplier*>& by_name,
                           const Strings& names) {
  for (const std::string& name : names) {
    for (auto [entry, end] = by_name.equal_range(name); entry != end; ++entry)
      members.push_back(entry->second);
  }
  sort_without_repeats(members);
  return members;
}

}  // namespace

Family::Family(Suppliers files, std::optional<Package> owner)
    : package(std::move(owner)), members(std::move(files)), definers_(binaries_of(members)) {
  for (const Supplier& member : members) {
    binaries_.insert(member.binary);
    if (member.binary->is_program()) programs_.push_back(&member);
    for (const std::string_view need : member.binary->needs()) by_need_.emplace(need, &member);
    for (const std::string& name : member.names) by_name_.emplace(name, &member);
    by_link_name_.emplace(link_name(member.path), &member);
  }
}

Family::Members Family::needing(const Strings& names) const { return with_named({}, by_need_, names); }

Family::Members Family::offering(const Strings& names, HashedNames symbols) const {
  Members found;
  for (const uint32_t position : definers_.of_any(symbols)) found.push_back(&members[position]);
  return with_named(std::move(found), by_name_, names);
}

const Supplier* Family::with_link_name(std::string_view name) const {
  const auto [first, end] = by_link_name_.equal_range(name);
  return first == end ? nullptr : first->second;
}

const Family::Openers& Family::openers() const {
  return openers_.get([&] {
    Openers found;
    for (const Supplier& member : members) {
      if (auto names = libraries_named_in(constants_of_opener(*member.binary)); !names.empty())
        found.emplace_back(&member, std::move(names));
    }
    return found;
  });
}

bool Family::is_opened_by_other(const Binary& binary, const std::string& path) const {
  const ByName& by_name = by_opened_name_.get([&] {
    ByName found;
    for (const auto& [opener, names] : openers()) {
      for (const std::string_view name : names) found.emplace(name, opener);
    }
    return found;
  });
  const auto [first, end] = by_name.equal_range(link_name(path));
  return std::any_of(first, end, [&](const auto& entry) { return entry.second->binary != &binary; });
}

std::string_view constants_of_opener(const Binary& binary) {
  const auto is_imported = [&](std::string_view name) { return binary.imports(HashedName(name)); };
  return std::ranges::any_of(kOpeningFunctions, is_imported) ? binary.section(".rodata") : "";
}

}  // namespace ldwhy
