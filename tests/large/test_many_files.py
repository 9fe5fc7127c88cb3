"""Here because a disk can take minutes to make and delete this many files."""


def test_more_files_than_a_process_can_map(shop):
    count = 65530 + 1000  # The default of vm.max_map_count.
    shop.build('so small.so "$B" -nostdlib -s -Wl,-z,noseparate-code,-z,norelro')
    content = (shop.folder / "small.so").read_bytes()
    for number in range(count - 1):
        (shop.folder / f"{number}.so").write_bytes(content)
    done = shop.ldwhy(".", timeout=900)
    assert (done.returncode, done.stderr) == (0, "")
    assert str(count) in done.stdout.replace(",", "")
