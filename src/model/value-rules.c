#include "model/value-rules.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "model/coprocessor.h"
#include "model/setting.h"

/* What Java's Double.parseDouble takes, but for its hex form. */
#define FRACTION_PATTERN                                                                           \
    "^\\s*[+-]?(NaN|Infinity|(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?[fFdD]?)\\s*$"

/* Hadoop's reader of hbase-site.xml keys trims a value and takes hex. Java's, which reads a
 * descriptor's own keys, does neither. */
static gboolean is_site_key(const PsKnownKey *known)
{
    return strchr(known->key, '.') != NULL && known->places != PS_PLACE_NAMESPACE;
}

static gboolean parse_whole(const PsKnownKey *known, const char *value, gint64 *number)
{
    g_autofree char *text = g_strdup(value);
    if (is_site_key(known))
        g_strstrip(text);
    gboolean is_hex = is_site_key(known) && g_ascii_strncasecmp(text, "0x", 2) == 0;
    return g_ascii_string_to_signed(is_hex ? text + 2 : text, is_hex ? 16 : 10, G_MININT64,
                                    G_MAXINT64, number, NULL);
}

/* Returns what to write in place of "10G" or "6h", or an empty text. */
static char *advise_plain_number(const char *key, const char *value)
{
    guint64 number = 0;
    gboolean in_milliseconds = strstr(key, "millis") != NULL || g_str_has_suffix(key, ".ms") ||
                               g_str_has_suffix(key, "majorcompaction");
    if (in_milliseconds && ps_parse_duration(value, 1, &number, NULL))
        return g_strdup_printf("; in milliseconds, write %" G_GUINT64_FORMAT, number);
    if (!ps_parse_count(value, &number, NULL) && ps_parse_size(value, &number, NULL))
        return g_strdup_printf("; if %.40s is a size, write %" G_GUINT64_FORMAT, value, number);
    return g_strdup("");
}

static gboolean check_whole(const PsKnownKey *known, const char *value, GError **error)
{
    gboolean is_int = known->reading == PS_READ_AS_INT;
    gint64 minimum = known->has_minimum ? (gint64)known->minimum : is_int ? G_MININT32 : G_MININT64;
    gint64 maximum = known->maximum != 0 ? known->maximum : is_int ? G_MAXINT32 : G_MAXINT64;
    gint64 number = 0;
    if (!parse_whole(known, value, &number)) {
        g_autofree char *advice = advise_plain_number(known->key, value);
        return ps_fail(error, PS_ERROR_INPUT,
                       "HBase reads no unit in %s: it needs a whole number, not \"%.40s\"%s",
                       known->key, value, advice);
    }
    if (number < minimum || number > maximum)
        return ps_fail(error, PS_ERROR_INPUT,
                       "HBase needs %s to be at %s %" G_GINT64_FORMAT ", not %.40s", known->key,
                       number < minimum ? "least" : "most", number < minimum ? minimum : maximum,
                       value);
    return TRUE;
}

static gboolean check_fraction(const PsKnownKey *known, const char *value, GError **error)
{
    if (!g_regex_match_simple(FRACTION_PATTERN, value, G_REGEX_RAW, 0))
        return ps_fail(error, PS_ERROR_INPUT,
                       "HBase needs a number such as 0.5 in %s, not \"%.40s\"", known->key, value);
    if (known->has_minimum && g_ascii_strtod(value, NULL) < known->minimum)
        return ps_fail(error, PS_ERROR_INPUT, "HBase needs %s to be at least %g, not %.40s",
                       known->key, known->minimum, value);
    return TRUE;
}

static gboolean check_choice(const PsKnownKey *known, const char *value, GError **error)
{
    if (known->reading == PS_READ_AS_EXACT_CHOICE ? g_strv_contains(known->choices, value)
                                                  : ps_text_find(value, known->choices) >= 0)
        return TRUE;
    g_autofree char *advice = ps_text_suggest(value, known->choices);
    return ps_fail(error, PS_ERROR_INPUT, "HBase knows no %s \"%.40s\"; %s", known->key, value,
                   advice);
}

