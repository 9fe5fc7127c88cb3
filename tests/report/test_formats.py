"""Each format, as its real reader sees it: cmark-gfm, a JSON parser, headless Chromium."""

import html
import json
import os
import re
import xml.etree.ElementTree as ET
from urllib.parse import unquote_to_bytes

import pytest

BROKEN = """
so libgone.so "$B"; so libfine.so "$EMPTY"
so liba.so "$A" -L. -lgone
exe app "$MAIN" -L. -lfine -la $(runpath $HERE)
rm libgone.so
"""

ODD_NAME = b'<img src=x onerror=f()>`a``*b*[c](d)&lt;"@e \x1b[31m\n# g\xe2\x80\xae\xff.so'
SHOWN = r'<img src=x onerror=f()>`a``*b*[c](d)&lt;"@e \x1b[31m\x0a# g\u202e\xff.so'
ODD_SYMBOL = "</script><b>`sym`"


@pytest.fixture
def odd(shop):
    """A library with an odd name, which needs an oddly named symbol."""
    placeholder = "s" * len(ODD_SYMBOL)
    shop.build(f"shared plain.so 'int {placeholder}(void); int f(void) {{ return {placeholder}(); }}'")
    plain = shop.folder / "plain.so"
    content = plain.read_bytes().replace(placeholder.encode(), ODD_SYMBOL.encode())
    plain.rename(shop.folder / os.fsdecode(ODD_NAME)).write_bytes(content)
    return shop


