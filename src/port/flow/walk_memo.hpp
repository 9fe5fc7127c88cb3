#pragma once

#include <map>

#include "port/syntax/node.hpp"

namespace ldwhy::port {

// The answers of a walk that stops at some depth. Without them, variables that are assigned from each other
// n times cost n to the power of that depth.
template <class Answer>
class WalkMemo {
 public:
  template <class Compute>
  Answer get(const Entity& entity, int depth, const Compute& compute) const {
    const std::pair key(&entity, depth);
    if (const auto known = answers_.find(key); known != answers_.end()) return known->second;
    const Answer answer = compute();
    return answers_[key] = answer;
  }

 private:
  mutable std::map<std::pair<const Entity*, int>, Answer> answers_;
};

}  // namespace ldwhy::port
