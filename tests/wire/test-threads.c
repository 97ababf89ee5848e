/* Tables and UIDs are written from several threads, which all use the generated types. */
#include "hb_gateway_types.h"

static GType (*const getters[])(void) = {
    hb_t_i_o_error_get_type,
    hb_t_put_get_type,
    hb_t_get_get_type,
    hb_t_scan_get_type,
    hb_t_result_get_type,
    hb_t_column_get_type,
    hb_t_column_value_get_type,
    hb_t_table_name_get_type,
    hb_t_table_descriptor_get_type,
    hb_t_namespace_descriptor_get_type,
};

#define THREADS 2
static gint arrivals[G_N_ELEMENTS(getters)];

static gpointer use_types(gpointer unused G_GNUC_UNUSED)
{
    for (gsize i = 0; i < G_N_ELEMENTS(getters); i++) {
        /* Spin, since a thread that slept would wake too late to race. */
        g_atomic_int_inc(&arrivals[i]);
        while (g_atomic_int_get(&arrivals[i]) < THREADS)
            continue;
        g_assert_true(G_TYPE_IS_OBJECT(getters[i]()));
    }
    return NULL;
}

static void test_first_use_of_a_type(void)
{
    GThread *other = g_thread_new("other", use_types, NULL);
    use_types(NULL);
    g_thread_join(other);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/first-use-of-a-type", test_first_use_of_a_type);
    return g_test_run();
}
