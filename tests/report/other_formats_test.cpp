#include <gtest/gtest.h>

#include <set>

#include "report/graph.hpp"
#include "report/html_report.hpp"
#include "report/markdown_report.hpp"
#include "report/samples.hpp"
#include "report/sarif_report.hpp"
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

TEST(Markdown, SetsNamesAsCodeAndCommandsApart) {
  const std::string text = render_markdown(report_of(underlinked()));
  EXPECT_TRUE(
      contains(text, "### `error[underlinked]`: `libflow.so` uses libudev but is not linked to it\n"));
  EXPECT_TRUE(contains(text, "- `libudev.so.1` (package libudev1) defines all 5, and nothing loads it.\n"));
  EXPECT_TRUE(contains(text, "```sh\npatchelf --add-needed libudev.so.1 build/libflow.so\n```\n"));
}

TEST(Markdown, LetsNoSentenceOpenAListOrCloseAFence) {
  Finding finding = underlinked();
  finding.evidence = {"1. is its name", "# @team :smile: f(x)."};
  finding.loader_error = "```";
  const std::string text = render_markdown(report_of(finding));
  EXPECT_TRUE(contains(text, "- `1`. is its name\n- `#` `@team` `:smile`: `f(x)`.\n")) << text;
  EXPECT_TRUE(contains(text, "````text\n```\n````\n"));
}

TEST(Sarif, KeepsBracesAndBracketsFromActing) {
  const std::string text = render_sarif(report_of({.message = "f[abi:cxx11](int)::{0}"}));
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
