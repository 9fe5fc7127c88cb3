#include <gtest/gtest.h>

#include <set>

#include "report/formats.hpp"
#include "report/graph.hpp"
#include "report/samples.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

using samples::report_of;
using samples::target_with;
using samples::underlinked;

const Graph::Node& node_called(const Graph& graph, const std::string& label) {
  return graph.nodes.at(
      static_cast<size_t>(std::ranges::find(graph.nodes, label, &Graph::Node::label) - graph.nodes.begin()));
}

std::string compact_json(const Report& report) {
  std::string text;
  const std::string json = render_json(report);
  for (const std::string_view line : tokens(json, "\n")) text += trim(line);
  return text;
}

TEST(Json, GivesARemedyForEachFix) {
  const std::string json = compact_json(report_of(underlinked()));
  EXPECT_TRUE(contains(
      json,
      R"("without rebuilding: patchelf --add-needed libudev.so.1 build/libflow.so"],)"
      R"("remedies": [{"kind": "rebuild","advice": "put -ludev after libhwloc.a when linking libflow.so"},)"
      R"({"kind": "edit-binary","advice": "without rebuilding",)"
      R"("command": "patchelf --add-needed libudev.so.1 build/libflow.so"}])"))
      << json;
}

TEST(Json, NamesThePackageAndItsModulesOnlyWhereThereAreAny) {
  Finding finding = underlinked();
  for (const char* field : {R"("package")", R"("modules")", R"("flags")", R"("packages")"})
    EXPECT_FALSE(contains(compact_json(report_of(finding)), field)) << field;
  finding.package = Package{Package::Manager::Pip, "flow", "1.2"};
  finding.modules = {"flow._internal"};
  EXPECT_TRUE(contains(compact_json(report_of(finding)),
                       R"("package": {"name": "flow","version": "1.2"},"modules": ["flow._internal"])"));
}

TEST(Json, DemanglesSymbols) {
  EXPECT_TRUE(contains(
      compact_json(report_of({.symbols = {{"_Z1fi"}, {"g", "V1"}}})),
      R"json([{"name": "_Z1fi","demangled": "f(int)"},{"name": "g","demangled": "g","version": "V1"}])json"));
}

TEST(Json, ListsFlagsAndThePackagesTheyCameFrom) {
  const Target target{.path = "z", .flags = Strings{"-lz"}, .pc_packages = {{"z", "/z.pc", "1", {"-lz"}}}};
  EXPECT_TRUE(
      contains(compact_json({{target}, {}}),
               R"("flags": ["-lz"],"packages": [{"name": "z","path": "/z.pc","version": "1","libs": ["-lz"],)"
               R"("libs_private": [],"requires": [],"requires_private": []}])"));
}

TEST(Markdown, SetsNamesAsCodeAndCommandsApart) {
  const std::string text = render_markdown(report_of(underlinked()));
  EXPECT_TRUE(
      contains(text, "### `error[underlinked]`: `libflow.so` uses libudev but is not linked to it\n"));
  EXPECT_TRUE(contains(text, "- `libudev.so.1` (package libudev1) defines all 5, and nothing loads it.\n"));
  EXPECT_TRUE(contains(text, "```sh\npatchelf --add-needed libudev.so.1 build/libflow.so\n```\n"));
}

TEST(Markdown, LetsNoSentenceOpenAListOrCloseAFence) {
  Finding finding = underlinked();
  finding.evidence = {fact::quotation("1. is its name"), fact::quotation("# @team :smile: f(x).")};
  finding.loader_error = "```";
  const std::string text = render_markdown(report_of(finding));
  EXPECT_TRUE(contains(text, "- `1`. is its name\n- `#` `@team` `:smile`: `f(x)`.\n")) << text;
  EXPECT_TRUE(contains(text, "````text\n```\n````\n"));
}

TEST(Sarif, KeepsBracesAndBracketsFromActing) {
  const std::string text = render_sarif(report_of({.message = fact::quotation("f[abi:cxx11](int)::{0}")}));
  EXPECT_TRUE(contains(text, R"("text": "f\\[abi:cxx11\\](int)::{{0}}")")) << text;
}

TEST(Sarif, PointsAtTheLineThatWasIgnored) {
  const std::string text = render_sarif(report_of(underlinked()));
  EXPECT_TRUE(contains(text, R"("uri": "file:///usr/lib/pkgconfig/hwloc.pc")"));
  EXPECT_TRUE(contains(text, R"("startLine": 12)"));
}

TEST(Html, LetsNoFieldHoldMarkup) {
  const std::string page = render_html(samples::filled_with(R"("><blink>&amp;)"));
  EXPECT_FALSE(contains(page, "<blink"));
  EXPECT_TRUE(contains(page, "&quot;&gt;&lt;blink&gt;&amp;amp;"));
}

TEST(Html, MarksTheDifferenceOfANearMiss) {
  const std::string page = render_html(report_of({.near_misses = {{"f(long long)", "f(int)"}}}));
  EXPECT_TRUE(contains(page, "f(<mark>long long</mark>)"));
  EXPECT_TRUE(contains(page, "f(<mark>int</mark>)"));
}

TEST(Graph, PutsTheFailingPathOnTopAndSurvivesACycle) {
  Target target = target_with("app", {.object = "b", .chain = {"app", "b"}, .missing = "gone"});
  target.loaded = {
      {{"app", {{"a", 1}, {"b", 2}}}, {"a", {{"b", 2}, {"a", 1}}}, {"b", {{"app", 0}, {"gone", {}}}}}};
  const Graph graph = graph_of(target);
  ASSERT_EQ(graph.nodes.size(), 4);
  const auto look = [&](const char* label) {
    const Graph::Node& node = node_called(graph, label);
    return std::tuple(node.column, node.row, node.state);
  };
  EXPECT_EQ(look("app"), std::tuple(0, 0, Graph::State::OnFailingPath));
  EXPECT_EQ(look("b"), std::tuple(1, 0, Graph::State::AtFault));
  EXPECT_EQ(look("gone"), std::tuple(2, 0, Graph::State::Missing));
  EXPECT_EQ(look("a"), std::tuple(1, 1, Graph::State::Healthy));
  EXPECT_EQ(std::ranges::count(graph.edges, true, &Graph::Edge::fails), 2);
}

TEST(Graph, GivesEachOfManyFilesItsOwnPlace) {
  std::vector<LoadedFile> loaded;
  for (size_t i = 0; i < 100; ++i) {
    loaded.push_back({std::to_string(i), {{"", (2 * i + 1) % 100}, {"", (2 * i + 2) % 100}, {"", i / 3}}});
  }
  std::set<std::pair<size_t, size_t>> places;
  for (const Graph::Node& node : graph_of(Target{.path = "0", .loaded = loaded}).nodes) {
    places.emplace(node.column, node.row);
  }
  EXPECT_EQ(places.size(), 100);
}

TEST(Graph, OfAScanJoinsPathsOfDifferentLengths) {
  const Finding near{.object = "lib", .chain = {"a", "lib"}, .missing = "gone"};
  const Finding far{.object = "lib", .chain = {"b", "via", "lib"}, .missing = "gone"};
  const Graph graph = graph_of(std::vector<Occurrence>{{nullptr, &near}, {nullptr, &far}});
  ASSERT_EQ(graph.edges.size(), 4);
  for (const Graph::Edge& edge : graph.edges)
    EXPECT_LT(graph.nodes[edge.from].column, graph.nodes[edge.to].column);
}

}  // namespace
}  // namespace ldwhy
