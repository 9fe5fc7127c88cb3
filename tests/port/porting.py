"""What the tests of `ldwhy port` share."""

import json


def write(shop, name, text):
    path = shop.folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def database(shop, *commands):
    entries = [{"directory": str(shop.folder), "file": words[-1], "arguments": list(words)} for words in commands]
    write(shop, "build/compile_commands.json", json.dumps(entries))


def port(shop, *arguments, target="s390x-linux-gnu"):
    return shop.report("port", "--target", target, *arguments)


def raised(report):
    assert report["problems"] == []
    return [f for target in report["targets"] for f in target["findings"] if f["severity"] != "note"]


def places(report):
    return [(f["cause"], f["locations"][0]["file"], f["locations"][0]["line"]) for f in raised(report)]
