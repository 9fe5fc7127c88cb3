#include "python/windows/value.hpp"

#include "support/text.hpp"

namespace ldwhy::python {
namespace {

using enum Value::Kind;
using Truth = std::optional<bool>;

constexpr size_t kNowhere = std::string_view::npos;
constexpr size_t kLongestText = 32'768;
constexpr std::string_view kSlashes = "\\/";

// Of lists, as far as sys.version_info requires.
std::optional<int> order_of(const Value& left, const Value& right, bool is_item = false) {
  if (left.is_doubtful || right.is_doubtful) return std::nullopt;
  if (left.is_text() && right.is_text()) return left.text.compare(right.text);
  if (left.kind == Number && right.kind == Number)
    return (left.number > right.number) - (left.number < right.number);
  if (left.kind != List || right.kind != List || is_item) return std::nullopt;
  for (size_t i = 0; i < std::min(left.items->size(), right.items->size()); ++i) {
    if (const auto order = order_of((*left.items)[i], (*right.items)[i], true); order != 0) return order;
  }
  return static_cast<int>(std::ssize(*left.items) - std::ssize(*right.items));
}

Truth are_equal(const Value& left, const Value& right) {
  if (left.kind == None || right.kind == None) {
    const Value& other = left.kind == None ? right : left;
    if (other.kind == Unknown) return other.truth() == true ? Truth(false) : std::nullopt;
    return other.is_doubtful ? std::nullopt : Truth(other.kind == None);
  }
  const auto order = order_of(left, right);
  return order ? Truth(*order == 0) : std::nullopt;
}

Truth holds(const Value& container, const Value& item) {
  if (container.kind == String && item.kind == String) return contains(container.text, item.text);
  const auto items = items_of(container);
  if (!items) return std::nullopt;
  Truth found = false;
  for (const Value& other : *items) {
    const Truth equal = are_equal(other, item);
    if (equal == true) return true;
    if (!equal) found.reset();
  }
  return found;
}

Value with_percent_fields(std::string_view pattern, const Value& filling) {
  const Values values = filling.kind == List ? *filling.items : Values{filling};
  std::string text;
  for (const Value& value : values) {
    const size_t at = pattern.find('%');
    const auto part = text_of(value);
    if (at == kNowhere || !part || !starts_with_any(pattern.substr(at), {"%s", "%d", "%i"})) return {};
    text.append(pattern.substr(0, at)).append(*part);
    pattern.remove_prefix(at + 2);
  }
  return text_value(text.append(pattern));
}

Value with_brace_fields(std::string_view pattern, const Arguments& arguments) {
  std::string text;
  for (size_t next = 0, at = pattern.find('{'); at != kNowhere; at = pattern.find('{')) {
    const size_t end = pattern.find('}', at);
    if (end == kNowhere) return {};
    const std::string_view field = pattern.substr(at + 1, end - at - 1);
    const Value value = arguments.get(field.empty() ? next++ : parse_number(field).value_or(kNowhere), field);
    const auto part = value.kind == None ? std::nullopt : text_of(value);
    if (!part || text.size() > kLongestText) return {};
    text.append(pattern.substr(0, at)).append(*part);
    pattern.remove_prefix(end + 1);
  }
  return text_value(text.append(pattern));
}

Value split_text(std::string_view text, const Value& separator, const Value& limit, bool from_end) {
  Strings parts;
  if (separator.kind == None && limit.kind == None) {
    for (const std::string_view word : tokens(text)) parts.emplace_back(word);
    return list_of_texts(parts);
  }
  if (separator.kind != String || separator.text.empty() || (limit.kind != None && limit.kind != Number))
    return {};
  while (limit.kind == None || std::ssize(parts) != limit.number) {
    const size_t at = from_end ? text.rfind(separator.text) : text.find(separator.text);
    if (at == kNowhere) break;
    const std::string_view head = text.substr(0, at);
    const std::string_view tail = text.substr(at + separator.text.size());
    parts.emplace_back(from_end ? tail : head);
    text = from_end ? head : tail;
  }
  parts.emplace_back(text);
  if (from_end) std::ranges::reverse(parts);
  return list_of_texts(parts);
}

Value join_items(const std::string& separator, const Value& list) {
  const auto items = items_of(list);
  if (!items) return {};
  std::string text;
  bool is_doubtful = false;
  for (const Value& item : *items) {
    if (!item.is_text() || text.size() > kLongestText) return {};
    text.append(&item == items->data() ? "" : separator).append(item.text);
    is_doubtful |= item.is_doubtful;
  }
  Value value = text_value(text);
  value.is_doubtful = is_doubtful;
  return value;
}

Value has_affix(const std::string& text, const Value& affixes, bool at_start) {
  bool found = false;
  for (const Value& affix : affixes.kind == List ? *affixes.items : Values{affixes}) {
    if (affix.kind != String) return {};
    found |= at_start ? text.starts_with(affix.text) : text.ends_with(affix.text);
  }
  return number(found);
}

Value stripped(std::string_view text, std::string_view method, std::string_view marks) {
  if (method != "lstrip") text = text.substr(0, text.find_last_not_of(marks) + 1);
  if (method != "rstrip") text.remove_prefix(std::min(text.find_first_not_of(marks), text.size()));
  return text_value(std::string(text));
}

Value replaced(std::string_view text, std::string_view from, std::string_view to) {
  size_t count = 0;
  for (size_t at = text.find(from); at != kNowhere; at = text.find(from, at + from.size())) ++count;
  return count * to.size() > kLongestText ? Value() : text_value(replace_all(text, from, to));
}

}  // namespace

size_t Value::bytes() const {
  size_t sum = text.size();
  if (!items) return sum;
  for (const Value& item : *items) sum += sizeof item + item.text.size();
  return sum;
}

Truth Value::truth() const {
  if (is_doubtful) return std::nullopt;
  switch (kind) {
    case Unknown:
      return text == "os.add_dll_directory" || text.starts_with("<dll>") ? Truth(true) : std::nullopt;
    case None: return false;
    case Number: return number != 0;
    case String: return !text.empty();
    case List:
    case Dictionary:
      if (items->empty()) return false;
      return std::ranges::all_of(*items, &Value::is_doubtful) ? std::nullopt : Truth(true);
    default: return true;
  }
}

Value truth_value(Truth truth) { return truth ? number(*truth) : Value(); }

Value text_value(std::string text, Value::Kind kind) {
  return text.size() > kLongestText ? Value() : Value{kind, std::move(text)};
}

Value list_of_values(Values items) {
  if (items.size() > kLongestList) return {};
  const auto has_items = [](const Value& value) { return value.items != nullptr; };
  // A loop could nest them without end.
  for (Value& item : items) {
    if (item.items && std::ranges::any_of(*item.items, has_items)) item = {};
  }
  return {.kind = List, .items = std::make_shared<Values>(std::move(items))};
}

Value dictionary_of(Values keys_and_values) {
  Value dictionary = list_of_values(std::move(keys_and_values));
  if (dictionary.items) dictionary.kind = Dictionary;
  return dictionary;
}

Value list_of_texts(const Strings& texts, Value::Kind kind) {
  Values items;
  for (const std::string& text : texts) items.push_back(text_value(text, kind));
  return list_of_values(std::move(items));
}

std::optional<std::string> text_of(const Value& value) {
  if (value.is_text()) return value.text;
  return value.kind == Number ? std::optional(std::to_string(value.number)) : std::nullopt;
}

std::optional<Values> items_of(const Value& value) {
  if (value.kind == File) return items_of(call_string_method(value.text, "splitlines", {}));
  if (value.kind != List && value.kind != Dictionary) return std::nullopt;
  Values items;
  for (size_t i = 0; i < value.items->size(); i += value.kind == List ? 1 : 2) {
    items.push_back((*value.items)[i]);
    items.back().is_doubtful |= value.is_doubtful;
  }
  return items;
}

Truth compare(const Value& left, std::string_view comparison, const Value& right) {
  if (left.is_doubtful || right.is_doubtful) return std::nullopt;
  if (comparison == "in") return holds(right, left);
  if (comparison == "==" || comparison == "is") return are_equal(left, right);
  if (comparison == "!=") {
    const Truth equal = are_equal(left, right);
    return equal ? Truth(!*equal) : std::nullopt;
  }
  const auto order = order_of(left, right);
  if (!order) return std::nullopt;
  return *order == 0 ? comparison.ends_with('=') : (*order < 0) == comparison.starts_with('<');
}

Value combine(const Value& left, std::string_view operation, const Value& right) {
  if (left.kind == Number && right.kind == Number) {
    const auto one = static_cast<uint64_t>(left.number);
    const auto other = static_cast<uint64_t>(right.number);
    if (operation == "|") return number(static_cast<int64_t>(one | other));
    if (operation == "+" || operation == "-")
      return number(static_cast<int64_t>(operation == "+" ? one + other : one - other));
  }
  if (operation == "+" && left.kind == String && right.kind == String)
    return text_value(left.text + right.text);
  if (operation == "/" && left.is_text() && right.is_text())
    return text_value(path_joined(left.text, right.text), Path);
  if (operation == "%" && left.kind == String) return with_percent_fields(left.text, right);
  if (operation != "+" || (left.kind != List && right.kind != List)) return {};
  // One unknown item stands for all those of an unknown list.
  Values items = items_of(left).value_or(Values(1));
  append(items, items_of(right).value_or(Values(1)));
  return list_of_values(std::move(items));
}

Value item_at(const Value& subject, const Value& index) {
  if (subject.kind == Dictionary) {
    for (size_t i = subject.items->size(); i >= 2; i -= 2) {
      const Truth equal = are_equal((*subject.items)[i - 2], index);
      if (equal != false) return equal ? (*subject.items)[i - 1] : Value();
    }
    return none();
  }
  if (index.kind != Number || (subject.kind != List && subject.kind != String)) return {};
  const int64_t size = subject.kind == List ? std::ssize(*subject.items) : std::ssize(subject.text);
  const int64_t position = index.number < 0 ? index.number + size : index.number;
  if (position < 0 || position >= size) return {};
  const auto at = static_cast<size_t>(position);
  return subject.kind == List ? (*subject.items)[at] : text_value(subject.text.substr(at, 1));
}

Value slice(const Value& subject, const Value& start, const Value& end) {
  if ((subject.kind != List && subject.kind != String) || (start.kind != None && start.kind != Number) ||
      (end.kind != None && end.kind != Number))
    return {};
  const int64_t size = subject.kind == List ? std::ssize(*subject.items) : std::ssize(subject.text);
  const auto position = [&](const Value& bound, int64_t fallback) {
    if (bound.kind == None) return fallback;
    return std::clamp<int64_t>(bound.number < 0 ? bound.number + size : bound.number, 0, size);
  };
  const int64_t first = position(start, 0);
  const int64_t last = std::max(first, position(end, size));
  if (subject.kind == String) return text_value({subject.text.begin() + first, subject.text.begin() + last});
  return list_of_values({subject.items->begin() + first, subject.items->begin() + last});
}

Value Arguments::get(size_t position, std::string_view keyword) const {
  if (position < positional.size()) return positional[position];
  const auto found = keywords.find(keyword);
  return keyword.empty() || found == keywords.end() ? none() : found->second;
}

Value call_string_method(const std::string& text, std::string_view method, const Arguments& arguments) {
  const Value first = arguments.get(0);
  const Value second = arguments.get(1, "maxsplit");
  if (method == "lower" || method == "casefold") return text_value(lowercase(text));
  if (method == "encode" || method == "decode") return text_value(text);
  if (method == "format") return with_brace_fields(text, arguments);
  if (method == "join") return join_items(text, first);
  if (method == "split" || method == "rsplit") return split_text(text, first, second, method == "rsplit");
  if (method == "startswith" || method == "endswith") return has_affix(text, first, method == "startswith");
  if (method == "splitlines" || method == "readlines") {
    const auto lines = tokens(text, "\r\n");
    return list_of_texts({lines.begin(), lines.end()});
  }
  if (method.ends_with("strip") && (first.kind == None || first.kind == String))
    return stripped(text, method, first.kind == None ? kWhitespace : first.text);
  if (method == "replace" && first.kind == String && second.kind == String && !first.text.empty())
    return replaced(text, first.text, second.text);
  return {};
}

std::string path_joined(std::string_view folder, std::string_view name) {
  const bool is_whole = !name.empty() && (has(kSlashes, name[0]) || name.substr(1).starts_with(':'));
  if (is_whole || folder.empty()) return std::string(name);
  return std::string(folder).append(has(kSlashes, folder.back()) ? "" : "\\").append(name);
}

std::string parent_of(std::string_view path) {
  const size_t slash = path.find_last_of(kSlashes);
  return std::string(path.substr(0, slash == kNowhere ? 0 : std::max<size_t>(slash, 1)));
}

std::string last_part_of(std::string_view path) {
  return std::string(path.substr(path.find_last_of(kSlashes) + 1));
}

}  // namespace ldwhy::python
