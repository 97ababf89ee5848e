#include "net/kerberos.h"

#include <gssapi/gssapi_ext.h>
#include <gssapi/gssapi_krb5.h>
#include <string.h>

#include "base/error.h"

#define WANTED_FLAGS                                                                               \
    (GSS_C_MUTUAL_FLAG | GSS_C_REPLAY_FLAG | GSS_C_SEQUENCE_FLAG | GSS_C_INTEG_FLAG |              \
     GSS_C_CONF_FLAG)

/* Tickets got with a keytab are shared by this process's connections, and never reach the user's
 * cache. */
#define PRIVATE_CACHE "MEMORY:hbase-presplit"

/* 1.3.6.1.5.5.2 */
static gss_OID_desc spnego = {6, "\x2b\x06\x01\x05\x05\x02"};

/* A g_atomic_rc_box, since the thread that talks to the KDC may outlive its caller. */
struct PsKerberos {
    char *keytab;
    char *principal;
    char *target; /* "service@host", or a whole principal */
    gss_OID target_type;
    gss_OID mechanism;

    gss_cred_id_t credentials;
    gss_name_t target_name;
    gss_ctx_id_t context;
    GBytes *first_token;
    GError *error;
};

typedef struct {
    OM_uint32 major;
    OM_uint32 minor;
} Status;

gboolean ps_kerberos_check_built(GError **error G_GNUC_UNUSED)
{
    return TRUE;
}

static GBytes *take_buffer(gss_buffer_t buffer)
{
    OM_uint32 ignored = 0;
    GBytes *bytes = g_bytes_new(buffer->value, buffer->length);
    gss_release_buffer(&ignored, buffer);
    return bytes;
}

static gss_buffer_desc borrow_bytes(GBytes *bytes)
{
    return (gss_buffer_desc){g_bytes_get_size(bytes), (void *)g_bytes_get_data(bytes, NULL)};
}

/* The minor status is Kerberos's own, and says more. */
static char *describe(Status status)
{
    OM_uint32 ignored = 0;
    OM_uint32 position = 0;
    gss_buffer_desc text = GSS_C_EMPTY_BUFFER;
    gboolean minor = status.minor != 0 && (GSS_ROUTINE_ERROR(status.major) == GSS_S_FAILURE ||
                                           GSS_ROUTINE_ERROR(status.major) == GSS_S_NO_CRED);
    gss_display_status(&ignored, minor ? status.minor : status.major,
                       minor ? GSS_C_MECH_CODE : GSS_C_GSS_CODE, GSS_C_NO_OID, &position, &text);
    char *copy = text.value != NULL ? g_strndup(text.value, text.length) : g_strdup("unknown");
    gss_release_buffer(&ignored, &text);
    return copy;
}

static gboolean fail_to_get_ticket(const PsKerberos *self, Status status, GError **error)
{
    g_autofree char *cause = describe(status);
    if (strstr(cause, "Cannot contact any KDC") != NULL)
        return ps_fail(error, PS_ERROR_UNREACHABLE, "Kerberos: %s; check the KDC and krb5.conf",
                       cause);
    if (g_str_has_prefix(cause, "Server ") && strstr(cause, "not found") != NULL)
        return ps_fail(
            error, PS_ERROR_AUTHENTICATION,
            "Kerberos: %s; name the server's principal with --service NAME or, where its "
            "host is another, as behind a load balancer, --service NAME/HOST[@REALM]",
            cause);
    return ps_fail(error, PS_ERROR_AUTHENTICATION, "no Kerberos ticket: %s; %s", cause,
                   self->keytab != NULL ? "check --keytab and --principal (klist -k lists a keytab)"
                                        : "run kinit, or pass --keytab");
}

static Status import_name(const char *text, gss_OID type, gss_name_t *name)
{
    Status status = {0};
    gss_buffer_desc buffer = {strlen(text), (void *)text};
    status.major = gss_import_name(&status.minor, &buffer, type, name);
    return status;
}

