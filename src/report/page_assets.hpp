#pragma once

#include <string_view>

// The HTML page's style sheet and script. Neither holds anything from a report.
namespace ldwhy {

inline constexpr std::string_view kPageStyle = R"css(
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --ink: #1c2128; --faint: #59636e; --line: #c4cbd3; --link: #0b5cc4;
  --bad: #c0212f; --bad-wash: #ffe9e8; --warn: #8a5a00; --good: #17702f; --good-wash: #d8f5df; --hit: #fff0a8;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1318; --card: #181d24; --ink: #e4e9ef; --faint: #98a3af; --line: #46505c; --link: #6cb0ff;
    --bad: #ff8078; --bad-wash: #461b1d; --warn: #e3b341; --good: #5fd174; --good-wash: #173a22; --hit: #5c4b00;
  }
}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { max-width: 82rem; margin: 0 auto; padding: 1.5rem 1rem; background: var(--page); color: var(--ink);
       font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0 0 .75rem; font-size: 1.5rem; }
h2 { margin: 1.5rem 0 .5rem; font-size: 1.15rem; }
h3 { margin: 0; font-size: 1rem; }
p, ul, pre, .graph { margin: .5rem 0; }
code, pre, svg, td { font: 13px/1.5 ui-monospace, "DejaVu Sans Mono", monospace; }
pre { padding: .5rem .75rem; border-radius: 4px; background: var(--page); white-space: pre-wrap; }
pre.command { overflow-x: auto; white-space: pre; user-select: all; }
summary { cursor: pointer; }
.faint { color: var(--faint); }
.bad, .error .label { color: var(--bad); }
.good { color: var(--good); }
.warning .label { color: var(--warn); }
.note .label { color: var(--link); }
#search { position: sticky; top: 0; z-index: 1; padding: .5rem 0; background: var(--page); }
#filter { width: 100%; padding: .5rem .75rem; border: 1px solid var(--line); border-radius: 6px; font: inherit;
          background: var(--card); color: inherit; }
.card { margin: .75rem 0; padding: .75rem 1rem; border: 1px solid var(--line); border-radius: 6px;
        background: var(--card); }
.card.error { border-left: 4px solid var(--bad); }
.card.warning { border-left: 4px solid var(--warn); }
.note h3 { font-weight: normal; }
.miss { display: grid; grid-template-columns: max-content 1fr; gap: .25rem 1ch; }
.wanted mark { background: var(--bad-wash); color: var(--bad); font-weight: bold; }
.offered mark { background: var(--good-wash); color: var(--good); font-weight: bold; }
td { padding: 0 1rem 0 0; vertical-align: top; }
td:first-child { white-space: nowrap; }

.graph { overflow-x: auto; }
svg { display: block; font-size: 12px; }
.edge { fill: none; stroke: var(--faint); }
.edge.across { stroke: var(--line); }
.dense .edge.across:not(.fails, .near) { display: none; }
.edge.near { stroke: var(--link); stroke-width: 1.5; }
.edge.fails { stroke: var(--bad); stroke-width: 2.5; }
.node { outline: none; cursor: default; }
.node rect { fill: var(--card); stroke: var(--faint); }
.node text { fill: var(--ink); }
.node.on-path rect, .node.missing rect { stroke: var(--bad); stroke-width: 2; }
.node.missing rect { fill: var(--bad-wash); stroke-dasharray: 4 3; }
.node.at-fault rect { fill: var(--bad); stroke: var(--bad); }
.node.at-fault text { fill: var(--card); }
.node.near rect { stroke: var(--link); stroke-width: 2; }
.node.match rect { fill: var(--hit); }
.node.match text { fill: var(--ink); }
)css";

inline constexpr std::string_view kPageScript = R"js(
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const filter = document.getElementById("filter");

function applyFilter() {
  const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = element => {
    const text = element.textContent.toLowerCase();
    return words.every(word => text.includes(word));
  };
  for (const item of all(".item")) item.hidden = !matches(item);
  for (const node of all(".node")) node.classList.toggle("match", words.length > 0 && matches(node));
  for (const section of all("section")) section.hidden = !section.querySelector(".item:not([hidden])");
  for (const fold of all("details")) {
    fold.dataset.wasOpen ??= fold.open;
    fold.open = words.length > 0 ? matches(fold) : fold.dataset.wasOpen === "true";
    if (words.length === 0) delete fold.dataset.wasOpen;
  }
  document.getElementById("nothing").hidden = words.length === 0 || all("section").some(s => !s.hidden);
}

function showNeighbours(graph, node) {
  for (const element of all(".near", graph)) element.classList.remove("near");
  if (!node) return;
  const nodes = all(".node", graph);
  node.classList.add("near");
  for (const edge of all(".edge", graph)) {
    const ends = [nodes[edge.dataset.from], nodes[edge.dataset.to]];
    if (ends.includes(node)) for (const element of [edge, ...ends]) element.classList.add("near");
  }
}

for (const graph of all("svg")) {
  const follow = event => showNeighbours(graph, event.target.closest(".node") ?? graph.querySelector(":focus"));
  for (const type of ["mouseover", "mouseleave", "focusin", "focusout"]) graph.addEventListener(type, follow);
}
filter.addEventListener("input", applyFilter);
document.getElementById("search").hidden = false;
)js";

}  // namespace ldwhy
