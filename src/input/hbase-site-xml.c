#include "input/hbase-site-xml.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"

#define MAX_FILE_MIB 4
#define MAX_FILES 16
#define MAX_SUBSTITUTIONS 20 /* as in Hadoop */
#define LONGEST_VALUE 65536

typedef struct {
    char *value;
    char *origin;
    gboolean is_final;
} Property;

struct PsSiteXml {
    GHashTable *properties; /* name to Property */
    guint files;
};

typedef enum {
    FIELD_NAME,
    FIELD_VALUE,
    FIELD_FINAL,
    FIELD_COUNT
} Field;

static const char *const field_names[] = {"name", "value", "final", NULL};

/* The reading of one file. */
typedef struct {
    PsSiteXml *xml;
    PsInput *input;
    gboolean has_root;

    int line;                     /* of the open property; 0 outside one */
    GString *fields[FIELD_COUNT]; /* of that property */
    GString *open_field;          /* one of those, or NULL */

    GError *failed_include; /* until its fallback begins */
    guint skipped_depth;    /* inside a fallback that is not needed */
} Reading;

static void free_property(gpointer data)
{
    Property *property = data;
    g_free(property->value);
    g_free(property->origin);
    g_free(property);
}

PsSiteXml *ps_site_xml_new(void)
{
    PsSiteXml *xml = g_new0(PsSiteXml, 1);
    xml->properties =
        g_hash_table_new_full(ps_text_hash_string, g_str_equal, g_free, free_property);
    return xml;
}

void ps_site_xml_free(PsSiteXml *xml)
{
    g_hash_table_unref(xml->properties);
    g_free(xml);
}

static int line_of(GMarkupParseContext *context)
{
    int line = 0;
    g_markup_parse_context_get_position(context, &line, NULL);
    return line;
}

static const char *local_name(const char *element)
{
    const char *colon = strchr(element, ':');
    return colon != NULL ? colon + 1 : element;
}

static const char *find_attribute(const char **names, const char **values, const char *name)
{
    for (; *names != NULL; names++, values++)
        if (g_str_equal(*names, name))
            return *values;
    return NULL;
}

static void begin_property(Reading *reading, int line, const char **names, const char **values)
{
    reading->line = line;
    for (Field field = 0; field < FIELD_COUNT; field++) {
        const char *given = find_attribute(names, values, field_names[field]);
        g_string_assign(reading->fields[field], given != NULL ? given : "");
    }
}

static void end_property(Reading *reading)
{
    const char *name = g_strstrip(reading->fields[FIELD_NAME]->str);
    const char *value = g_strstrip(reading->fields[FIELD_VALUE]->str);
    const Property *earlier = g_hash_table_lookup(reading->xml->properties, name);
    if (*value != '\0' && (earlier == NULL || !earlier->is_final)) {
        Property *property = g_new(Property, 1);
        *property = (Property){
            .value = g_strdup(value),
            .origin =
                g_strdup_printf("%s:%d: %s", ps_input_name(reading->input), reading->line, name),
            .is_final = g_str_equal(g_strstrip(reading->fields[FIELD_FINAL]->str), "true")};
        g_hash_table_replace(reading->xml->properties, g_strdup(name), property);
    }
    reading->line = 0;
}

/* A file that cannot be opened may have a fallback; one that cannot be parsed has none. */
static gboolean include(Reading *reading, const char *href, int line, GError **error)
{
    const char *file = ps_input_name(reading->input);
    g_autofree char *local = href != NULL && g_str_has_prefix(href, "file:")
                                 ? g_filename_from_uri(href, NULL, NULL)
                                 : g_strdup(href);
    if (local == NULL || strstr(local, "://") != NULL)
        return ps_fail(error, PS_ERROR_INPUT,
                       "%s:%d: an include must name a file of this machine in its href", file,
                       line);
    if (reading->xml->files >= MAX_FILES)
        return ps_fail(error, PS_ERROR_INPUT,
                       "%s:%d: more than %d files are included; see whether one includes itself",
                       file, line, MAX_FILES);
    g_autofree char *path = ps_input_resolve(reading->input, local);
    g_clear_error(&reading->failed_include);
    g_autoptr(PsInput) input = ps_input_open(path, &reading->failed_include);
    g_prefix_error(&reading->failed_include, "%s:%d: ", file, line);
    return input == NULL || ps_site_xml_read(reading->xml, input, error);
}

static void on_start(GMarkupParseContext *context, const char *element, const char **names,
                     const char **values, gpointer data, GError **error)
{
    Reading *reading = data;
    const char *name = local_name(element);
    int field = ps_text_find(name, field_names);
    gboolean is_root = !reading->has_root;
    reading->has_root = TRUE;
    if (reading->skipped_depth > 0)
        reading->skipped_depth++;
    else if (is_root && !g_str_equal(name, "configuration") && !g_str_equal(name, "property"))
        g_set_error(error, PS_ERROR, PS_ERROR_INPUT,
                    "%s:%d: it begins with <%.40s>, and an hbase-site.xml with <configuration>",
                    ps_input_name(reading->input), line_of(context), element);
    else if (g_str_equal(name, "property"))
        begin_property(reading, line_of(context), names, values);
    else if (g_str_equal(name, "include"))
        include(reading, find_attribute(names, values, "href"), line_of(context), error);
    else if (g_str_equal(name, "fallback") && reading->failed_include == NULL)
        reading->skipped_depth = 1;
    else if (g_str_equal(name, "fallback"))
        g_clear_error(&reading->failed_include);
    else if (field >= 0 && reading->line > 0)
        reading->open_field = g_string_truncate(reading->fields[field], 0);
}

