#include "cli/connect.h"

#include "cli/signals.h"
#include "input/file.h"
#include "base/error.h"
#include "base/units.h"

#define DEFAULT_TIMEOUT (30 * G_TIME_SPAN_SECOND)
#define SMALLEST_FRAME_LIMIT 1024
#define MAX_HEADERS_MIB 1

/* A pipeline's unset variable often arrives as an empty one. */
static const char *read_variable(const char *name)
{
    const char *value = g_getenv(name);
    return value != NULL && *value != '\0' ? value : NULL;
}

const char *ps_run_server(const PsRun *run)
{
    const char *server = ps_run_text(run, PS_FLAG_SERVER);
    if (server == NULL)
        server = read_variable("HBASE_PRESPLIT_SERVER");
    return server == NULL && run->result->spec != NULL ? run->result->spec->server : server;
}

/* The message leaves the line out, since it may hold a secret. */
static gboolean add_headers(GPtrArray *headers, const char *text, const char *source,
                            GError **error)
{
    g_auto(GStrv) lines = g_strsplit(text != NULL ? text : "", "\n", -1);
    for (guint i = 0; lines[i] != NULL; i++) {
        const char *line = g_strstrip(lines[i]);
        if (*line == '\0' || *line == '#')
            continue;
        if (!ps_wire_is_header(line))
            return ps_fail(error, PS_ERROR_USAGE,
                           "%s:%u: a header is \"Name: value\" on one line, with no space or quote "
                           "before the colon",
                           source, i + 1);
        g_ptr_array_add(headers, g_strdup(line));
    }
    return TRUE;
}

static gboolean read_headers(PsRun *run, GError **error)
{
    const char *path = ps_run_text(run, PS_FLAG_HEADERS_FILE);
    run->headers = g_ptr_array_new_with_free_func(g_free);
    if (path != NULL) {
        g_autoptr(PsInput) input = ps_input_open(path, error);
        g_autoptr(GString) text = input ? ps_input_read_text(input, MAX_HEADERS_MIB, error) : NULL;
        if (text == NULL || !add_headers(run->headers, text->str, ps_input_name(input), error))
            return ps_flag_blame(PS_FLAG_HEADERS_FILE, error);
    }
    const char *variable = "HBASE_PRESPLIT_HEADERS";
    if (!add_headers(run->headers, read_variable(variable), variable, error))
        return FALSE;
    g_ptr_array_add(run->headers, NULL);
    run->wire.headers = (const char *const *)run->headers->pdata;
    return TRUE;
}

static gboolean read_mode(PsRun *run, GError **error)
{
    static const char *const framings[] = {"auto", "unframed", "framed", NULL};
    static const char *const protocols[] = {"auto", "binary", "compact", NULL};
    static const char *const levels[] = {"authentication", "integrity", "privacy", NULL};
    int framing = PS_FRAMING_DETECT;
    int protocol = PS_PROTOCOL_DETECT;
    int level = -1;
    if (!ps_arguments_choice(run->arguments, PS_FLAG_TRANSPORT, framings, &framing, error) ||
        !ps_arguments_choice(run->arguments, PS_FLAG_PROTOCOL, protocols, &protocol, error) ||
        !ps_arguments_choice(run->arguments, PS_FLAG_PROTECTION, levels, &level, error))
        return FALSE;
    run->wire.framing = framing;
    run->wire.protocol = protocol;
    run->wire.protection = PS_PROTECTION_AUTHENTICATION + level;

    const char *limit = ps_run_text(run, PS_FLAG_FRAME_LIMIT);
    if (limit != NULL && !ps_parse_size(limit, &run->wire.frame_limit, error))
        return ps_flag_blame(PS_FLAG_FRAME_LIMIT, error);
    return run->wire.frame_limit >= SMALLEST_FRAME_LIMIT ||
           ps_fail(error, PS_ERROR_USAGE, "--frame-limit: too small; give a unit, as in 2M");
}

static gboolean read_options(PsRun *run, GError **error)
{
    run->wire = (PsWireOptions){
        .url = ps_run_server(run),
        .timeout = DEFAULT_TIMEOUT,
        .frame_limit = PS_DEFAULT_FRAME_LIMIT,
        .ca_file = ps_run_text(run, PS_FLAG_CA_FILE),
        .certificate_file = ps_run_text(run, PS_FLAG_CERT_FILE),
        .key_file = ps_run_text(run, PS_FLAG_KEY_FILE),
        .key_password = read_variable("HBASE_PRESPLIT_KEY_PASSWORD"),
        .do_as = ps_run_text(run, PS_FLAG_DO_AS),
        .kerberos = ps_run_has(run, PS_FLAG_KERBEROS),
        .service = ps_run_text(run, PS_FLAG_SERVICE),
        .keytab = ps_run_text(run, PS_FLAG_KEYTAB),
        .principal = ps_run_text(run, PS_FLAG_PRINCIPAL),
    };
    if (!ps_arguments_duration(run->arguments, PS_FLAG_TIMEOUT, &run->wire.timeout, error) ||
        !ps_arguments_duration(run->arguments, PS_FLAG_WAIT, &run->session.wait, error) ||
        !read_mode(run, error) || !read_headers(run, error))
        return FALSE;
    if (run->wire.timeout == 0)
        return ps_fail(error, PS_ERROR_USAGE, "--timeout: it must be more than 0");
    return run->wire.url != NULL ||
           ps_fail(error, PS_ERROR_USAGE,
                   "no gateway given: use --server HOST[:PORT], HBASE_PRESPLIT_SERVER or the "
                   "spec's `server`");
}

gboolean ps_run_connect(PsRun *run, GError **error)
{
    if (!read_options(run, error))
        return FALSE;
    PsSession *session = &run->session;
    session->cancellable = g_cancellable_new();
    session->timeout = run->wire.timeout;
    session->progress = ps_progress_set;
    session->progress_data = run->progress;
    session->gateway = ps_gateway_new(&run->wire, session->cancellable, error);
    if (session->gateway == NULL)
        return FALSE;
    ps_cancel_on_signals(session->cancellable);
    gboolean connected = ps_session_connect(session, error);
    run->result->server = ps_gateway_describe(session->gateway);
    return connected;
}

void ps_run_disconnect(PsRun *run)
{
    ps_session_clear(&run->session);
    g_clear_object(&run->session.cancellable);
    g_clear_pointer(&run->headers, g_ptr_array_unref);
}
