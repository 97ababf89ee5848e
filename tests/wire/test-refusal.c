/* Java stack traces become one line with the cause and the remedy. */
#include "cluster/java-error.h"
#include "expect.h"

#define HBASE "org.apache.hadoop.hbase."
#define FRAME(method) "\tat " HBASE method "(Source.java:1)\n"
#define BAD_ADVICE " Set hbase.table.sanity.checks to false at conf or table descriptor\n"

static void test_causes(void)
{
    const struct {
        const char *trace;
        PsError code;
        const char *line;
    } cases[] = {
        {HBASE "TableExistsException: t\n" FRAME("master.HMaster.create"), PS_ERROR_ALREADY_EXISTS,
         "TableExistsException: t; the table exists already"},
        {HBASE "security.AccessDeniedException: " HBASE
               "security.AccessDeniedException: Insufficient permissions (user=bob)\n",
         PS_ERROR_ACCESS_DENIED,
         "AccessDeniedException: Insufficient permissions (user=bob); have an administrator "
         "`grant` that permission to this user"},
        {HBASE "DoNotRetryIOException: MAX_FILESIZE (2) is too small." BAD_ADVICE, PS_ERROR_REFUSED,
         "MAX_FILESIZE (2) is too small; correct that setting in the spec"},
        {HBASE "DoNotRetryIOException: java.lang.RuntimeException: no native lz4" BAD_ADVICE FRAME(
             "util.CompressionTest.testCompression"),
         PS_ERROR_REFUSED,
         "RuntimeException: no native lz4; install that codec on the servers, or choose another "
         "compression"},
        {HBASE "regionserver.NoSuchColumnFamilyException: Column family id does not exist in "
               "region t,,1.0f. in table 't', {NAME => 'f'}",
         PS_ERROR_REFUSED,
         "NoSuchColumnFamilyException: Column family id does not exist; check that the spec names "
         "the right table"},
        {"Failed after attempts=16, exceptions:\nFri, Caller{}, " HBASE
         "PleaseHoldException: Master is initializing\n",
         PS_ERROR_NOT_READY,
         "PleaseHoldException: Master is initializing; HBase is starting or moving regions; try "
         "again, or pass --wait"},
        /* A class in a stack frame is no cause. */
        {"java.io.IOException: disk full\n" FRAME("TableExistsException.unwrap"), PS_ERROR_REFUSED,
         "disk full; the servers' logs say more"},
        {"\33[2Jgone\xFF\r\nmore", PS_ERROR_REFUSED,
         "\\x1B[2Jgone\\xFF; the servers' logs say more"},
        {NULL, PS_ERROR_REFUSED, "no reason given; the servers' logs say more"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_autofree char *expected = g_strconcat("HBase refused call: ", cases[i].line, NULL);
        g_assert_false(ps_java_error_explain("call", cases[i].trace, &error));
        g_assert_error(error, PS_ERROR, (gint)cases[i].code);
        g_assert_cmpstr(error->message, ==, expected);
    }
}

static void test_a_long_cause_is_cut(void)
{
    g_autofree char *trace = g_strnfill(1 << 20, 'x');
    g_autoptr(GError) error = NULL;
    ps_java_error_explain("call", trace, &error);
    g_assert_cmpuint(strlen(error->message), <, 400);
    expect_error(error, PS_ERROR_REFUSED, "xxx...; ");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/causes", test_causes);
    g_test_add_func("/a-long-cause-is-cut", test_a_long_cause_is_cut);
    return g_test_run();
}
