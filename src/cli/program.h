/* The whole program: from the command line to a report. */
#pragma once

/* Runs the verb that `argv` names, prints its result, and returns the exit status. */
int ps_main(char **argv);