static void on_end(GMarkupParseContext *context G_GNUC_UNUSED, const char *element, gpointer data,
                   GError **error)
{
    Reading *reading = data;
    reading->open_field = NULL;
    if (reading->skipped_depth > 0)
        reading->skipped_depth--;
    else if (g_str_equal(local_name(element), "property") && reading->line > 0)
        end_property(reading);
    else if (g_str_equal(local_name(element), "include") && reading->failed_include != NULL)
        g_propagate_error(error, g_steal_pointer(&reading->failed_include));
}

static void on_text(GMarkupParseContext *context G_GNUC_UNUSED, const char *text, gsize size,
                    gpointer data, GError **error G_GNUC_UNUSED)
{
    Reading *reading = data;
    if (reading->open_field != NULL)
        g_string_append_len(reading->open_field, text, (gssize)size);
}

static gboolean parse(Reading *reading, const GString *text, GError **error)
{
    static const GMarkupParser parser = {
        .start_element = on_start, .end_element = on_end, .text = on_text};
    g_autoptr(GMarkupParseContext) context =
        g_markup_parse_context_new(&parser, G_MARKUP_TREAT_CDATA_AS_TEXT, reading, NULL);
    g_autoptr(GError) cause = NULL;
    if (g_markup_parse_context_parse(context, text->str, (gssize)text->len, &cause))
        g_markup_parse_context_end_parse(context, &cause);
    if (cause != NULL && cause->domain == PS_ERROR)
        return ps_fail_with(error, &cause);
    if (cause == NULL && reading->has_root)
        return TRUE;

    /* GMarkup puts its own words for the place in front. */
    const char *reason = cause != NULL ? cause->message : "it has no <configuration>";
    if (g_str_has_prefix(reason, "Error on line") && strstr(reason, ": ") != NULL)
        reason = strstr(reason, ": ") + 2;
    g_autofree char *brief = g_strndup(reason, 300);
    g_autoptr(GString) printable = g_string_new(NULL);
    ps_text_append_printable(printable, brief);
    return ps_fail(error, PS_ERROR_INPUT, "%s:%d: not valid XML: %s", ps_input_name(reading->input),
                   line_of(context), printable->str);
}

gboolean ps_site_xml_read(PsSiteXml *xml, PsInput *input, GError **error)
{
    xml->files++;
    g_autoptr(GString) text = ps_input_read_text(input, MAX_FILE_MIB, error);
    if (text == NULL)
        return FALSE;
    Reading reading = {.xml = xml, .input = input};
    for (Field field = 0; field < FIELD_COUNT; field++)
        reading.fields[field] = g_string_new(NULL);
    gboolean parsed = parse(&reading, text, error);
    for (Field field = 0; field < FIELD_COUNT; field++)
        g_string_free(reading.fields[field], TRUE);
    g_clear_error(&reading.failed_include);
    return parsed;
}

/* NAME, or NAME-DEFAULT for one that is unset, or NAME:-DEFAULT also for one that is empty. */
static const char *look_up_environment(const char *reference)
{
    const char *dash = strchr(reference, '-');
    if (dash == NULL)
        return g_getenv(reference);
    gboolean replaces_empty = dash > reference && dash[-1] == ':';
    g_autofree char *name = g_strndup(reference, dash - reference - replaces_empty);
    const char *value = g_getenv(name);
    return value == NULL || (replaces_empty && *value == '\0') ? dash + 1 : value;
}

/* Of Java's system properties, only the user's mean anything outside a JVM. */
static const char *look_up(const PsSiteXml *xml, const char *reference)
{
    if (g_str_has_prefix(reference, "env."))
        return look_up_environment(reference + strlen("env."));
    if (g_str_equal(reference, "user.name"))
        return g_get_user_name();
    if (g_str_equal(reference, "user.home"))
        return g_get_home_dir();
    const Property *property = g_hash_table_lookup(xml->properties, reference);
    return property != NULL ? property->value : NULL;
}

/* Returns the first ${...} that holds no other, and in `length` that of the name inside. */
static const char *find_reference(const char *text, gsize *length)
{
    for (const char *at = strstr(text, "${"); at != NULL; at = strstr(at + 2, "${")) {
        *length = strcspn(at + 2, "}$ ");
        if (*length > 0 && at[2 + *length] == '}')
            return at;
    }
    return NULL;
}

gboolean ps_site_xml_get(const PsSiteXml *xml, const char *name, char **value, GError **error)
{
    const Property *property = g_hash_table_lookup(xml->properties, name);
    *value = NULL;
    if (property == NULL)
        return TRUE;
    g_autoptr(GString) text = g_string_new(property->value);
    for (guint round = 0; round <= MAX_SUBSTITUTIONS && text->len <= LONGEST_VALUE; round++) {
        gsize length = 0;
        const char *at = find_reference(text->str, &length);
        if (at == NULL) {
            *value = *g_strstrip(text->str) != '\0' ? g_strdup(text->str) : NULL;
            return TRUE;
        }
        g_autofree char *reference = g_strndup(at + 2, length);
        const char *replacement = look_up(xml, reference);
        if (replacement == NULL) {
            g_autofree char *shown = g_strescape(reference, NULL);
            return ps_fail(error, PS_ERROR_INPUT,
                           "%s: nothing defines ${%.100s}; define it, or write its value there",
                           property->origin, shown);
        }
        gssize position = at - text->str;
        g_string_erase(text, position, (gssize)length + 3);
        g_string_insert(text, position, replacement);
    }
    return ps_fail(error, PS_ERROR_INPUT,
                   "%s: the value is too long, or its ${...} refer to each other",
                   property->origin);
}

const char *ps_site_xml_origin(const PsSiteXml *xml, const char *name)
{
    const Property *property = g_hash_table_lookup(xml->properties, name);
    return property != NULL ? property->origin : name;
}
