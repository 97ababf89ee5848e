#include "cli/signals.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "base/error.h"

static sigset_t ending_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    return signals;
}

/* A thread, because cancelling takes locks, which a signal handler must not. */
static gpointer await_signals(gpointer cancellable)
{
    sigset_t signals = ending_signals();
    int number = 0;
    sigwait(&signals, &number);
    g_cancellable_cancel(cancellable);
    sigwait(&signals, &number);
    _exit(PS_EXIT_UNREACHABLE);
}

void ps_cancel_on_signals(GCancellable *cancellable)
{
    sigset_t signals = ending_signals();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    g_thread_unref(g_thread_new("signals", await_signals, g_object_ref(cancellable)));
}
