#include "conninfo.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const PQconninfoOption *find(const PQconninfoOption *settings, const char *keyword)
{
    while (settings->keyword && strcmp(settings->keyword, keyword) != 0)
        settings++;
    return settings;
}

const char *conninfo_get(const PQconninfoOption *settings, const char *keyword)
{
    return find(settings, keyword)->val;
}

static const char *in_effect(const PQconninfoOption *given, const PQconninfoOption *defaults,
                             const char *keyword)
{
    const char *value = conninfo_get(given, keyword);
    return value ? value : conninfo_get(defaults, keyword);
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_uri(const char *text)
{
    return starts_with(text, "postgresql://") || starts_with(text, "postgres://");
}

/*
 * libpq ends a URI's password at the first @, unless a / comes before it. If the password itself
 * holds either, the rest of it becomes a host, port or database, and the @ that was meant to end it
 * is left over among those.
 */
static bool splits_a_password(const char *uri)
{
    const char *start = strstr(uri, "://") + strlen("://");
    const char *end = start + strcspn(start, "@/");
    const char *hosts = *end == '@' ? end + 1 : start;
    const char *stray = hosts + strcspn(hosts, "@?");
    if (*stray == '@' && memchr(start, ':', (size_t)(stray - start)))
        return true;
    /* With no / before the parameters, an @ in one of them is taken for the end of a password. */
    const char *parameter = strstr(start, "password=");
    return parameter && parameter < hosts;
}

/* An empty value swallows the next setting, as in "user= password=x", and a URI does not nest. */
static bool misplaces_a_password(const PQconninfoOption *settings)
{
    const char *port = conninfo_get(settings, "port");
    if (port && port[strspn(port, "0123456789, ")] != '\0')
        return true;
    for (; settings->keyword; settings++) {
        bool is_secret = strcmp(settings->dispchar, "*") == 0;
        if (settings->val && !is_secret &&
            (is_uri(settings->val) || starts_with(settings->val, "password=") ||
             starts_with(settings->val, "sslpassword=")))
            return true;
    }
    return false;
}

ks_status conninfo_parse(const char *conninfo, PQconninfoOption **settings, ks_error **err)
{
    char *complaint = NULL; /* It can quote the password. */
    *settings = PQconninfoParse(conninfo, &complaint);
    if (!*settings && !complaint)
        return KS_NO_MEMORY;
    PQfreemem(complaint);
    if (*settings && !misplaces_a_password(*settings) &&
        !(is_uri(conninfo) && splits_a_password(conninfo)))
        return KS_OK;
    PQconninfoFree(*settings);
    *settings = NULL;
    return ks_error_set(err, KS_CONFIG, NULL,
                        "\"conninfo\" must be like \"host=db dbname=game\" or "
                        "\"postgresql://ada@db/game\", with %40 for any other @ and %2F for a / in "
                        "a password; it is not shown, as it may hold one");
}

static bool is_unfit_passfile(const char *path)
{
    struct stat file;
    return path && stat(path, &file) == 0 &&
           (!S_ISREG(file.st_mode) || (file.st_mode & (S_IRWXG | S_IRWXO)));
}

bool conninfo_has_unfit_passfile(const PQconninfoOption *given)
{
    /* A service's file may name a password file of its own. */
    if (conninfo_get(given, "service"))
        return is_unfit_passfile(conninfo_get(given, "passfile"));
    PQconninfoOption *defaults = PQconndefaults();
    const char *named = defaults ? in_effect(given, defaults, "passfile") : NULL;
    const char *home = getenv("HOME");
    ks_buffer path = {0};
    if (named && *named)
        ks_buffer_format(&path, "%s", named);
    else if (defaults && home)
        ks_buffer_format(&path, "%s/.pgpass", home);
    bool is_unfit = is_unfit_passfile(ks_buffer_text(&path));
    ks_buffer_free(&path);
    PQconninfoFree(defaults);
    return is_unfit;
}

/* Quoted as in a connection string, so that no value can pass for two. */
static void append_setting(ks_buffer *into, const char *keyword, ks_span value)
{
    if (!value.size)
        return;
    ks_buffer_format(into, "%s='", keyword);
    for (size_t i = 0; i < value.size; i++)
        ks_buffer_format(into, "%s%c", strchr("'\\", value.data[i]) ? "\\" : "", value.data[i]);
    ks_buffer_format(into, "' ");
}

/* A socket's folder may end in a slash, and a host's name has no letter case. */
static void append_host(ks_buffer *into, ks_span host)
{
    bool is_socket = host.size && strchr("/@", host.data[0]);
    while (host.size > 1 && host.data[0] == '/' && host.data[host.size - 1] == '/')
        host.size--;
    size_t start = into->size;
    append_setting(into, "host", host);
    for (size_t i = start; !is_socket && i < into->size; i++)
        if (into->data[i] >= 'A' && into->data[i] <= 'Z')
            into->data[i] += 'a' - 'A';
}

/* Take the first item off a list with commas, which becomes NULL after its last. */
static ks_span next_item(const char **list)
{
    ks_span item = {*list, *list ? strcspn(*list, ",") : 0};
    *list = *list && item.data[item.size] ? item.data + item.size + 1 : NULL;
    return item;
}

static void append_servers(ks_buffer *into, const PQconninfoOption *given,
                           const PQconninfoOption *defaults)
{
    const char *hosts = in_effect(given, defaults, "host");
    const char *addresses = in_effect(given, defaults, "hostaddr");
    const char *ports = in_effect(given, defaults, "port");
    const char *only_port = ports && !strchr(ports, ',') ? ports : NULL;
    ks_span usual_port = ks_span_of(find(defaults, "port")->compiled);
    do {
        append_host(into, next_item(&hosts));
        append_setting(into, "hostaddr", next_item(&addresses));
        ks_span port = only_port ? ks_span_of(only_port) : next_item(&ports);
        append_setting(into, "port", port.size ? port : usual_port);
    } while (hosts || addresses);
}

/*
 * libpq reads a service's file only as it connects. What is in it outranks the defaults, so only
 * the service's name and what outranks the file are known.
 */
static ks_status describe_service(const PQconninfoOption *given, ks_buffer *into)
{
    static const char *const keywords[] = {"service", "servicefile", "host", "hostaddr",
                                           "port",    "dbname",      "user", "options"};
    for (size_t i = 0; i < sizeof keywords / sizeof *keywords; i++) {
        const char *value = conninfo_get(given, keywords[i]);
        if (value && !*value)
            ks_buffer_format(into, "%s='' ", keywords[i]);
        append_setting(into, keywords[i], ks_span_of(value));
    }
    return into->failed ? KS_NO_MEMORY : KS_OK;
}

/* The user and the options count: they set the search path, and a pooler may route by either. */
ks_status conninfo_describe(const PQconninfoOption *given, ks_buffer *into)
{
    if (conninfo_get(given, "service"))
        return describe_service(given, into);
    PQconninfoOption *defaults = PQconndefaults();
    if (!defaults)
        return KS_NO_MEMORY;
    const char *user = in_effect(given, defaults, "user");
    const char *database = in_effect(given, defaults, "dbname");
    append_servers(into, given, defaults);
    append_setting(into, "dbname", ks_span_of(database && *database ? database : user));
    append_setting(into, "user", ks_span_of(user));
    append_setting(into, "options", ks_span_of(in_effect(given, defaults, "options")));
    PQconninfoFree(defaults);
    return into->failed ? KS_NO_MEMORY : KS_OK;
}