def in_browser(shop, page, script):
    """What `script`, the body of a function, returns once Chromium has loaded the page."""
    probe = f"""<script>
      const type = text => {{ filter.value = text; filter.dispatchEvent(new Event("input")); }};
      const shown = selector => [...document.querySelectorAll(selector)].filter(e => e.checkVisibility());
      const texts = selector => shown(selector).map(e => e.textContent.trim());
      document.documentElement.dataset.answer = JSON.stringify((() => {{ {script} }})());
    </script>"""
    file = shop.scratch / "page.html"
    file.write_text(page + probe)
    offline = ["--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]
    # Chromium's own sandbox cannot start as root, nor in most containers.
    done = shop.execute("chromium", "--headless", "--no-sandbox", *offline, "--dump-dom", file.as_uri())
    answer = re.search('data-answer="([^"]*)"', done.stdout)
    assert answer, done.stderr
    return json.loads(html.unescape(answer[1]))


@pytest.mark.parametrize("command", ["check", "tree"])
@pytest.mark.parametrize("form", ["text", "json", "markdown", "sarif", "html"])
def test_output_is_utf8_without_controls_and_has_the_same_status(odd, command, form):
    done = odd.ldwhy(command, ODD_NAME, "--format", form, errors="strict")
    assert done.returncode == 1
    assert all(line.isprintable() and not line.startswith("# g") for line in done.stdout.split("\n"))


def test_text_spells_odd_names_out(odd):
    text = odd.ldwhy(ODD_NAME).stdout
    assert SHOWN in text
    assert ODD_SYMBOL in text


def test_json_keeps_odd_names(odd):
    assert odd.check(ODD_NAME)["path"] == ODD_NAME.decode(errors="replace")


@pytest.mark.parametrize("arguments", [[ODD_NAME], ["tree", ODD_NAME], [".", b"absent" + ODD_NAME]])
def test_markdown_renders_odd_names_as_text(odd, arguments):
    markdown = odd.ldwhy(*arguments, "--format", "markdown").stdout
    rendered = odd.execute("cmark-gfm", "--unsafe", "-e", "autolink", "-e", "table", input=markdown).stdout
    document = ET.fromstring(f"<body>{rendered}</body>")
    assert {e.tag for e in document.iter()} <= {"body", "h2", "h3", "p", "ul", "li", "pre", "code", "strong"}
    assert {e.text for e in document.iter("strong")} <= {"Fix:", "Or:"}
    text = "".join(document.itertext())
    assert ODD_SYMBOL in text
    assert SHOWN in text


def test_sarif_has_what_code_scanning_needs(shop):
    shop.build(BROKEN)
    log = json.loads(shop.ldwhy(".", "absent", "--format", "sarif").stdout)
    assert log["version"] == "2.1.0"
    [run] = log["runs"]
    rules = run["tool"]["driver"]["rules"]
    assert run["tool"]["driver"]["name"] == "ldwhy"
    assert len({rule["id"] for rule in rules}) == len(rules)
    assert all(rules[result["ruleIndex"]]["id"] == result["ruleId"] for result in run["results"])
    errors = [result for result in run["results"] if result["level"] == "error"]
    assert {e["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for e in errors} == {"app", "liba.so"}
    assert any("libgone.so" in error["message"]["text"] for error in errors)
    assert all(rule[part]["text"] for rule in rules for part in ("shortDescription", "fullDescription", "help"))
    for error in errors:
        region = error["locations"][0]["physicalLocation"]["region"]
        assert set(region) == {"startLine", "startColumn", "endLine", "endColumn"}
    assert len({error["partialFingerprints"]["primaryLocationLineHash"] for error in errors}) == len(errors)
    [invocation] = run["invocations"]
    assert invocation["executionSuccessful"] is False
    assert "absent" in invocation["toolExecutionNotifications"][0]["message"]["text"]


def test_sarif_of_a_healthy_file_has_empty_results(shop):
    [run] = json.loads(shop.ldwhy("/bin/sh", "--format", "sarif").stdout)["runs"]
    assert (run["results"], run["invocations"][0]["executionSuccessful"]) == ([], True)


def test_sarif_makes_no_alert_of_a_note(shop):
    shop.build('so libb.so "$B"')
    [run] = json.loads(shop.ldwhy("libb.so", "--format", "sarif").stdout)["runs"]
    [note] = run["invocations"][0]["toolExecutionNotifications"]
    assert (run["results"], note["level"], note["properties"]["cause"]) == ([], "note", "assumption")


def test_sarif_uri_stands_for_the_exact_bytes(odd):
    result = json.loads(odd.ldwhy(ODD_NAME, "--format", "sarif").stdout)["runs"][0]["results"][0]
    uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    assert re.fullmatch(r"[\w.%-]+", uri)
    assert unquote_to_bytes(uri) == ODD_NAME


def test_page_shows_odd_names_as_text_and_fetches_nothing(odd):
    seen = in_browser(
        odd,
        odd.ldwhy(ODD_NAME, "--format", "html").stdout,
        """return {text: document.body.innerText, scripts: document.scripts.length,
                   foreign: document.querySelectorAll("img, link, [src], [href], [onerror]").length};""",
    )
    assert SHOWN in seen["text"]
    assert ODD_SYMBOL in seen["text"]
    assert (seen["scripts"], seen["foreign"]) == (2, 0)


def test_page_draws_the_graph_with_what_is_missing(shop):
    shop.build(BROKEN)
    seen = in_browser(
        shop,
        shop.ldwhy("app", "--format", "html").stdout,
        """const drawn = {all: texts(".node text"), faulty: texts(".at-fault text"), missing: texts(".missing text")};
           shown(".at-fault")[0].dispatchEvent(new Event("mouseover", {bubbles: true}));
           return {...drawn, near: texts(".node.near text")};""",
    )
    assert set(seen["all"]) >= {"app", "liba.so", "libfine.so", "libc.so.6"}
    assert (seen["faulty"], seen["missing"]) == (["liba.so"], ["libgone.so"])
    assert set(seen["near"]) == {"app", "liba.so", "libgone.so", "libc.so.6"}


def test_a_hundred_libraries_neither_overlap_nor_spill(shop):
    shop.build("""
        shared lib0.so "$EMPTY"
        for i in $(seq 100); do cp lib0.so libnumber-$i.so; done
        exe app 'int main(void) { return 0; }' -L. $(seq -f -lnumber-%g 100) $(runpath $HERE)""")
    seen = in_browser(
        shop,
        shop.ldwhy("app", "--format", "html").stdout,
        """const boxes = shown(".node rect").map(e => e.getBBox()), labels = shown(".node text").map(e => e.getBBox());
           const meet = (a, b) => a !== b && a.x < b.x + b.width && b.x < a.x + a.width && a.y === b.y;
           return [boxes.length, boxes.some(a => boxes.some(b => meet(a, b))),
                   labels.some((label, i) => label.width > boxes[i].width)];""",
    )
    assert seen == [103, False, False]


def test_filter_narrows_a_scan_and_can_be_cleared(shop):
    shop.build(BROKEN)
    seen = in_browser(
        shop,
        shop.ldwhy(".", "--format", "html").stdout,
        """return ["LIBFINE", "libgone", "nonesuch", ""].map(text => (type(text),
             [texts("td:last-child"), shown("article.error").length > 0, shown("#nothing").length > 0]));""",
    )
    assert seen == [
        [["./libfine.so"], False, False],
        [[], True, False],
        [[], False, True],
        [["./app", "./liba.so", "./libfine.so"], True, False],
    ]
