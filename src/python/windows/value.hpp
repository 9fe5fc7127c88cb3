#pragma once

#include <map>
#include <memory>

#include "python/source.hpp"

// The values of Python, as far as paths are made of them.
namespace ldwhy::python {

struct Namespace;
struct Value;
using Values = std::vector<Value>;

inline constexpr size_t kLongestPath = 4096;
inline constexpr size_t kLongestList = 4096;

struct Value {
  enum class Kind : uint8_t {
    Unknown,  // Its text is its dotted name, if it comes from a module that is not followed: os.path.join.
    None,
    Number,  // Or a truth.
    String,
    Path,
    List,
    Dictionary,  // Its items are keys and values in turn.
    Object,      // A module or an instance.
    Class,
    Function,     // Its number is the line of its `def`. A method has its instance for an item.
    File,         // Its text is the content.
    AddedFolder,  // Its number is that of the event.
  };

  Kind kind = Kind::Unknown;
  std::string text{};
  int64_t number = 0;  // Of a list, the branch in which it was made.
  std::shared_ptr<Values> items{};
  Namespace* space = nullptr;  // Of a function, where it was defined.
  bool is_doubtful = false;    // A condition that is not known may have left another in its place.

  bool is_text() const { return kind == Kind::String || kind == Kind::Path; }
  bool is_named(std::string_view name) const { return kind == Kind::Unknown && text == name; }
  std::optional<bool> truth() const;
  // About what a copy of its text and its items takes.
  size_t bytes() const;
};

inline Value none() { return {Value::Kind::None}; }
inline Value number(int64_t value) { return {.kind = Value::Kind::Number, .number = value}; }
inline Value named(std::string name) { return {.text = std::move(name)}; }
// These give an unknown value for what is not known, or too long to be a path or a list of them.
Value truth_value(std::optional<bool> truth);
Value text_value(std::string text, Value::Kind kind = Value::Kind::String);
Value list_of_values(Values items);
Value dictionary_of(Values keys_and_values);
Value list_of_texts(const Strings& texts, Value::Kind kind = Value::Kind::String);

// As str() gives it.
std::optional<std::string> text_of(const Value& value);
// What a loop over it meets. Absent if that is not known.
std::optional<Values> items_of(const Value& value);
std::optional<bool> compare(const Value& left, std::string_view comparison, const Value& right);
Value combine(const Value& left, std::string_view operation, const Value& right);
Value item_at(const Value& subject, const Value& index);
// A bound that is left out is None.
Value slice(const Value& subject, const Value& start, const Value& end);

struct Arguments {
  Values positional{};
  std::map<std::string, Value, std::less<>> keywords{};

  // None if it is not given.
  Value get(size_t position, std::string_view keyword = "") const;
};

// Those of a string that need no file.
Value call_string_method(const std::string& text, std::string_view method, const Arguments& arguments);

// Paths have backslashes here, as the source expects.
std::string path_joined(std::string_view folder, std::string_view name);
std::string parent_of(std::string_view path);
std::string last_part_of(std::string_view path);

}  // namespace ldwhy::python
