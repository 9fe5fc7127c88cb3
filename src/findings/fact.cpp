#include "findings/fact.hpp"

namespace ldwhy {

Fact::Fact(const FactKind& kind, std::vector<FactArgument> arguments)
    : kind_(&kind), arguments_(std::make_shared<std::vector<FactArgument>>(std::move(arguments))) {}

Fact::Fact(const FactKind& kind) : Fact(kind, {}) {}

bool Fact::operator==(const Fact& other) const {
  return kind_ == other.kind_ && (!kind_ || *arguments_ == *other.arguments_);
}

void Fact::add(Text text) { arguments_->emplace_back(std::in_place_type<std::string>, text); }
void Fact::add(Number number) { arguments_->emplace_back(number); }
void Fact::add(const Strings& names) { arguments_->emplace_back(names); }
void Fact::add(const Owner& owner) { arguments_->emplace_back(owner); }
void Fact::add(const File& file) { arguments_->emplace_back(file); }
void Fact::add(const Symbols& symbols) { arguments_->emplace_back(symbols); }
void Fact::add(Rejection rejection) { arguments_->emplace_back(rejection); }
void Fact::add(const Fact& fact) { add(fact ? Facts{fact} : Facts()); }
void Fact::add(const Facts& facts) { arguments_->emplace_back(facts); }

}  // namespace ldwhy
