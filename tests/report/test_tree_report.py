"""`tree` as text and as dot."""

import xml.etree.ElementTree as ET

TWO_COPIES = """
so old/libb.so "$B"; so new/libb.so "$B"; so libother.so "$B"; so libgone.so "$EMPTY"
so liba.so "$A" -Lnew -lb -L. -lother -lgone $(runpath $HERE/new:$HERE)
exe app "$MAIN" -L. -la $(runpath $HERE)
rm libgone.so
"""


def tree_lines(shop, *arguments):
    text = shop.ldwhy("tree", "app", "--env", "LD_LIBRARY_PATH=old", *arguments).stdout
    return text.replace(f"{shop.folder}/", "").replace("./", "").splitlines()


def test_text_shows_rules_losers_and_missing_names(shop):
    shop.build(TWO_COPIES)
    assert tree_lines(shop)[1:6] == [
        "├─ liba.so → liba.so [the RUNPATH of app]",
        "│  ├─ libb.so → old/libb.so [LD_LIBRARY_PATH] needs libc.so.6",
        "│  │     not new/libb.so [the RUNPATH of liba.so], which comes later",
        "│  ├─ libother.so → libother.so [the RUNPATH of liba.so] needs libc.so.6",
        "│  ├─ libgone.so not found",
    ]
    assert tree_lines(shop)[6] == "│  └─ already loaded: libc.so.6"


def test_symbol_shows_the_binding_and_the_other_definer(shop):
    shop.build(TWO_COPIES)
    lines = tree_lines(shop, "--symbol", "b")
    assert lines[lines.index("b") :][:3] == ["b", "  liba.so → old/libb.so", "  also defined by libother.so"]
    assert "no loaded file uses or defines nonesuch" in tree_lines(shop, "--symbol", "nonesuch")


def test_graphviz_draws_every_name_as_it_is(shop):
    name = 'lib"\\N&lt;<b>.so'
    shop.build(TWO_COPIES + f"patchelf --add-needed '{name}' liba.so")
    drawn = shop.execute("dot", "-Tsvg", input="\n".join(tree_lines(shop, "--format", "dot", "--symbol", "b")))
    assert drawn.stderr == ""
    labels = {text.text for text in ET.fromstring(drawn.stdout).findall(".//{*}text")}
    assert labels >= {"app", "libb.so", "libb.so (lost)", f"{name} (not loaded)", "LD_LIBRARY_PATH", "b"}