static Status acquire_credentials(PsKerberos *self, gss_OID mechanism)
{
    OM_uint32 ignored = 0;
    Status status = {0};
    gss_name_t client = GSS_C_NO_NAME;
    if (self->principal != NULL)
        status = import_name(self->principal, (gss_OID)GSS_KRB5_NT_PRINCIPAL_NAME, &client);
    if (GSS_ERROR(status.major))
        return status;

    gss_key_value_element_desc places[] = {{"client_keytab", self->keytab},
                                           {"ccache", PRIVATE_CACHE}};
    gss_key_value_set_desc store = {G_N_ELEMENTS(places), places};
    gss_OID_set_desc mechanisms = {1, mechanism};
    gss_release_cred(&ignored, &self->credentials);
    status.major = gss_acquire_cred_from(
        &status.minor, client, GSS_C_INDEFINITE, &mechanisms, GSS_C_INITIATE,
        self->keytab != NULL ? &store : GSS_C_NO_CRED_STORE, &self->credentials, NULL, NULL);
    gss_release_name(&ignored, &client);
    return status;
}

static Status step(PsKerberos *self, gss_buffer_t input, GBytes **output, OM_uint32 *flags)
{
    Status status = {0};
    gss_buffer_desc token = GSS_C_EMPTY_BUFFER;
    status.major = gss_init_sec_context(
        &status.minor, self->credentials, &self->context, self->target_name, self->mechanism,
        WANTED_FLAGS, 0, GSS_C_NO_CHANNEL_BINDINGS, input, NULL, &token, flags, NULL);
    *output = take_buffer(&token);
    return status;
}

static void get_first_token(gpointer data)
{
    PsKerberos *self = data;
    /* Plain Kerberos first in any case: SPNEGO hides why there are no credentials. */
    Status status = acquire_credentials(self, (gss_OID)gss_mech_krb5);
    if (!GSS_ERROR(status.major) && self->mechanism == &spnego)
        status = acquire_credentials(self, &spnego);
    if (!GSS_ERROR(status.major))
        status = import_name(self->target, self->target_type, &self->target_name);
    if (!GSS_ERROR(status.major))
        status = step(self, GSS_C_NO_BUFFER, &self->first_token, NULL);
    if (GSS_ERROR(status.major))
        fail_to_get_ticket(self, status, &self->error);
}

static void clear_kerberos(gpointer data)
{
    PsKerberos *self = data;
    OM_uint32 ignored = 0;
    if (self->context != GSS_C_NO_CONTEXT)
        gss_delete_sec_context(&ignored, &self->context, GSS_C_NO_BUFFER);
    gss_release_name(&ignored, &self->target_name);
    gss_release_cred(&ignored, &self->credentials);
    g_bytes_unref(self->first_token);
    g_clear_error(&self->error);
    g_free(self->keytab);
    g_free(self->principal);
    g_free(self->target);
}

void ps_kerberos_free(PsKerberos *kerberos)
{
    if (kerberos != NULL)
        g_atomic_rc_box_release_full(kerberos, clear_kerberos);
}

/* A whole principal is taken as it is written: DNS would turn a load balancer's name into another.
 */
static void name_target(PsKerberos *self, const char *service, const char *host)
{
    gsize name_length = strcspn(service, "/@");
    if (service[name_length] == '\0') {
        self->target = g_strconcat(service, "@", host, NULL);
        self->target_type = GSS_C_NT_HOSTBASED_SERVICE;
        return;
    }
    GString *principal = g_string_new(service);
    if (service[name_length] == '@')
        g_string_insert(principal, (gssize)name_length, "/_HOST");
    g_autofree char *lower_case = g_ascii_strdown(host, -1);
    g_autofree char *instance = g_strconcat("/", lower_case, NULL);
    g_string_replace(principal, "/_HOST", instance, 1);
    self->target = g_string_free(principal, FALSE);
    self->target_type = (gss_OID)GSS_KRB5_NT_PRINCIPAL_NAME;
}

