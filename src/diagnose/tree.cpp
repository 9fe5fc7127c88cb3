#include "diagnose/tree.hpp"

#include "diagnose/causes/causes.hpp"
#include "diagnose/load/load_inquiry.hpp"
#include "findings/facts/hosts.hpp"
#include "loader/simulate.hpp"
#include "support/paths.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy {
namespace {

std::string role_of(const Process& process, Request::Kind kind) {
  switch (kind) {
    case Request::Kind::Filter: return "filter";
    case Request::Kind::Auxiliary: return "auxiliary filter";
    case Request::Kind::Preload: return "preload";
    case Request::Kind::Open: return process.is_windows() ? "LoadLibrary" : "dlopen";
    case Request::Kind::Delayed: return "delayed";
    case Request::Kind::Forwarded: return "forwarded";
    default: return "";
  }
}

std::vector<LosingCopy> losing_copies(const Process& process, const Request& request) {
  std::vector<LosingCopy> losers;
  std::vector<const Binary*> seen{request.object ? request.object->binary : nullptr};
  const auto add = [&](const Attempt& attempt) {
    if (attempt.binary && has(seen, attempt.binary)) return;
    seen.push_back(attempt.binary);
    const Fact outranked = fact::is_outranked(request.taken.rule == Rule::AlreadyLoaded);
    losers.push_back({process.system.files.shown(attempt.path),
                      describe_rule(attempt.rule, attempt.rule_owner),
                      attempt.rejection == Rejection::None ? outranked : describe_rejection(attempt)});
  };
  std::ranges::for_each(request.rejected, add);
  process.for_each_candidate(request, [&](const Attempt& attempt) {
    if (attempt.binary) add(attempt);
    return false;
  });
  return losers;
}

void add_nodes(const Process& process, const Request& top, size_t top_depth, std::vector<TreeNode>& nodes) {
  std::vector<std::pair<const Request*, size_t>> pending{{&top, top_depth}};
  while (!pending.empty()) {
    const auto [request, depth] = pending.back();
    pending.pop_back();
    const LoadedObject* object = request->object;
    const bool is_loader = object && object->binary == process.loader && !object->is_presumed;
    nodes.push_back(
        {.name = has_slash(request->name) ? process.system.files.shown(request->name) : request->name,
         .depth = depth,
         .requester = request->requester->path.empty() ? "" : path_of(process, *request->requester),
         .path = object ? path_of(process, *object) : "",
         .rule = !object     ? Fact()
                 : is_loader ? fact::is_loader_itself()
                             : describe_rule(request->taken.rule, request->taken.rule_owner),
         .role = role_of(process, request->kind),
         .repeated = object && object->first_request != request,
         .failed = !object,
         .losers = losing_copies(process, *request)});
    if (!object || nodes.back().repeated) continue;
    for (auto child = object->requests.rbegin(); child != object->requests.rend(); ++child) {
      pending.emplace_back(*child, depth + 1);
    }
  }
}

std::vector<TreeNode> list_nodes(const Process& process) {
  const LoadedObject& program = process.program();
  std::vector<TreeNode> nodes{{.name = path_of(process, program)}};
  if (!program.path.empty()) nodes[0].path = nodes[0].name;
  for (const Request& request : process.requests) {
    const bool is_top = request.kind == Request::Kind::Open || request.kind == Request::Kind::Preload;
    if (is_top || request.requester == &program) add_nodes(process, request, 1, nodes);
  }
  return nodes;
}

}  // namespace

bool matches_symbol(const std::string& pattern, std::string_view name) {
  if (name == pattern || matches_glob(pattern, name)) return true;
  if (!is_mangled(name) || is_mangled(pattern)) return false;
  const std::string declaration = demangle(name);
  return declaration == pattern || matches_glob(pattern, declaration) || demangle_name_only(name) == pattern;
}

DependencyTree build_tree(const Checker& checker, const std::string& typed_path, const std::string& symbol) {
  Plan plan = checker.plan_for(checker.system().files.from_user_path(typed_path), Depth::Full);
  DependencyTree tree{.report = {{checker.judge(plan, Depth::Full)}, {}}, .symbol = symbol};
  tree.report.targets[0].path = typed_path;

  plan.scenario.records_bindings = !symbol.empty();
  const auto process = simulate(checker.system(), plan.scenario);
  tree.nodes = list_nodes(*process);
  if (!process->loader) return tree;
  tree.loader = process->loader_name();
  if (symbol.empty()) return tree;
  if (process->is_windows()) {
    add_windows_symbols(*process, tree);
  } else {
    add_bindings(*process, tree);
    add_definitions(*process, tree);
  }
  std::ranges::sort(tree.bindings, {}, &SymbolBinding::key);
  const auto repeats = std::ranges::unique(tree.bindings, {}, &SymbolBinding::key);
  tree.bindings.erase(repeats.begin(), repeats.end());
  return tree;
}

}  // namespace ldwhy
