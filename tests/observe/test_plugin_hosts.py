"""ldwhy run, on programs that open plugins as nginx and PostgreSQL do."""

from observe.watching import labels, program, run

OPEN_ALL = """int failed = 0;
    for (int i = 1; i < argc; i++) if (!dlopen(argv[i], RTLD_NOW | RTLD_GLOBAL)) failed = puts(dlerror());
    return failed;"""


def test_modules_in_the_wrong_order(shop):
    shop.build(f"""{program(OPEN_ALL, before="int ngx_cycle;")} -rdynamic; mv app nginx
        shared modules/kit.so 'void *ngx_modules[1]; int kit_set_value(void) {{ return 0; }}'
        shared modules/user.so 'void *ngx_modules[1]; int kit_set_value(); int f() {{ return kit_set_value(); }}'""")
    _, [finding] = run(shop, "./nginx", "modules/user.so", "modules/kit.so")
    assert (finding["severity"], finding["cause"]) == ("error", "load-order")
    assert "loaded after it" in finding["message"]
    assert finding["fix"][0].startswith("load kit.so before user.so")
    assert run(shop, "./nginx", "modules/kit.so", "modules/user.so") == ("loads", [])


def test_an_entry_point_that_is_mangled(shop):
    look_up = 'return !dlsym(dlopen(argv[1], RTLD_NOW), "Pg_magic_func");'
    shop.build(f"""{program(look_up)}; mv app postgres
        soxx bad.so 'void *Pg_magic_func() {{ return 0; }}'; so good.so 'void *Pg_magic_func() {{ return 0; }}'""")
    assert labels(run(shop, "./postgres", "./bad.so")[1]) == [("error", "c-linkage")]
    assert run(shop, "./postgres", "./good.so") == ("loads", [])
