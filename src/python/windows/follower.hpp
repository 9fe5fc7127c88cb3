#pragma once

#include <deque>
#include <unordered_map>

#include "python/windows/import_trace.hpp"
#include "python/windows/layout.hpp"
#include "python/windows/tokens.hpp"
#include "python/windows/value.hpp"

// Goes through Python source as the interpreter would, with unknown values for whatever is no path. Both
// ways of a condition that is not known are taken, each as a branch.
namespace ldwhy::python {

struct Module;

// The names of a module, a class, an instance or one call.
struct Namespace {
  struct Binding {
    Value value;
    size_t branch = 0;
  };

  const Module* module = nullptr;
  size_t branch = 0;           // The one in which it was made.
  Namespace* outer = nullptr;  // Where a name is looked for next.
  Namespace* base = nullptr;   // And where an attribute is.
  std::map<std::string, Binding, std::less<>> names{};
  Strings globals{};
  std::optional<Value> result{};
  size_t doubtful_returns = 0;
};

struct Module {
  // An event by its position, or the import of another module.
  struct Deed {
    size_t event = 0;
    Module* imported = nullptr;
  };

  std::string name;
  std::string path{};  // Of its file. Empty for a namespace.
  Strings folders{};   // Of a package.
  const ImportTracer::SourceFile* source = nullptr;
  Namespace* space = nullptr;
  std::vector<size_t> branches{};  // Those in which it has been imported.
  std::vector<Deed> deeds{};       // What it is sure to do.
};

class Follower {
 public:
  Follower(const ImportTracer& tracer, const TargetSystem& system, PythonEnvironment python);
  ImportTrace follow(const std::vector<ImportOrder>& orders);

 private:
  enum class Flow : uint8_t { Next, Return, Break, Continue, Raise };

  // One part of a compound statement. Its body is the lines from `first` up to `end`.
  struct Clause {
    std::vector<Token> tokens;
    size_t colon = 0;
    size_t first = 0;
    size_t end = 0;

    Tokens head() const { return after(Tokens(tokens).first(colon), 0); }
    bool is(std::string_view keyword) const { return !tokens.empty() && tokens[0].is(keyword); }
  };
  using Clauses = std::span<const Clause>;

  // A `try` whose body is running.
  struct Guard {
    Clauses handlers;
    size_t branch = 0;
    const Module* module = nullptr;
    bool forgives = false;  // A failed load does not end the import.
    bool insists = false;   // Other places are tried then, and it raises if none has the library.
  };

  // modules.cpp
  void start_interpreter();
  void carry_out(const ImportOrder& order);
  Module* import(const std::string& name);
  Module* find_module(const std::string& name, const Module* parent);
  void enter(Module& module);
  void repeat(Module& module);
  Value import_value(const std::string& name);
  void run_import(Tokens tokens);
  void run_import_from(Tokens tokens);
  std::string absolute_name(std::string_view name, std::string package) const;
  void call_each_function(Namespace& space, size_t depth);

  // statements.cpp
  Clause clause_at(const Module& module, size_t line) const;
  Flow run_lines(size_t first, size_t end);
  Flow run_body(const Clause& clause);
  Flow run_simple(Tokens tokens);
  Flow run_compound(Clauses clauses);
  Flow run_if(Clauses clauses);
  Flow run_loop(Clauses clauses);
  Flow run_try(Clauses clauses);
  Flow run_with(const Clause& clause);
  // Returns whether the body may leave the block that it lies in.
  bool run_as_branch(const std::function<Flow()>& body);
  void define_class(const Clause& clause);
  void assign(Tokens target, Value value);
  void bind(Namespace& space, std::string_view name, Value value) const;
  Value call_function(const Value& function, const Arguments& arguments);
  void raise(std::string_view exception);
  size_t new_branch();

  // expressions.cpp
  Value evaluate(Tokens tokens);
  Value evaluate_part(Tokens tokens);
  // A large value counts as many, so that the limit on steps also bounds memory.
  void count_steps_for(const Value& value) { steps_ += value.bytes() / kBytesPerStep; }
  Value evaluate_logic(Tokens tokens, size_t at);
  Value evaluate_comparison(Tokens tokens, size_t at);
  Value evaluate_operand(Tokens tokens);
  Value evaluate_list(Tokens tokens);
  Value evaluate_dictionary(Tokens tokens);
  Value evaluate_strings(Tokens tokens);
  Value evaluate_call(Tokens callee, Tokens inside);
  Value evaluate_subscript(const Value& subject, Tokens inside);
  void comprehend(Tokens item, Tokens clauses, bool is_doubtful, Values& items);
  std::optional<Value> find_in(const Namespace& space, std::string_view name) const;
  Value look_up(std::string_view name) const;
  Value attribute(const Value& subject, std::string_view name);
  Value call(const Value& callee, const Arguments& arguments);
  Value new_object(const std::map<std::string, Value>& attributes);

  // standard_library.cpp
  Value standard_value(const std::string& name) const;
  Value call_standard(const std::string& name, const Arguments& arguments);
  std::optional<Value> call_builtin(const std::string& name, const Arguments& arguments);
  std::optional<Value> call_importlib(const std::string& name, const Arguments& arguments);
  std::optional<Value> ask_installation(const std::string& name, const Arguments& arguments) const;
  Value call_on_path(std::string_view function, const Value& path, const Arguments& arguments);
  Value call_on_list(const Value& list, std::string_view method, const Arguments& arguments) const;
  Value variable(const Value& name, const Value& fallback) const;
  void set_variable(const Value& name, const Value& value);
  Strings matches_of(const std::string& pattern) const;

  // loads.cpp
  std::optional<Value> call_loader(const std::string& name, const Arguments& arguments);
  Value add_folder(const Value& folder);
  void remove_folder(const Value& handle);
  Value open_library(const Value& name, const Value& flags, bool raises);
  void note(ImportEvent event, bool is_doubtful = false);
  bool is_one_of_tries() const;
  void note_try(bool is_there);
  // The file or folder that the source means by this text, or nothing.
  std::string locate(std::string_view spelled) const;
  static std::string spelled(std::string_view path) { return replace_all(path, "/", "\\"); }

  const ImportTracer& tracer_;
  const TargetSystem& system_;
  PythonEnvironment python_;
  WindowsPython installation_;
  ImportTrace trace_;

  std::deque<Namespace> spaces_;
  std::unordered_map<std::string, std::unique_ptr<Module>> modules_;  // Null for one that is not there.
  std::map<std::string, Value> variables_;                            // Those that the source has set.
  std::map<const PythonStatement*, size_t> calls_;                    // By function.
  Module script_{"__main__"};

  Module* running_ = &script_;  // The one that is being imported.
  Namespace* space_ = nullptr;
  size_t branch_ = 0;
  std::vector<Guard> guards_;
  std::map<const Namespace*, std::vector<size_t>> tries_;  // The events under a guard that insists.
  std::string_view raised_;
  size_t possible_failures_ = 0;  // Loads and imports so far, which a handler may have followed.
  size_t depth_ = 0;
  size_t steps_ = 0;

  // Far beyond what a framework's import takes. Nesting is bounded for the sake of the stack.
  static constexpr size_t kMostSteps = 5'000'000;
  static constexpr size_t kDeepestNesting = 300;
  static constexpr size_t kBytesPerStep = 128;
};

}  // namespace ldwhy::python
