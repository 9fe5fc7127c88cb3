#pragma once

#include <deque>

#include "port/syntax/node.hpp"

namespace ldwhy::port {

// The user's own code in a unit: its functions and globals, with each template as it was instantiated.
class Program {
 public:
  explicit Program(const Unit& unit);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  const Unit& unit() const { return unit_; }
  // Each node comes before its children.
  const std::deque<Node>& nodes() const { return nodes_; }
  // False if code was left out for its depth.
  bool is_whole() const { return is_whole_; }
  // Every enum and class, the system's too.
  const std::vector<CXCursor>& types() const { return types_; }
  // Null if the user's code never mentions it.
  const Entity* find(CXCursor declaration) const;

 private:
  struct CursorHash {
    size_t operator()(const CXCursor& cursor) const { return clang_hashCursor(cursor); }
  };
  struct SameCursor {
    bool operator()(const CXCursor& one, const CXCursor& other) const {
      return clang_equalCursors(one, other) != 0;
    }
  };

  void find_declarations();
  void add_root(CXCursor declaration);
  Node& add_tree(CXCursor cursor, const Node* parent, int depth);
  Entity& entity_for(CXCursor declaration);
  void resolve_call(Node& call);
  void link(const Node& node);
  void link_list(const Node& list, const Entity* owner);
  void link_call(const Node& call);
  void add_flow(const Node& value, const Entity* receiver, bool is_into_element);

  const Unit& unit_;
  std::deque<Node> nodes_;
  std::unordered_map<CXCursor, Entity, CursorHash, SameCursor> entities_;
  std::vector<CXCursor> pending_;
  std::vector<CXCursor> types_;
  std::vector<Node*> lambdas_;
  bool is_whole_ = true;
};

}  // namespace ldwhy::port
