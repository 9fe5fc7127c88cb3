#include "port/flow/calls.hpp"

#include <map>

#include "port/syntax/names.hpp"
#include "support/text.hpp"

namespace ldwhy::port {
namespace {

constexpr std::string_view kReaders =
    "fread fread_unlocked read pread pread64 recv recvfrom readsome sgetn gzread gzfread";
constexpr std::string_view kWriters =
    "fwrite fwrite_unlocked write pwrite pwrite64 send sendto sputn gzwrite gzfwrite";
constexpr std::string_view kLocalChannels =
    "pipe pipe2 socketpair eventfd timerfd_create signalfd inotify_init inotify_init1 tmpfile memfd_create";

bool names_copy(std::string_view name) { return has_part(name, "memcpy memmove") && !contains(name, "wmem"); }

// A function whose body is out of sight is judged by its name: `Stream::Write(const void*, size_t)`.
std::optional<Direction> direction_of(const Entity& function, const Node& buffer) {
  if (names_digest(function.name) && points_to_constant(buffer.type())) return Direction::Out;
  if (names_digest(function.name) && has_word(function.name, "update rc")) return Direction::Out;
  if (function.definition && function.is_function() && clang_CXXMethod_isVirtual(function.cursor) == 0) {
    return std::nullopt;
  }
  if (is_one_of(function.name, kReaders)) return Direction::In;
  if (is_one_of(function.name, kWriters)) return Direction::Out;
  // These know the type of what they carry, or carry it within one machine.
  if (has_word(function.name, "mpi h nc gl cl vk queue mq ring fifo reg register mem memory vm lock"))
    return std::nullopt;
  // `write_table(void* out, …)` fills a buffer, and `read_header(const void* in, …)` parses one.
  const bool is_constant = points_to_constant(buffer.type());
  const Strings words = words_of(function.name);
  const bool ends_in_verb = !words.empty() && is_one_of(words.back(), "write send");
  if (has_word(function.name, "read pread fread xread readn recv recvall receive") && !is_constant)
    return Direction::In;
  if (has_word(function.name, "write pwrite fwrite xwrite writen send sendall") &&
      (is_constant || ends_in_verb))
    return Direction::Out;
  // `put_bytes`, `get_raw`; but not `get_option`.
  const bool moves_bytes = !words.empty() && is_one_of(words.back(), "bytes raw n");
  if (moves_bytes && has_word(function.name, "put append add emit pack push") && is_constant)
    return Direction::Out;
  if (moves_bytes && has_word(function.name, "get take unpack pull next") && !is_constant &&
      !names_randomness(function.name))
    return Direction::In;
  return std::nullopt;
}

std::optional<Transfer> as_vector_transfer(const Node& value) {
  const bool reads = any_within(
      *value.function, [](const Node& node) { return is_one_of(node.callee(), "readv preadv recvmsg"); });
  const bool writes = any_within(
      *value.function, [](const Node& node) { return is_one_of(node.callee(), "writev pwritev sendmsg"); });
  if (reads == writes) return std::nullopt;
  return Transfer{&value, &value, reads ? Direction::In : Direction::Out, "an iovec"};
}

using Channels = std::map<const Entity*, bool>;

bool is_local_channel(const Node& handle, Channels& known);

bool holds_local_channel(const Entity& entity, Channels& known) {
  if (has_part(entity.name, "pipe eventfd timerfd signalfd inotify wake urandom pagemap")) return true;
  const auto is_opened = [&](const Node* use) {
    const Node* user = with_casts(*use).parent;
    return user && is_one_of(user->callee(), kLocalChannels);
  };
  const auto is_local = [&](const Node* source) { return is_local_channel(*source, known); };
  // A shared helper carries other traffic too.
  if (entity.is_parameter()) return !entity.sources.empty() && std::ranges::all_of(entity.sources, is_local);
  return std::ranges::any_of(entity.uses, is_opened) || std::ranges::any_of(entity.sources, is_local);
}

bool is_local_channel(const Node& handle, Channels& known) {
  return any_within(handle, [&](const Node& node) {
    if (is_one_of(node.callee(), kLocalChannels)) return true;
    if (node.kind() == CXCursor_StringLiteral)
      return has_part(literal_of(node), "/dev/urandom /dev/random /proc/");
    if (!node.is_name() || !node.entity || node.entity->is_function()) return false;
    const auto [entry, is_new] = known.try_emplace(node.entity, false);
    if (is_new) entry->second = holds_local_channel(*node.entity, known);
    return entry->second;
  });
}

}  // namespace

bool takes_bytes(const Node& argument) {
  const CXType pointee = pointee_of(argument.type());
  return is_void(pointee) || is_byte(pointee);
}

bool is_accessor_call(const Node& call) {
  const Nodes& arguments = call.arguments;
  if (arguments.empty() || arguments.size() > 2 || !names_conversion(call.callee()) ||
      names_swap(call.callee()))
    return false;
  const auto is_number = [](const Node* argument) { return number_width(argument->type()) > 1; };
  const bool stores = arguments.size() == 2 && std::ranges::any_of(arguments, is_number) &&
                      has_word(call.callee(), "put write store set enc encode pack");
  const bool loads = number_width(call.type()) > 1 && std::ranges::none_of(arguments, is_number);
  return (stores || loads) && std::ranges::any_of(arguments, [](const Node* argument) {
           return is_pointer(argument->type()) && !is_address_of_one(without_casts(*argument));
         });
}

std::optional<Transfer> as_transfer(const Node& node) {
  if (node.receiver && node.receiver->name == "iov_base") return as_vector_transfer(node);
  if (!node.is_call() || !node.entity || node.arguments.size() < 2) return std::nullopt;
  // The buffer is the first run of bytes that a count follows; an opaque handle may come before it.
  const Node* buffer = nullptr;
  for (size_t i = 0; i + 1 < node.arguments.size() && !buffer; ++i) {
    if (takes_bytes(*node.arguments[i]) && is_integer(node.arguments[i + 1]->type()))
      buffer = node.arguments[i];
  }
  // `read_at(file, offset, count, buffer)`
  const Node& last = *node.arguments.back();
  if (!buffer && is_void(pointee_of(last.type())) && is_integer(node.arguments.end()[-2]->type()))
    buffer = &last;
  const auto direction = buffer ? direction_of(*node.entity, *buffer) : std::nullopt;
  if (!direction) return std::nullopt;
  return Transfer{&node, buffer, *direction, node.entity->name};
}

std::optional<Copy> as_copy(const Node& node) {
  const Nodes& arguments = node.arguments;
  if (arguments.size() < 2 || !node.entity) return std::nullopt;
  const std::string_view name = node.callee();
  // A wrapper of memcpy is judged at its calls.
  if ((node.entity->definition && !names_copy(name)) ||
      (node.function->entity && names_copy(node.function->entity->name)))
    return std::nullopt;
  if (arguments.size() >= 3) {
    if (is_one_of(name, "mempcpy __builtin___memcpy_chk") || (arguments.size() == 3 && names_copy(name))) {
      return Copy{&node, arguments[0], arguments[1], arguments[2]->integer_value()};
    }
    if (name == "bcopy") return Copy{&node, arguments[1], arguments[0], arguments[2]->integer_value()};
    if (is_one_of(name, "copy copy_n") && !node.object &&
        (takes_bytes(*arguments[0]) || takes_bytes(*arguments[2]))) {
      const Node& to = without_implicit(*arguments[2]);
      return Copy{&node, to.callee() == "back_inserter" ? to.operand() : &to, arguments[0]};
    }
    if (name == "insert" && node.object && takes_bytes(*arguments[1]))
      return Copy{&node, node.object, arguments[1]};
  }
  if (!takes_bytes(*arguments[0])) return std::nullopt;
  if (is_one_of(name, "append assign") && node.object) return Copy{&node, node.object, arguments[0]};
  if (is_one_of(name, "basic_string basic_string_view vector")) return Copy{&node, &node, arguments[0]};
  return std::nullopt;
}

bool stays_on_machine(const Transfer& transfer) {
  const Node& call = *transfer.call;
  if (transfer.buffer == &call) return false;
  const Node* handle = transfer.buffer == call.arguments[0] ? call.arguments.back() : call.arguments[0];
  Channels known;
  return is_local_channel(call.object ? *call.object : *handle, known);
}

}  // namespace ldwhy::port
