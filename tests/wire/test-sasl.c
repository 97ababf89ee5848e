/* The SASL handshake with servers that offer what HBase's never does. */
#include "expect.h"
#include "message.h"

#define TOKEN "\2\0\0\0\1T"
#define DONE "\5\0\0\0\0"

enum {
    AUTHENTICATION = 1,
    INTEGRITY = 2,
    PRIVACY = 4
};

static void queue_handshake(guint8 levels, guint16 largest_message)
{
    script_reset();
    script_reply(LITERAL(TOKEN));
    script_reply((guint8[]){2, 0, 0, 0, 4, levels, 0, largest_message >> 8, largest_message}, 9);
    script_reply(LITERAL(DONE));
    queue_reply(&sasl_mode, "getThriftServerType", LITERAL("\10\0\0\0\0\0\2\0"));
}

static void expect_no_connection(PsProtection least, PsError code, const char *words)
{
    PsWireOptions options = sasl_mode;
    options.protection = least;
    g_autoptr(PsGateway) gateway = ps_gateway_new(&options, NULL, NULL);
    g_autoptr(GError) error = NULL;
    g_assert_false(ps_gateway_connect(gateway, &error));
    expect_error(error, code, words);
}

static void test_the_strongest_level_is_chosen(void)
{
    const char *const descriptions[] = {
        [AUTHENTICATION] = "(Kerberos, authentication)",
        [INTEGRITY] = "(Kerberos, integrity)",
        [PRIVACY] = "(Kerberos, privacy)",
    };
    for (guint8 levels = 1; levels < 8; levels++) {
        guint8 strongest = 1U << g_bit_nth_msf(levels, -1);
        queue_handshake(levels, 4096);
        g_autoptr(PsGateway) gateway = ps_gateway_new(&sasl_mode, NULL, NULL);
        g_assert_true(ps_gateway_connect(gateway, NULL));
        g_autofree char *description = ps_gateway_describe(gateway);
        g_assert_true(g_str_has_suffix(description, descriptions[strongest]));
        const guint8 *choice = g_bytes_get_data(script_sent()->pdata[3], NULL);
        g_assert_cmpuint(choice[5], ==, strongest);
    }
}

static void test_bad_offers(void)
{
    queue_handshake(AUTHENTICATION | INTEGRITY, 4096);
    expect_no_connection(PS_PROTECTION_PRIVACY, PS_ERROR_AUTHENTICATION, "offers only integrity");
    queue_handshake(8, 4096);
    expect_no_connection(PS_PROTECTION_ANY, PS_ERROR_PROTOCOL, "no level of protection");
}

static void test_bad_steps(void)
{
    script_reset();
    script_reply(LITERAL(DONE));
    expect_no_connection(PS_PROTECTION_ANY, PS_ERROR_PROTOCOL, "no step of a SASL handshake");
    script_reset();
    script_reply(LITERAL("\2\x7F\xFF\xFF\xFF"));
    expect_no_connection(PS_PROTECTION_ANY, PS_ERROR_PROTOCOL, "larger than 1 MiB");
    script_reset();
    script_reply(LITERAL("\3\0\0\0\6no\n\33[H"));
    expect_no_connection(PS_PROTECTION_ANY, PS_ERROR_AUTHENTICATION, "ticket (no\\x0A\\x1B[H)");
}

static void test_a_long_request_goes_in_pieces(void)
{
    const guint16 largest = 1000;
    queue_handshake(PRIVACY, largest);
    queue_reply(&sasl_mode, "createNamespace", LITERAL("\0"));
    g_autoptr(PsGateway) gateway = ps_gateway_new(&sasl_mode, NULL, NULL);
    g_autofree char *name = g_strnfill(5000, 'n');
    g_assert_true(ps_gateway_connect(gateway, NULL));
    g_assert_true(ps_gateway_create_namespace(gateway, name, NULL, NULL));

    gsize size = 0;
    const guint8 *frames = g_bytes_get_data(script_sent()->pdata[script_sent()->len - 1], &size);
    g_autoptr(GByteArray) request = g_byte_array_new();
    for (gsize at = 0, piece = 0; at < size; at += 4 + piece) {
        piece = ps_bytes_get_number(frames + at, 4);
        g_assert_cmpuint(piece, <=, largest);
        message_add(request, frames + at + 4, piece);
    }
    g_assert_nonnull(memmem(request->data, request->len, name, strlen(name)));
}

/* The request was not sent, so the caller need not find out whether it ran. */
static void test_a_broken_handshake_leaves_no_write_in_doubt(void)
{
    g_autoptr(PsGateway) first = connect_anew(&sasl_mode);
    g_autoptr(PsGateway) second = ps_gateway_dup(first, NULL);
    g_autoptr(GError) error = NULL;
    script_reply(LITERAL(TOKEN));
    g_assert_false(ps_gateway_create_namespace(second, "n", NULL, &error));
    expect_error(error, PS_ERROR_UNREACHABLE, "closed the connection");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/the-strongest-level-is-chosen", test_the_strongest_level_is_chosen);
    g_test_add_func("/bad-offers", test_bad_offers);
    g_test_add_func("/bad-steps", test_bad_steps);
    g_test_add_func("/a-long-request-goes-in-pieces", test_a_long_request_goes_in_pieces);
    g_test_add_func("/a-broken-handshake", test_a_broken_handshake_leaves_no_write_in_doubt);
    return g_test_run();
}
