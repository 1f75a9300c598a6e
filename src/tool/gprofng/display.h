/* `gprofng display text`: gprofng's commands and layout, over sonde's results. */
#ifndef SONDE_TOOL_GPROFNG_DISPLAY_H
#define SONDE_TOOL_GPROFNG_DISPLAY_H

/* argv[0] is "text"; the commands and the experiments follow. Returns the exit status. */
int gprofng_display_text(int argc, char **argv);

#endif
