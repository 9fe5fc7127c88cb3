#include "port/flow/testimony.hpp"

#include "port/syntax/names.hpp"
#include "support/format.hpp"

namespace ldwhy::port {
namespace {

std::string name_in_build(CXCursor declaration) { return text_of(clang_getCursorUSR(declaration)); }

std::string parameter_key(CXCursor function, size_t position) {
  if (clang_getCursorLinkage(function) != CXLinkage_External) return "";
  return format("{}#{}", name_in_build(function), position);
}

class Witness {
 public:
  Witness(const Buffers& buffers, const OrderTests& tests) : buffers_(buffers), tests_(tests) {}

  void add_argument(const Node& argument) {
    const bool is_own = argument.receiver != nullptr;
    const std::string key = is_own ? key_of(*argument.receiver) : key_of_parameter_for(argument);
    if (key.empty()) return;
    say(key, Trait::Given);
    const Origins origins = origins_of(argument, Reach::Unit);
    for (const std::string& from : keys_of(origins_of(argument, Reach::Callers)))
      testimony.flows.emplace(from, key);
    const auto is_own_buffer = [](const Entity* holder) {
      return !holder->is_parameter() && is_byte(pointee_of(holder->type())) &&
             std::ranges::none_of(holder->sources, [](const Node* source) { return holder_of(*source); });
    };
    const auto gives_bytes = [](const Node* call) { return is_byte(pointee_of(call->type())); };
    const bool is_bytes = !is_void(pointee_of(without_casts(argument).type())) &&
                          (std::ranges::any_of(origins.holders, is_own_buffer) ||
                           std::ranges::any_of(origins.others, gives_bytes));
    if (origins.objects.empty() && (is_bytes || buffers_.holds_foreign_bytes(origins)))
      say(key, Trait::Foreign);
  }

  void add_transfer(const Transfer& transfer) {
    const bool is_sent = transfer.direction == Direction::Out;
    // The body of a function that is judged by its name may be in another file.
    if (const std::string key = key_of_parameter_for(*transfer.buffer);
        !key.empty() && clang_CXXMethod_isVirtual(transfer.call->entity->cursor) == 0)
      return say(key, is_sent ? Trait::SentByName : Trait::ReceivedByName);
    for (const std::string& key : keys_of(origins_of(*transfer.buffer, Reach::Callers)))
      say(key, is_sent ? Trait::Sent : Trait::Received);
  }

  // Bytes that are appended to a buffer go where it goes.
  void add_copy(const Copy& copy) {
    const Strings sources = keys_of(origins_of(*copy.from, Reach::Callers));
    if (sources.empty()) return;
    for (const std::string& to : keys_of(origins_of(*copy.to, Reach::Function))) {
      for (const std::string& from : sources) testimony.flows.emplace(from, to);
    }
  }

  void add_parameter(const Entity& parameter) {
    const std::string key = key_of(parameter);
    if (key.empty()) return;
    say(key, Trait::Defined);
    if (is_byte(pointee_of(parameter.type()))) say(key, Trait::Entry);
    if (tests_.attends_to(parameter)) say(key, Trait::Reordered);
    if (const long long width = width_taken_from(parameter)) say(key, taken_as(width));
  }

  Testimony testimony;

 private:
  void say(const std::string& key, Trait trait) { testimony.traits.emplace(key, trait); }

  const Buffers& buffers_;
  const OrderTests& tests_;
};

}  // namespace

std::string key_of(const Entity& entity) {
  if (entity.is_system() || entity.is_local()) return "";
  if (!entity.is_parameter()) {
    const bool is_shared = entity.is_field() || clang_getCursorLinkage(entity.cursor) == CXLinkage_External;
    return is_shared ? name_in_build(entity.cursor) : "";
  }
  if (!entity.definition) return "";
  const CXCursor function = entity.definition->function->cursor;
  for (int i = 0; i < clang_Cursor_getNumArguments(function); ++i) {
    if (clang_equalCursors(clang_Cursor_getArgument(function, static_cast<unsigned>(i)), entity.cursor) != 0)
      return parameter_key(function, static_cast<size_t>(i));
  }
  return "";
}

std::string key_of_record(CXType record) { return name_in_build(clang_getTypeDeclaration(plain(record))); }

Strings keys_of_fields(CXType record) {
  Strings keys;
  for (const Leaf& leaf : leaves_of(record)) keys.push_back(key_of({leaf.field, ""}));
  return keys;
}

std::string key_of_parameter_for(const Node& argument) {
  const std::optional<size_t> position = argument.argument_index();
  const Entity* function = position ? argument.parent->entity : nullptr;
  if (!function || !function->is_function() || function->definition || function->is_system()) return "";
  return parameter_key(function->cursor, *position);
}

Strings keys_of(const Origins& origins) {
  Strings keys;
  for (const Entity* holder : origins.holders) {
    if (std::string key = key_of(*holder); !key.empty()) keys.push_back(std::move(key));
  }
  return keys;
}

Testimony testimony_of_buffers(const Program& program, const Buffers& buffers, const OrderTests& tests) {
  Witness witness(buffers, tests);
  for (const Node& node : program.nodes()) {
    if (node.kind() == CXCursor_ParmDecl && takes_bytes(node)) witness.add_parameter(*node.entity);
    for (const Node* argument : node.arguments) {
      if (takes_bytes(*argument)) witness.add_argument(*argument);
    }
  }
  for (const Transfer& transfer : buffers.transfers()) witness.add_transfer(transfer);
  for (const Copy& copy : buffers.copies()) witness.add_copy(copy);
  return std::move(witness.testimony);
}

}  // namespace ldwhy::port
