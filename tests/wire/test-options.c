/* Addresses, and options that contradict each other. */
#include "cluster/thrift/gateway.h"
#include "expect.h"

#define SECRET "hunter2"

static void test_addresses(void)
{
    const char *const cases[][3] = {
        {"hbase-1.example", "thrift://hbase-1.example:9090", ""},
        {"host:1", "thrift://host:1", ""},
        {"[::1]:65535", "thrift://[::1]:65535", ""},
        {"THRIFT://host/", "thrift://host:9090", ""},
        {"http://host", "http://host:9090", ""},
        {"https://host:443/a%20b?token=" SECRET, "https://host:443", "/a%20b?token=" SECRET},
        {"https://host?x", "https://host:9090", "/?x"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(PsAddress) address = ps_address_parse(cases[i][0], PS_SCHEME_THRIFT, 9090, NULL);
        g_assert_nonnull(address);
        g_assert_cmpstr(address->origin, ==, cases[i][1]);
        g_assert_cmpstr(address->target, ==, cases[i][2]);
    }
}

static void test_bad_addresses(void)
{
    const char *const cases[][2] = {
        {"", "is empty"},
        {"host:0", "is not valid"},
        {"host:65536", "is not valid"},
        {"host:port", "is not valid"},
        {"::1", "is not valid"},
        {"a,b,c:2181", "is not valid"},
        {"host name", "is not valid"},
        {"http://", "is not valid"},
        {"http://host/\r\nX: " SECRET, "is not valid"},
        {"ftp://host", "unknown scheme \"ftp\""},
        {"host/" SECRET, "can have a path"},
        {"https://user:" SECRET "@host", "no user or password"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(ps_address_parse(cases[i][0], PS_SCHEME_THRIFT, 9090, &error));
        g_assert_null(strstr(error->message, SECRET));
        expect_error(error, PS_ERROR_USAGE, cases[i][1]);
    }
}

static void test_bad_options(void)
{
    const struct {
        PsWireOptions options;
        const char *words;
    } cases[] = {
        {{"host", .do_as = "bob"}, "--do-as needs an http"},
        {{"host", .headers = (const char *[]){"A: " SECRET, NULL}}, "need an http"},
        {{"host", .framing = PS_FRAMING_FRAMED, .kerberos = TRUE}, "never framed"},
        {{"http://host", .framing = PS_FRAMING_FRAMED}, "always unframed and binary"},
        {{"http://host", .protocol = PS_PROTOCOL_COMPACT}, "always unframed and binary"},
        {{"http://host", .protection = PS_PROTECTION_INTEGRITY}, "only TLS gives"},
        {{"http://host", .do_as = ""}, "a user's name"},
        {{"http://host", .do_as = "bob\r\nA: b"}, "a user's name"},
        {{"http://host", .headers = (const char *[]){"A: b", SECRET, NULL}}, "header 2 of"},
        {{"http://host", .headers = (const char *[]){"A: " SECRET "\rB: c", NULL}}, "header 1 of"},
        {{"https://host", .key_file = "key"}, "--key-file needs --cert-file"},
        {{"host", .ca_file = "/no/such/file"}, "--ca-file: cannot read"},
        {{"host", .certificate_file = "/"}, "--cert-file: cannot read /: Is a directory"},
#ifndef PS_HAVE_CURL
        {{"https://host"}, "this build has no HTTP"},
#endif
#ifdef PS_HAVE_GSSAPI
        {{"host", .keytab = "/no/such/file"}, "--keytab: cannot read"},
#else
        {{"host", .kerberos = TRUE}, "this build has no Kerberos"},
#endif
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(ps_gateway_new(&cases[i].options, NULL, &error));
        g_assert_null(strstr(error->message, SECRET));
        expect_error(error, PS_ERROR_USAGE, cases[i].words);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/addresses", test_addresses);
    g_test_add_func("/bad-addresses", test_bad_addresses);
    g_test_add_func("/bad-options", test_bad_options);
    return g_test_run();
}
