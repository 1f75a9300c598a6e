/* A stream header's `command`: the program's name and the arguments that are kept, cut to fit. */
#ifndef SONDE_STREAM_COMMAND_RECORD_H
#define SONDE_STREAM_COMMAND_RECORD_H

/* Between two words, which may hold blanks. */
#define RAW_WORD_BREAK "\x1f"
/* Starts that of the run's own program and its forks, whose words the run file has. */
#define RAW_RUN_COMMAND "\x1e"

#endif
