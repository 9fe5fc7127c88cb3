#include "port/ledger.hpp"

namespace ldwhy::port {

Trait taken_as(long long width) {
  return width == 2 ? Trait::TakenAs16Bits : width == 4 ? Trait::TakenAs32Bits : Trait::TakenAs64Bits;
}

void Ledger::add(const Testimony& testimony) {
  traits_.insert(testimony.traits.begin(), testimony.traits.end());
  for (const auto& [from, to] : testimony.flows) {
    onward_[from].push_back(to);
    back_[to].push_back(from);
  }
}

bool Ledger::has_trait(const std::string& key, Trait trait) const {
  const auto is_said = [&](Trait said) { return traits_.contains({key, said}); };
  if (is_said(trait)) return true;
  if (trait == Trait::Untyped)
    return is_said(Trait::Foreign) || (is_said(Trait::Defined) && !is_said(Trait::Given));
  if (trait == Trait::Foreign) return is_said(Trait::Entry) && !is_said(Trait::Given);
  if (trait == Trait::Sent) return is_said(Trait::SentByName) && !is_said(Trait::Defined);
  return trait == Trait::Received && is_said(Trait::ReceivedByName) && !is_said(Trait::Defined);
}

bool Ledger::holds(const Proviso& proviso) const {
  const Flows& flows = proviso.walk == Proviso::Onward ? onward_ : back_;
  std::set<std::string> seen(proviso.keys.begin(), proviso.keys.end());
  for (Strings pending = proviso.keys; !pending.empty();) {
    const std::string key = std::move(pending.back());
    pending.pop_back();
    if (has_trait(key, proviso.trait)) return proviso.is_wanted;
    const auto next = flows.find(key);
    if (proviso.walk == Proviso::Here || next == flows.end()) continue;
    for (const std::string& other : next->second) {
      if (seen.insert(other).second) pending.push_back(other);
    }
  }
  return !proviso.is_wanted;
}

}  // namespace ldwhy::port