static gboolean check_class(const PsKnownKey *known, const char *value, GError **error)
{
    g_autofree char *name = g_strstrip(g_strdup(value));
    if (ps_is_java_class(name))
        return TRUE;
    if (known->choices != NULL)
        return check_choice(known, value, error);
    return ps_fail(error, PS_ERROR_INPUT,
                   "HBase loads %s as a Java class, so it needs the full name with its package, "
                   "not \"%.100s\"",
                   known->key, value);
}

static gboolean check_known(const PsKnownKey *known, const char *value, GError **error)
{
    switch (known->reading) {
    case PS_READ_AS_INT:
    case PS_READ_AS_LONG:
        return check_whole(known, value, error);
    case PS_READ_AS_FRACTION:
        return check_fraction(known, value, error);
    case PS_READ_AS_CHOICE:
    case PS_READ_AS_EXACT_CHOICE:
        return check_choice(known, value, error);
    case PS_READ_AS_CLASS:
        return check_class(known, value, error);
    default:
        return TRUE;
    }
}

/* A named setting's own range is narrower than what HBase can parse, and is not asked for here. */
static gboolean check_named(const PsSetting *setting, const char *value, GError **error)
{
    PsKnownKey known = {.key = setting->key,
                        .reading =
                            setting->maximum > G_MAXINT32 ? PS_READ_AS_LONG : PS_READ_AS_INT};
    if (setting->kind == PS_SETTING_SWITCH)
        return TRUE;
    if (setting->kind == PS_SETTING_CLASS)
        return check_class(&known, value, error);
    if (setting->kind != PS_SETTING_CHOICE)
        return check_whole(&known, value, error);
    g_autoptr(GPtrArray) choices = g_ptr_array_new();
    for (const PsChoice *choice = setting->choices; choice->stored != NULL; choice++)
        g_ptr_array_add(choices, (gpointer)choice->stored);
    g_ptr_array_add(choices, NULL);
    known.choices = (const char *const *)choices->pdata;
    return check_choice(&known, value, error);
}

/* Other versions of HBase have keys that we do not know, and none of them takes a unit. */
static gboolean check_unknown(const char *key, const char *value, GError **error)
{
    static const char *const prefixes[] = {"hbase.hregion.", "hbase.hstore.", "hbase.regionserver.",
                                           "hbase.store.",   "hbase.mob.",    "hbase.rs."};
    guint64 bytes = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(key, prefixes[i]) && !ps_parse_count(value, &bytes, NULL) &&
            ps_parse_size(value, &bytes, NULL) && !g_ascii_isdigit(value[strlen(value) - 1]))
            return ps_fail(error, PS_ERROR_INPUT,
                           "HBase reads no unit in %.100s; if %.40s is a size, write "
                           "%" G_GUINT64_FORMAT,
                           key, value, bytes);
    return TRUE;
}

gboolean ps_check_value(PsPlace place, const char *key, const char *value, GError **error)
{
    const PsKnownKey *known = ps_known_key_find(key);
    if (known != NULL)
        return (known->places & place) == 0 || check_known(known, value, error);
    if (place == PS_PLACE_NAMESPACE)
        return TRUE;
    if (place == PS_PLACE_TABLE && ps_coprocessor_is_key(key))
        return ps_coprocessor_check_stored(key, value, error);
    const PsSetting *setting = ps_setting_in_place(place, key);
    return setting != NULL ? check_named(setting, value, error) : check_unknown(key, value, error);
}

gboolean ps_value_names_class(const char *key)
{
    const PsKnownKey *known = ps_known_key_find(key);
    const PsSetting *setting = ps_setting_by_key(ps_table_settings, key);
    return (known != NULL &&
            (known->reading == PS_READ_AS_CLASS || known->reading == PS_READ_AS_CLASSES)) ||
           (setting != NULL && setting->kind == PS_SETTING_CLASS) || ps_coprocessor_is_key(key);
}
