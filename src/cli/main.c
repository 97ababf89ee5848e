#include <fcntl.h>
#include <glib.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/program.h"

/* Else a socket could get the number of a closed stream, and with it the report. Using the stand-in
 * fails as using the closed stream would. */
static void occupy_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 &&
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) < 0)
            return;
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    occupy_closed_streams();
    /* Only to learn whether bars can be drawn: numbers and messages are the same everywhere. */
    setlocale(LC_CTYPE, "");
    signal(SIGPIPE, SIG_IGN);
    setvbuf(stderr, NULL, _IOLBF, 0);
    /* The debug log must not mix with a report. */
    g_log_writer_default_set_use_stderr(TRUE);
    return ps_main(argv);
}
