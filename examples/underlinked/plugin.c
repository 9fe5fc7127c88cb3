/* The file that the user opens. There is nothing wrong with it. */
int discover(void);

int plugin_main(void) { return discover(); }
