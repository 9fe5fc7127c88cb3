#include <utility>

#include "python/logical_lines.hpp"
#include "python/windows/follower.hpp"

// Statements, and the branches that they open.
namespace ldwhy::python {
namespace {

using enum Value::Kind;

constexpr std::string_view kCompound = "if for while try with def class async match case";
constexpr std::string_view kFailedLoad = "ImportError OSError WindowsError";

bool is_compound(Tokens tokens) {
  if (tokens.empty() || find_outer(tokens.first(1), kCompound) != 0) return false;
  // These two are keywords only at the head of a block.
  return (!tokens[0].is("match") && !tokens[0].is("case")) || tokens.back().is(":");
}

// `head` is that of an `except`, and `exceptions` are one and those that it derives from.
bool catches(Tokens head, std::string_view exceptions) {
  return head.empty() || std::ranges::any_of(head, [&](const Token& token) {
           return token.is("Exception") || token.is("BaseException") || has(tokens(exceptions), token.text);
         });
}

bool has_line_starting(const Module& module, size_t first, size_t end,
                       std::initializer_list<std::string_view> starts) {
  const std::span lines = std::span(module.source->lines).subspan(first, end - first);
  return std::ranges::any_of(
      lines, [&](const PythonStatement& line) { return starts_with_any(trim(line.code), starts); });
}

// Whether the source raises unless the body of a `try`, the lines from `first` up to `end`, or a later
// one succeeds. A success either jumps over the `raise`, or sets a name that is tested before it.
bool raises_without_success(const Module& module, size_t first, size_t end) {
  const auto& lines = module.source->lines;
  const bool leaves = has_line_starting(module, first, end, {"return", "break"});
  const auto tests_result = [&](std::string_view test) {
    const auto words = tokens(test, " :");
    const bool is_none = words.size() == 4 && words[2] == "is" && words[3] == "None";
    if (!is_none && !(words.size() == 3 && words[1] == "not")) return false;
    return words[0] == "if" &&
           has_line_starting(module, first, end, {std::string(words[is_none ? 1 : 2]) + " = "});
  };
  size_t outer = first - 1;  // The head of the block that is being left.
  for (size_t i = end; i < lines.size(); ++i) {
    const size_t indent = indent_of(lines[i]);
    while (indent_of(lines[outer]) > indent && outer > 0) {
      const size_t inner = indent_of(lines[outer]);
      while (outer > 0 && indent_of(lines[outer]) >= inner) --outer;
      if (has_line_starting(module, outer, outer + 1, {"def ", "async def "})) return false;
    }
    if (indent > indent_of(lines[outer])) continue;
    const std::string_view code = trim(lines[i].code);
    if (code.starts_with("return")) return false;
    if (code.starts_with("raise ")) return leaves;
    const bool ends_loop = code == "else:" && has_line_starting(module, outer, outer + 1, {"for "});
    if (i + 1 < lines.size() && has_line_starting(module, i + 1, i + 2, {"raise "}) &&
        ((leaves && ends_loop) || tests_result(code)))
      return true;
  }
  return false;
}

}  // namespace

size_t Follower::new_branch() {
  trace_.outer_branches.push_back(branch_);
  return trace_.outer_branches.size() - 1;
}

Follower::Clause Follower::clause_at(const Module& module, size_t line) const {
  const auto& lines = module.source->lines;
  Clause clause{.tokens = tokens_of(lines[line]), .first = line + 1, .end = line + 1};
  if (clause.is("async")) clause.tokens.erase(clause.tokens.begin());
  clause.colon = find_outer(clause.tokens, ":");
  const size_t indent = indent_of(lines[line]);
  while (clause.end < lines.size() && indent_of(lines[clause.end]) > indent) ++clause.end;
  return clause;
}

Follower::Flow Follower::run_lines(size_t first, size_t end) {
  if (depth_ > kDeepestNesting) return Flow::Next;
  const Module& module = *space_->module;
  Flow flow = Flow::Next;
  ++depth_;
  while (first < end && flow == Flow::Next && ++steps_ <= kMostSteps) {
    std::vector<Clause> clauses{clause_at(module, first)};
    first = clauses[0].end;
    if (!is_compound(clauses[0].tokens)) {
      flow = run_simple(clauses[0].tokens);
      continue;
    }
    while (first < end && has_line_starting(module, first, first + 1, {"el", "except", "finally"})) {
      Clause next = clause_at(module, first);
      if (!next.is("elif") && !next.is("else") && !next.is("except") && !next.is("finally")) break;
      first = clauses.emplace_back(std::move(next)).end;
    }
    flow = run_compound(clauses);
    if (!raised_.empty()) flow = Flow::Raise;
  }
  --depth_;
  return flow;
}

Follower::Flow Follower::run_body(const Clause& clause) {
  if (!raised_.empty()) return Flow::Raise;
  const Flow flow = run_simple(after(clause.tokens, clause.colon));
  return flow == Flow::Next ? run_lines(clause.first, clause.end) : flow;
}

Follower::Flow Follower::run_simple(Tokens tokens) {
  for (Tokens statement : split_outer(tokens, ";")) {
    const Token& word = statement[0];
    if (word.is("break")) return Flow::Break;
    if (word.is("continue")) return Flow::Continue;
    if (word.is("return")) {
      Value result = statement.size() > 1 ? evaluate(after(statement, 0)) : none();
      // Of several that may be the result, one that is known says the most.
      if (!space_->result || result.kind > None) space_->result = std::move(result);
      if (branch_ != space_->branch) {
        space_->result->is_doubtful = true;
        ++space_->doubtful_returns;
      }
      return raised_.empty() ? Flow::Return : Flow::Raise;
    }
    if (word.is("import")) {
      run_import(statement);
    } else if (word.is("from")) {
      run_import_from(statement);
    } else if (word.is("global")) {
      for (const Token& name : after(statement, 0)) space_->globals.emplace_back(name.text);
    } else if (word.is("raise")) {
      if (statement.size() > 1) raise(statement[1].text);
    } else if (const size_t at = find_outer(statement, "+= |="); at < statement.size()) {
      const Tokens target = statement.first(at);
      const Value old = evaluate(target);
      const Value more = evaluate(after(statement, at));
      Value sum = old.kind == List ? old : combine(old, statement[at].text.substr(0, 1), more);
      sum.is_doubtful |= old.is_doubtful || more.is_doubtful;
      if (old.kind == List) call_on_list(old, "extend", {{more}});
      if (old.kind != List) assign(target, std::move(sum));
    } else if (!word.is("del") && !word.is("assert") && !word.is("pass")) {
      // What follows a lambda may hold the sign too.
      auto parts = split_outer(statement.first(find_outer(statement, "lambda")), "=");
      const bool ends_in_lambda = find_outer(statement, "lambda") < statement.size();
      const Value value = ends_in_lambda || parts.empty() ? Value() : evaluate(parts.back());
      if (!ends_in_lambda && !parts.empty()) parts.pop_back();
      for (const Tokens target : raised_.empty() ? parts : std::vector<Tokens>())
        assign(target.first(find_outer(target, ":")), value);
    }
    if (!raised_.empty()) return Flow::Raise;
  }
  return Flow::Next;
}

Follower::Flow Follower::run_compound(Clauses clauses) {
  const Clause& clause = clauses[0];
  if (clause.is("if")) return run_if(clauses);
  if (clause.is("for") || clause.is("while")) return run_loop(clauses);
  if (clause.is("try")) return run_try(clauses);
  if (clause.is("with")) return run_with(clause);
  if (clause.head().empty()) return Flow::Next;
  if (clause.is("def")) {
    bind(*space_, clause.head()[0].text,
         {.kind = Function, .number = static_cast<int64_t>(clause.first - 1), .space = space_});
  } else if (clause.is("class")) {
    define_class(clause);
  } else if (run_as_branch([&] { return run_body(clause); })) {
    branch_ = new_branch();
  }
  return Flow::Next;
}

bool Follower::run_as_branch(const std::function<Flow()>& body) {
  const size_t outer = branch_;
  const size_t own = branch_ = new_branch();
  const bool may_leave = body() != Flow::Next || branch_ != own;
  branch_ = outer;
  return may_leave;
}

Follower::Flow Follower::run_if(Clauses clauses) {
  for (; !clauses.empty(); clauses = clauses.subspan(1)) {
    const Clause& clause = clauses[0];
    const auto truth = clause.is("else") ? true : evaluate(clause.head()).truth();
    if (truth == true) return run_body(clause);
    if (truth == false || depth_ > kDeepestNesting) continue;
    ++depth_;
    const bool may_leave = run_as_branch([&] { return run_body(clause); });
    const bool others_may_leave =
        clauses.size() > 1 && run_as_branch([&] { return run_if(clauses.subspan(1)); });
    --depth_;
    if (may_leave || others_may_leave) branch_ = new_branch();
    break;
  }
  return Flow::Next;
}

Follower::Flow Follower::run_loop(Clauses clauses) {
  constexpr size_t kMostRounds = 64;
  const Clause& clause = clauses[0];
  const Tokens head = clause.head();
  const bool is_while = clause.is("while");
  const size_t in = is_while ? 0 : find_outer(head, "in");
  const bool is_followed = space_->module->source->is_about_paths;
  const auto items = is_while || !is_followed ? std::nullopt : items_of(evaluate(after(head, in)));
  const size_t outer = branch_;
  const size_t returns = space_->doubtful_returns;
  Flow flow = Flow::Next;
  for (size_t i = 0; (flow == Flow::Next || flow == Flow::Continue) && ++steps_ <= kMostSteps; ++i) {
    std::optional<bool> goes_on;
    if (items) goes_on = i < items->size();
    if (is_while && is_followed && i < kMostRounds) goes_on = evaluate(head).truth();
    if (goes_on == false) break;
    if (!is_while) assign(head.first(in), items ? (*items)[i] : Value());
    if (goes_on) {
      flow = run_body(clause);
      continue;
    }
    if (run_as_branch([&] { return run_body(clause); })) branch_ = new_branch();
    break;
  }
  if (flow == Flow::Return || flow == Flow::Raise) return flow;
  if (flow != Flow::Break && clauses.size() > 1) {
    if (branch_ == outer) return run_body(clauses[1]);
    run_body(clauses[1]);
  }
  if (returns == space_->doubtful_returns) branch_ = outer;
  return Flow::Next;
}

void Follower::raise(std::string_view exception) {
  // One that nothing catches ends the import for a reason of its own, and one in a branch may not happen.
  for (auto guard = guards_.rbegin(); guard != guards_.rend(); ++guard) {
    if (guard->branch != branch_ || guard->module != running_) return;
    if (std::ranges::any_of(guard->handlers,
                            [&](const Clause& handler) { return catches(handler.head(), exception); })) {
      raised_ = exception;
      return;
    }
  }
}

Follower::Flow Follower::run_try(Clauses clauses) {
  const auto rest = std::find_if_not(clauses.begin() + 1, clauses.end(),
                                     [](const Clause& clause) { return clause.is("except"); });
  const Clauses handlers(clauses.begin() + 1, rest);
  const auto handler_of = [&](std::string_view exception) {
    return std::ranges::find_if(handlers, [&](const Clause& one) { return catches(one.head(), exception); });
  };
  const auto fallback = handler_of(kFailedLoad);
  const bool forgives =
      fallback != handlers.end() && find_outer(fallback->tokens, "raise") == fallback->tokens.size() &&
      !has_line_starting(*space_->module, fallback->first, fallback->end, {"raise", "sys.exit("});
  const size_t failures = possible_failures_;
  const size_t first_event = trace_.events.size();
  const bool insists = forgives && space_->module->source->is_about_paths &&
                       raises_without_success(*space_->module, clauses[0].first, clauses.back().end);
  guards_.push_back({handlers, branch_, running_, forgives, insists});
  Flow flow = run_body(clauses[0]);
  guards_.pop_back();
  if (flow == Flow::Raise && handler_of(raised_) != handlers.end()) {
    flow = run_body(*handler_of(std::exchange(raised_, {})));
  } else if (flow != Flow::Raise) {
    // A handler may try the load in another way. What it assigns would only blur what the body has.
    if (forgives && failures != possible_failures_) {
      const Namespace before = *space_;
      steps_ += before.names.size();
      run_as_branch([&] {
        trace_.handlers.push_back({branch_, first_event, trace_.events.size()});
        return run_body(*fallback);
      });
      *space_ = before;
    }
    if (flow == Flow::Next && rest != clauses.end() && rest->is("else")) flow = run_body(*rest);
    // The places that are tried next, should this load fail.
    const auto opens = [](const ImportEvent& event) { return event.kind == ImportEvent::Kind::OpensLibrary; };
    if (insists && (flow == Flow::Return || flow == Flow::Break) &&
        std::ranges::any_of(std::span(trace_.events).subspan(first_event), opens)) {
      space_->doubtful_returns += flow == Flow::Return;
      branch_ = new_branch();
      flow = Flow::Next;
    }
  }
  if (!clauses.back().is("finally")) return flow;
  const std::string_view raised = std::exchange(raised_, {});
  const Flow last = run_body(clauses.back());
  if (last == Flow::Next) raised_ = raised;
  return last == Flow::Next ? flow : last;
}

Follower::Flow Follower::run_with(const Clause& clause) {
  Tokens head = clause.head();
  if (!head.empty() && head[0].span + 1 == head.size() && head[0].is("("))
    head = head.subspan(1, head.size() - 2);
  Values managers;
  for (const Tokens item : split_outer(head, ",")) {
    const size_t as = find_outer(item, "as");
    const Value& manager = managers.emplace_back(evaluate(item.first(as)));
    assign(after(item, as), manager.kind == Object ? Value() : manager);
  }
  const bool suppresses = std::ranges::any_of(head, [](const Token& token) { return token.is("suppress"); });
  if (suppresses) guards_.push_back({{&clause, 1}, branch_, running_, catches(head, kFailedLoad)});
  Flow flow = run_body(clause);
  if (suppresses) guards_.pop_back();
  if (suppresses && flow == Flow::Raise && catches(head, raised_)) {
    raised_ = {};
    flow = Flow::Next;
  }
  for (const Value& manager : managers) remove_folder(manager);
  return flow;
}

void Follower::define_class(const Clause& clause) {
  const Tokens head = clause.head();
  Value value;
  if (space_->module->source->is_about_paths) {
    const Value parent = head.size() > 3 ? look_up(head[2].text) : Value();
    value = {.kind = Class,
             .space = &spaces_.emplace_back(
                 Namespace{space_->module, branch_, space_, parent.kind == Class ? parent.space : nullptr})};
    Namespace* const outer = std::exchange(space_, value.space);
    run_body(clause);
    space_ = outer;
  }
  bind(*space_, head[0].text, std::move(value));
}

void Follower::bind(Namespace& space, std::string_view name, Value value) const {
  Namespace& home = has(space.globals, name) ? *space.module->space : space;
  if (const auto known = home.names.find(name); known != home.names.end()) {
    Namespace::Binding& old = known->second;
    const bool is_same = old.value.kind == value.kind && old.value.text == value.text &&
                         old.value.number == value.number && old.value.space == value.space && !value.items;
    if (is_same && !old.value.is_doubtful && trace_.encloses(old.branch, branch_)) return;
  }
  home.names.insert_or_assign(std::string(name), Namespace::Binding{std::move(value), branch_});
}

void Follower::assign(Tokens target, Value value) {
  if (target.empty() || depth_ > kDeepestNesting) return;
  const Token& last = target.back();
  const bool is_bracketed = last.span + 1 == target.size() && target.size() > 1;
  if (is_bracketed || find_outer(target, ",") < target.size()) {
    const auto parts = split_outer(is_bracketed ? target.subspan(1, target.size() - 2) : target, ",");
    const auto items = items_of(value);
    ++depth_;
    for (size_t i = 0; i < parts.size(); ++i)
      assign(parts[i],
             items && items->size() == parts.size() && !parts[i][0].is("*") ? (*items)[i] : Value());
    --depth_;
  } else if (last.is("]")) {
    const size_t opening = target.size() - 1 - last.span;
    const Value subject = evaluate(target.first(opening));
    const Value key = evaluate(target.subspan(opening + 1, last.span - 1));
    if (subject.is_named("os.environ")) set_variable(key, value);
    if (subject.kind == Dictionary) call_on_list(subject, "extend", {{list_of_values({key, value})}});
  } else if (target.size() > 2) {
    const Value subject = evaluate(target.first(target.size() - 2));
    if (subject.kind == Object || subject.kind == Class) bind(*subject.space, last.text, std::move(value));
  } else {
    bind(*space_, last.text, std::move(value));
  }
}

Value Follower::call_function(const Value& function, const Arguments& arguments) {
  constexpr size_t kMostCalls = 200;
  const Module& module = *function.space->module;
  const auto line = static_cast<size_t>(function.number);
  size_t& calls = calls_[&module.source->lines[line]];
  if (++calls > kMostCalls || depth_ > kDeepestNesting) return {};
  const Clause clause = clause_at(module, line);
  const Tokens head = clause.head();
  if (head.size() < 3 || !head[1].is("(") ||
      !(module.source->is_about_paths || has_line_starting(module, line, clause.end, {"import ", "from "}))) {
    calls = kMostCalls;
    return {};
  }
  const size_t outer = branch_;
  if (function.is_doubtful) branch_ = new_branch();
  Namespace& frame = spaces_.emplace_back(Namespace{&module, branch_, function.space});
  Namespace* const caller = std::exchange(space_, &frame);
  Values given = arguments.positional;
  const auto parameters = split_outer(head.subspan(2, head[1].span - 1), ",");
  if (function.items && !parameters.empty() && (parameters[0][0].is("self") || parameters[0][0].is("cls")))
    given.insert(given.begin(), function.items->front());
  for (const Tokens parameter : parameters) {
    const auto keyword = arguments.keywords.find(parameter[0].text);
    if (parameter[0].kind == Token::Kind::Operator) {
      if (parameter[0].is("*") && parameter.size() > 1)
        bind(frame, parameter[1].text, list_of_values(std::exchange(given, {})));
    } else if (!given.empty()) {
      bind(frame, parameter[0].text, given.front());
      given.erase(given.begin());
    } else {
      bind(frame, parameter[0].text,
           keyword == arguments.keywords.end() ? evaluate(after(parameter, find_outer(parameter, "=")))
                                               : keyword->second);
    }
  }
  run_body(clause);
  space_ = caller;
  branch_ = outer;
  if (has_line_starting(module, line, clause.end, {"yield"})) return {};
  return frame.result.value_or(none());
}

}  // namespace ldwhy::python
