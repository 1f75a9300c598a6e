/* What sonde asks its signal witness, on the witness's descriptor 0: did this signal come to you
 * too, or does it in this time? The answer is a bool. */
#ifndef SONDE_LAUNCH_WITNESS_QUESTION_H
#define SONDE_LAUNCH_WITNESS_QUESTION_H

struct question {
    int number, patience_ms;
};

#endif
