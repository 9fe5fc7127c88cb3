#include "python/logical_lines.hpp"
#include "python/windows/follower.hpp"
#include "support/format.hpp"

// Each expression is cut at the operator that binds least.
namespace ldwhy::python {
namespace {

using enum Value::Kind;

// The last one that has an operand before it.
size_t find_binary(Tokens tokens, std::string_view operators) {
  size_t found = tokens.size();
  for (size_t at = find_outer(tokens, operators); at < tokens.size();
       at += 1 + find_outer(after(tokens, at), operators)) {
    if (at > 0 && (tokens[at - 1].kind != Token::Kind::Operator || tokens[at - 1].span > 0)) found = at;
  }
  return found;
}

// A list keeps the doubt of each item apart.
Value derived(Value value, std::initializer_list<const Value*> origins) {
  for (const Value* origin : origins) value.is_doubtful |= origin->is_doubtful && origin->kind != Unknown;
  return value;
}

}  // namespace

Value Follower::evaluate(Tokens tokens) {
  // Tables of data are long, and no path is.
  constexpr size_t kMostTokens = 600;
  if (tokens.empty() || tokens.size() > kMostTokens || depth_ > kDeepestNesting || !raised_.empty() ||
      ++steps_ > kMostSteps)
    return {};
  ++depth_;
  Value value = evaluate_part(tokens);
  --depth_;
  count_steps_for(value);
  if (value.items && value.kind != Function && value.items.use_count() == 1)
    value.number = static_cast<int64_t>(branch_);
  return value;
}

Value Follower::evaluate_part(Tokens tokens) {
  const size_t size = tokens.size();
  if (size == 1) return evaluate_operand(tokens);
  if (tokens[0].is("lambda")) return {};
  if (find_outer(tokens, "for ,") < size) return evaluate_list(tokens);
  if (tokens[1].is(":=")) {
    Value value = evaluate(after(tokens, 1));
    bind(*space_, tokens[0].text, value);
    return value;
  }
  for (const std::string_view word : {"if", "or", "and"}) {
    if (const size_t at = find_outer(tokens, word); at < size) return evaluate_logic(tokens, at);
  }
  if (tokens[0].is("not")) {
    const auto truth = evaluate(after(tokens, 0)).truth();
    return truth ? number(!*truth) : Value();
  }
  if (const size_t at = find_outer(tokens, "== != < <= > >= in is not"); at < size)
    return evaluate_comparison(tokens, at);
  for (const std::string_view operators : {"| & ^ << >>", "+ -", "* / // % ** @"}) {
    if (const size_t at = find_binary(tokens, operators); at < size) {
      const Value left = evaluate(tokens.first(at));
      const Value right = evaluate(after(tokens, at));
      return derived(combine(left, tokens[at].text, right), {&left, &right});
    }
  }
  if (tokens[0].is("-")) return combine(number(0), "-", evaluate(after(tokens, 0)));
  return evaluate_operand(tokens);
}

Value Follower::evaluate_logic(Tokens tokens, size_t at) {
  const Tokens rest = after(tokens, at);
  const auto perhaps = [&](Tokens part) {
    Value value;
    run_as_branch([&] {
      value = evaluate(part);
      return Flow::Next;
    });
    return value;
  };
  const auto either = [](const Value& one, const Value& other) {
    Value value = one.kind > None ? one : other;
    value.is_doubtful = true;
    return value;
  };
  if (tokens[at].is("if")) {
    const size_t other = find_outer(rest, "else");
    const auto truth = evaluate(rest.first(other)).truth();
    if (truth) return evaluate(*truth ? tokens.first(at) : after(rest, other));
    const Value first = perhaps(tokens.first(at));
    return either(first, perhaps(after(rest, other)));
  }
  const bool decisive = tokens[at].is("or");
  Value left = evaluate(tokens.first(at));
  if (const auto truth = left.truth()) return *truth == decisive ? left : evaluate(rest);
  const Value right = perhaps(rest);
  const bool is_truth = right.kind <= Number;
  return is_truth && right.truth() == decisive ? number(decisive) : either(right, left);
}

Value Follower::evaluate_comparison(Tokens tokens, size_t at) {
  const Value left = evaluate(tokens.first(at));
  Tokens rest = after(tokens, at);
  std::string_view comparison = tokens[at].text;
  const bool negates = !rest.empty() && (comparison == "not" || (comparison == "is" && rest[0].is("not")));
  if (comparison == "not") comparison = "in";
  if (negates) rest = after(rest, 0);
  const size_t next = find_outer(rest, "== != < <= > >=");
  const Value right = evaluate(rest.first(next));
  auto truth = comparison == "in" && right.is_named("os.environ")
                   ? compare(variable(left, none()), "!=", none())
                   : compare(left, comparison, right);
  if (truth && negates) truth = !*truth;
  return truth == true && next < rest.size() ? evaluate(rest) : truth_value(truth);
}

Value Follower::evaluate_operand(Tokens tokens) {
  const Token& last = tokens.back();
  if (last.kind == Token::Kind::String) return evaluate_strings(tokens);
  if (last.span > 0 && last.span < tokens.size()) {
    const Tokens before = tokens.first(tokens.size() - 1 - last.span);
    const Tokens inside = tokens.subspan(before.size() + 1, last.span - 1);
    if (last.is("}")) return evaluate_dictionary(inside);
    if (before.empty()) return last.is("]") || inside.empty() ? evaluate_list(inside) : evaluate(inside);
    return last.is(")") ? evaluate_call(before, inside) : evaluate_subscript(evaluate(before), inside);
  }
  if (tokens.size() > 2 && tokens[tokens.size() - 2].is(".") && last.kind == Token::Kind::Name)
    return attribute(evaluate(tokens.first(tokens.size() - 2)), last.text);
  if (tokens.size() > 1) return {};
  if (last.kind == Token::Kind::Name) return look_up(last.text);
  const auto value =
      last.text.starts_with("0x") ? parse_number(last.text.substr(2), 16) : parse_number(last.text);
  return value ? number(static_cast<int64_t>(*value)) : Value();
}

Value Follower::evaluate_list(Tokens tokens) {
  Values items;
  if (const size_t loop = find_outer(tokens, "for"); loop < tokens.size()) {
    if (!space_->module->source || !space_->module->source->is_about_paths) return {};
    // Its variables are its own.
    Namespace* const outer = space_;
    space_ = &spaces_.emplace_back(Namespace{outer->module, branch_, outer});
    comprehend(tokens.first(loop), tokens.subspan(loop), false, items);
    space_ = outer;
    return list_of_values(std::move(items));
  }
  for (const Tokens part : split_outer(tokens, ",")) {
    if (part[0].is("*")) {
      append(items, items_of(evaluate(after(part, 0))).value_or(Values{{.is_doubtful = true}}));
    } else {
      items.push_back(evaluate(part));
    }
  }
  return list_of_values(std::move(items));
}

void Follower::comprehend(Tokens item, Tokens clauses, bool is_doubtful, Values& items) {
  if (++steps_ > kMostSteps) return;
  if (clauses.empty()) {
    const size_t outer = branch_;
    if (is_doubtful) branch_ = new_branch();
    Value value = evaluate(item);
    value.is_doubtful |= is_doubtful;
    if (items.size() <= kLongestList) items.push_back(std::move(value));
    branch_ = outer;
    return;
  }
  const Tokens own = after(clauses, 0).first(find_outer(after(clauses, 0), "for if"));
  const Tokens rest = after(clauses, own.size());
  if (clauses[0].is("if")) {
    if (const auto truth = evaluate(own).truth(); truth != false)
      comprehend(item, rest, is_doubtful || !truth, items);
    return;
  }
  const size_t in = find_outer(own, "in");
  const auto known = items_of(evaluate(after(own, in)));
  for (const Value& value : known.value_or(Values(1))) {
    assign(own.first(in), value);
    comprehend(item, rest, is_doubtful || !known || value.is_doubtful, items);
  }
}

Value Follower::evaluate_dictionary(Tokens tokens) {
  if (!tokens.empty() && find_outer(tokens, ": **") == tokens.size()) return evaluate_list(tokens);
  if (find_outer(tokens, "for ** lambda") < tokens.size()) return {};
  Values items;
  for (const Tokens pair : split_outer(tokens, ",")) {
    const size_t colon = find_outer(pair, ":");
    items.push_back(evaluate(pair.first(colon)));
    items.push_back(evaluate(after(pair, colon)));
  }
  return dictionary_of(std::move(items));
}

Value Follower::evaluate_strings(Tokens tokens) {
  std::string text;
  bool is_doubtful = false;
  for (const Token& token : tokens) {
    if (token.kind != Token::Kind::String) return {};
    const std::string whole = unescaped(token);
    std::string_view rest = whole;
    while (contains(lowercase(token.prefix), "f") && has(rest, '{')) {
      const size_t start = rest.find('{');
      const size_t end = rest.find('}', start);
      if (end == std::string_view::npos) return {};
      const auto lines = logical_lines(rest.substr(start + 1, end - start - 1));
      const Value field = evaluate(tokens_of(lines[0]));
      const auto part = text_of(field);
      if (!part) return {};
      text.append(rest.substr(0, start)).append(*part);
      is_doubtful |= field.is_doubtful;
      rest.remove_prefix(end + 1);
    }
    text += rest;
  }
  Value value = text_value(std::move(text));
  value.is_doubtful = is_doubtful;
  return value;
}

Value Follower::evaluate_subscript(const Value& subject, Tokens inside) {
  const size_t colon = find_outer(inside, ":");
  const auto bound = [&](Tokens part) { return part.empty() ? none() : evaluate(part); };
  const Value first = bound(inside.first(colon));
  if (colon < inside.size())
    return derived(slice(subject, first, bound(after(inside, colon))), {&subject, &first});
  if (subject.is_named("sys.modules") && first.kind == String) {
    const auto known = modules_.find(first.text);
    return known != modules_.end() && known->second ? Value{.kind = Object, .space = known->second->space}
                                                    : Value();
  }
  if (!subject.is_named("os.environ")) return derived(item_at(subject, first), {&subject, &first});
  Value value = variable(first, none());
  if (value.kind != None) return value;
  raise("KeyError LookupError");
  return {};
}

Value Follower::evaluate_call(Tokens callee, Tokens inside) {
  const bool is_method = callee.size() > 2 && callee[callee.size() - 2].is(".");
  const Value subject = evaluate(is_method ? callee.first(callee.size() - 2) : callee);
  Arguments arguments;
  const bool is_generator = find_outer(inside, "for") < inside.size();
  for (const Tokens part : is_generator ? std::vector{inside} : split_outer(inside, ",")) {
    if (part.size() > 1 && part[1].is("=")) {
      arguments.keywords.emplace(part[0].text, evaluate(after(part, 1)));
    } else if (part[0].is("*")) {
      append(arguments.positional, items_of(evaluate(after(part, 0))).value_or(Values(1)));
    } else if (!part[0].is("**")) {
      arguments.positional.push_back(evaluate(part));
    }
  }
  if (!raised_.empty()) return {};
  const std::string_view method = callee.back().text;
  Value result;
  if (!is_method) {
    result = call(subject, arguments);
  } else if (subject.kind == String || subject.kind == File) {
    result =
        method == "read" ? text_value(subject.text) : call_string_method(subject.text, method, arguments);
  } else if (subject.kind == Path) {
    result = call_on_path(method, subject, arguments);
  } else if (subject.kind == List || subject.kind == Dictionary) {
    result = call_on_list(subject, method, arguments);
  } else if (subject.kind == AddedFolder) {
    remove_folder(subject);
  } else {
    result = call(attribute(subject, method), arguments);
  }
  for (const Value& argument : arguments.positional) result = derived(std::move(result), {&argument});
  return derived(std::move(result), {&subject});
}

Value Follower::call(const Value& callee, const Arguments& arguments) {
  if (callee.kind == Function) return call_function(callee, arguments);
  if (callee.kind == Unknown) return callee.text.empty() ? Value() : call_standard(callee.text, arguments);
  if (callee.kind != Class) return {};
  Value instance = new_object({});
  instance.space->base = callee.space;
  const Value constructor = attribute(instance, "__init__");
  if (constructor.kind == Function) call_function(constructor, arguments);
  return instance;
}

Value Follower::new_object(const std::map<std::string, Value>& attributes) {
  Namespace& space = spaces_.emplace_back(Namespace{space_->module, branch_});
  for (const auto& [name, value] : attributes) bind(space, name, value);
  return {.kind = Object, .space = &space};
}

std::optional<Value> Follower::find_in(const Namespace& space, std::string_view name) const {
  const auto found = space.names.find(name);
  if (found == space.names.end()) return std::nullopt;
  const auto& [bound, branch] = found->second;
  Value value = bound;
  // Whichever branch has imported a module, it is the same one.
  if (value.kind != Unknown && branch != space.branch && !trace_.encloses(branch, branch_) &&
      !(value.space && value.kind == Object && value.space == value.space->module->space))
    value.is_doubtful = true;
  return value;
}

Value Follower::look_up(std::string_view name) const {
  if (name == "None") return none();
  if (name == "True" || name == "False") return number(name == "True");
  for (const Namespace* space = space_; space; space = space->outer) {
    if (auto value = find_in(*space, name)) return *value;
  }
  return named(std::string(name));
}

Value Follower::attribute(const Value& subject, std::string_view name) {
  if (subject.kind == Path) return derived(call_on_path(format(".{}", name), subject, {}), {&subject});
  if (subject.kind == List && (name == "major" || name == "minor"))
    return item_at(subject, number(name == "minor"));
  const bool has_names = subject.kind == Object || subject.kind == Class;
  const bool is_module = has_names && subject.space == subject.space->module->space;
  // PyTorch's is known by its name, since its package may not be here.
  const bool is_followed = has_names && (is_module || name != "load_library");
  for (const Namespace* space = is_followed ? subject.space : nullptr; space; space = space->base) {
    auto value = find_in(*space, name);
    if (!value) continue;
    if (value->kind == Function && !is_module) value->items = std::make_shared<Values>(1, subject);
    return derived(*value, {&subject});
  }
  constexpr size_t kLongestName = 200;
  const bool has_name = subject.kind == Unknown && subject.text.size() < kLongestName;
  return standard_value(format("{}.{}", has_name ? subject.text : "", name));
}

}  // namespace ldwhy::python