PsKerberos *ps_kerberos_start(const PsWireOptions *options, const char *service, const char *host,
                              PsKerberosTokens tokens, const PsDeadline *deadline, GBytes **token,
                              GError **error)
{
    g_autoptr(PsKerberos) self = g_atomic_rc_box_new0(PsKerberos);
    self->keytab = options->keytab != NULL ? g_strconcat("FILE:", options->keytab, NULL) : NULL;
    self->principal = g_strdup(options->principal);
    name_target(self, service, host);
    self->mechanism = tokens == PS_KERBEROS_SPNEGO ? &spnego : (gss_OID)gss_mech_krb5;

    g_autoptr(GError) late = NULL;
    if (!ps_deadline_run(deadline, get_first_token, self, clear_kerberos, &late)) {
        if (ps_error_is(late, PS_ERROR_INTERRUPTED))
            return ps_fail_null(error, PS_ERROR_INTERRUPTED, "%s", late->message);
        return ps_fail_null(error, PS_ERROR_UNREACHABLE,
                            "Kerberos: the KDC gave %s; check the KDC and krb5.conf",
                            late->message);
    }
    if (self->error != NULL) {
        g_propagate_error(error, g_steal_pointer(&self->error));
        return NULL;
    }
    *token = g_steal_pointer(&self->first_token);
    return g_steal_pointer(&self);
}

gboolean ps_kerberos_finish(PsKerberos *kerberos, GBytes *token, GError **error)
{
    gss_buffer_desc input = borrow_bytes(token);
    g_autoptr(GBytes) output = NULL;
    OM_uint32 flags = 0;
    Status status = step(kerberos, &input, &output, &flags);
    if (status.major == GSS_S_COMPLETE && (flags & GSS_C_MUTUAL_FLAG) != 0)
        return TRUE;
    g_autofree char *cause = describe(status);
    return ps_fail(error, PS_ERROR_AUTHENTICATION,
                   "Kerberos: the server did not prove that it is %s (%s); check --server and "
                   "--service",
                   kerberos->target, cause);
}

GBytes *ps_kerberos_wrap(PsKerberos *kerberos, gboolean encrypt, const guint8 *data, gsize size,
                         GError **error)
{
    Status status = {0};
    gss_buffer_desc input = {size, (void *)data};
    gss_buffer_desc output = GSS_C_EMPTY_BUFFER;
    int encrypted = 0;
    status.major = gss_wrap(&status.minor, kerberos->context, encrypt, GSS_C_QOP_DEFAULT, &input,
                            &encrypted, &output);
    g_autoptr(GBytes) wrapped = take_buffer(&output);
    if (status.major == GSS_S_COMPLETE && (encrypted || !encrypt))
        return g_steal_pointer(&wrapped);
    g_autofree char *cause = describe(status);
    return ps_fail_null(error, PS_ERROR_AUTHENTICATION,
                        "Kerberos cannot protect the request (%s); run kinit", cause);
}

GBytes *ps_kerberos_unwrap(PsKerberos *kerberos, gboolean encrypted, GBytes *message,
                           GError **error)
{
    Status status = {0};
    gss_buffer_desc input = borrow_bytes(message);
    gss_buffer_desc output = GSS_C_EMPTY_BUFFER;
    int was_encrypted = 0;
    status.major =
        gss_unwrap(&status.minor, kerberos->context, &input, &output, &was_encrypted, NULL);
    g_autoptr(GBytes) clear = take_buffer(&output);
    if (status.major != GSS_S_COMPLETE) {
        g_autofree char *cause = describe(status);
        return ps_fail_null(error, PS_ERROR_PROTOCOL, "it fails Kerberos's check (%s)", cause);
    }
    if (encrypted && !was_encrypted)
        return ps_fail_null(error, PS_ERROR_PROTOCOL, "it is not encrypted, as was agreed");
    return g_steal_pointer(&clear);
}
