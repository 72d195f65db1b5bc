/* ${name} in the manifest's text. */
#include "manifest.h"

#include "platform/platform.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST_VARIABLE = 127, DEEPEST_FALLBACK = 16 };

struct expansion {
    const struct scope *scope;
    ks_buffer text;
    unsigned depth;
    char undefined[LONGEST_VARIABLE + 1]; /* The last variable that had no value. */
};

/* Answers KS_MISSING for a variable with no value, so that a fallback can take over. */
static ks_status expand(struct expansion *expansion, ks_span pattern, ks_error **err);

static bool append_environment(const char *name, bool must_be_absolute, ks_buffer *into)
{
    size_t start = into->size;
    if (!process_variable(name, into))
        return false;
    const char *text = ks_buffer_text(into);
    return !must_be_absolute || !text || path_is_absolute(text + start);
}

static const char *plain_value(const struct scope *scope, const char *name)
{
    if (strcmp(name, "slot") == 0)
        return scope->slot;
    if (strcmp(name, "match") == 0)
        return scope->key && is_family(scope->key) ? scope->slot + strlen(scope->key) - 1 : NULL;
    const char *provided = text_of(ks_object_get(scope->provided, name));
    if (!provided && strcmp(name, "game") == 0)
        return text_of(ks_object_get(scope->manifest->root, "game"));
    bool is_user_folder = strcmp(name, "user_data") == 0 || strcmp(name, "user_config") == 0;
    return is_user_folder && !(provided && *provided) ? text_of(scope->manifest->user_folder)
                                                      : provided;
}

/* A value is appended as it is, and never expanded in its turn. */
static ks_status append_variable(struct expansion *expansion, const char *name, ks_error **err)
{
    bool is_folder = strncmp(name, "dir:", 4) == 0;
    const char *value = plain_value(expansion->scope, name);
    if (is_folder || strncmp(name, "env:", 4) == 0) {
        if (append_environment(name + 4, is_folder, &expansion->text))
            return KS_OK;
    } else if (value && *value) {
        return ks_buffer_append(&expansion->text, value, strlen(value));
    } else if (strcmp(name, "user_data") == 0) {
        return expand(expansion, ks_span_of(platform.user_data), err);
    } else if (strcmp(name, "user_config") == 0) {
        return expand(expansion, ks_span_of(platform.user_config), err);
    }
    snprintf(expansion->undefined, sizeof expansion->undefined, "%s", name);
    return KS_MISSING;
}

static ks_status append_name(struct expansion *expansion, const char *name, ks_error **err)
{
    if (strcmp(name, "slot") == 0 || strcmp(name, "match") == 0)
        return ks_error_format(err, KS_CONFIG, NULL, "${%s} is always a name: leave out \"name:\"",
                               name);
    size_t start = expansion->text.size;
    TRY(append_variable(expansion, name, err));
    const char *text = ks_buffer_text(&expansion->text);
    if (!text)
        return KS_NO_MEMORY;
    if (is_slot_name(text + start))
        return KS_OK;
    return ks_error_format(
        err, KS_CONFIG, NULL,
        "${%s} is \"%s\", but must be 1 to 64 of a-z, 0-9, _ and -, and no device's name", name,
        text + start);
}

/* `inside` is what stands between the braces. */
static ks_status expand_braces(struct expansion *expansion, ks_span inside, ks_error **err)
{
    size_t length = 0;
    while (length < inside.size && strncmp(inside.data + length, ":-", 2) != 0)
        length++;
    if (length == 0 || length > LONGEST_VARIABLE)
        return ks_error_set(err, KS_CONFIG, NULL, "a variable's name must be 1 to 127 bytes");
    char name[LONGEST_VARIABLE + 1];
    snprintf(name, sizeof name, "%.*s", (int)length, inside.data);

    size_t start = expansion->text.size;
    ks_status status = strncmp(name, "name:", 5) == 0 ? append_name(expansion, name + 5, err)
                                                      : append_variable(expansion, name, err);
    if (status != KS_MISSING || length == inside.size)
        return status;
    expansion->text.size = start;
    return expand(expansion, (ks_span){inside.data + length + 2, inside.size - length - 2}, err);
}

/* The index of the brace that closes the one at `open`, or the pattern's size. */
static size_t closing_brace(ks_span pattern, size_t open)
{
    size_t at = open;
    for (size_t depth = 0; at < pattern.size; at++) {
        depth += pattern.data[at] == '{';
        if (pattern.data[at] == '}' && --depth == 0)
            break;
    }
    return at;
}

static ks_status expand_pieces(struct expansion *expansion, ks_span pattern, ks_error **err)
{
    for (size_t at = 0; at < pattern.size; at++) {
        const char *here = pattern.data + at;
        bool is_special = *here == '$' && at + 1 < pattern.size;
        if (!is_special || here[1] != '{') {
            TRY(ks_buffer_append(&expansion->text, here, 1));
            at += is_special && here[1] == '$';
            continue;
        }
        size_t close = closing_brace(pattern, at + 1);
        if (close == pattern.size)
            return ks_error_set(err, KS_CONFIG, NULL, "a \"${\" has no \"}\"");
        TRY(expand_braces(expansion, (ks_span){here + 2, close - at - 2}, err));
        at = close;
    }
    return KS_OK;
}

static ks_status expand(struct expansion *expansion, ks_span pattern, ks_error **err)
{
    if (expansion->depth == DEEPEST_FALLBACK)
        return ks_error_set(err, KS_CONFIG, NULL, "fallbacks are nested too deep");
    expansion->depth++;
    ks_status status = expand_pieces(expansion, pattern, err);
    expansion->depth--;
    return status;
}

static ks_status fail_undefined(const char *name, ks_error **err)
{
    if (strncmp(name, "env:", 4) == 0 || strncmp(name, "dir:", 4) == 0)
        return ks_error_format(err, KS_CONFIG, UNDEFINED_VARIABLE,
                               "the environment variable %s is not set%s", name + 4,
                               *name == 'd' ? " to an absolute path" : "");
    if (strcmp(name, "slot") == 0 || strcmp(name, "match") == 0)
        return ks_error_format(err, KS_CONFIG, NULL, "${%s} has a value only within a %s", name,
                               *name == 's' ? "slot" : "family");
    if (strcmp(name, "game") == 0)
        return ks_error_set(err, KS_CONFIG, NULL, "${game} needs the manifest's key \"game\"");
    return ks_error_format(err, KS_CONFIG, UNDEFINED_VARIABLE,
                           "${%s} has no value; define it in the game, or with -D %s=VALUE", name,
                           name);
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Outside the variables the text must match. Within them, only its characters are checked. */
bool pattern_may_give(const struct manifest *manifest, const char *pattern, const char *text)
{
    const char *first = strstr(pattern, "${"), *rest = pattern;
    bool varies = false, is_any_text = false;
    for (const char *open = first; open; open = strstr(rest, "${")) {
        bool is_fixed = starts_with(open, "${slot}") || starts_with(open, "${match}") ||
                        starts_with(open, "${game}") ||
                        (starts_with(open, "${profile}") && manifest_profiles(manifest));
        varies |= !is_fixed;
        is_any_text |= !is_fixed && !starts_with(open, "${name:");
        rest = open + closing_brace(ks_span_of(open), 1);
        rest += *rest == '}';
    }
    if (!varies)
        return false;
    size_t head = (size_t)(first - pattern), tail = strlen(rest), size = strlen(text);
    if (size <= head + tail || strncmp(text, pattern, head) != 0 ||
        strcmp(text + size - tail, rest) != 0)
        return false;
    const char *game = ks_value_get_text(manifest->root, "/game", "");
    for (size_t at = head; !is_any_text && at < size - tail; at++)
        if (!is_plain_name((char[]){text[at], '\0'}) && !strchr(game, text[at]) &&
            !memchr(first, text[at], (size_t)(rest - first)))
            return false;
    return true;
}

ks_status scope_text(const struct scope *scope, const char *pattern, ks_value **text,
                     ks_error **err)
{
    *text = NULL;
    struct expansion expansion = {scope};
    ks_status status = expand(&expansion, ks_span_of(pattern), err);
    if (status == KS_OK) {
        *text = text_take(&expansion.text);
        return *text ? KS_OK : KS_NO_MEMORY;
    }
    bool failed = expansion.text.failed;
    ks_buffer_free(&expansion.text);
    if (failed)
        return KS_NO_MEMORY;
    return status == KS_MISSING ? fail_undefined(expansion.undefined, err) : status;
}

ks_status scope_path(const struct scope *scope, const char *pattern, ks_value **path,
                     ks_error **err)
{
    const struct manifest *manifest = scope->manifest;
    TRY(scope_text(scope, pattern, path, err));
    const char *name = text_of(*path);
    if (path_is_absolute(name))
        return KS_OK;

    ks_buffer anchored = {0};
    ks_status status;
    if (manifest->user_folder && strstr(name, "://"))
        status =
            ks_error_format(err, KS_CONFIG, NULL,
                            "only the engine understands \"%s\": start it with ${user_data}", name);
    else if (!manifest->read)
        status = ks_buffer_format(&anchored, "%s%s", text_of(manifest->folder), name);
    else if (manifest->user_folder)
        status = ks_buffer_format(&anchored, "%s/%s", text_of(manifest->user_folder), name);
    else
        status = ks_error_format(err, KS_CONFIG, NULL,
                                 "\"%s\" must be on disk, and the manifest is in a pack: start the "
                                 "path with ${user_data}",
                                 name);
    value_assign(path, NULL);
    if (status == KS_OK)
        *path = text_take(&anchored);
    ks_buffer_free(&anchored);
    return status == KS_OK && !*path ? KS_NO_MEMORY : status;
}

/* How much of `folder` is left without its last part; all of it, if there is no part to drop. */
static size_t parent_size(ks_span folder)
{
    size_t end = folder.size ? folder.size - 1 : 0, start = end;
    while (start > 0 && !strchr(platform.separators, folder.data[start - 1]))
        start--;
    bool is_root = start == end || strchr(":.", folder.data[end - 1]);
    return is_root ? folder.size : start;
}

/* Not every pack understands "." and "..", so those that begin a name are worked out here. */
static ks_value *path_in_pack(ks_span folder, const char *name)
{
    for (;; name = strchr(name, '/') + 1) {
        if (strncmp(name, "../", 3) == 0 && parent_size(folder) < folder.size)
            folder.size = parent_size(folder);
        else if (strncmp(name, "./", 2) != 0)
            break;
    }
    ks_buffer path = {0};
    ks_buffer_format(&path, "%.*s%s", (int)folder.size, folder.data, name);
    return text_take(&path);
}

ks_status scope_file(const struct scope *scope, const char *pattern, ks_value **path,
                     ks_error **err)
{
    if (!scope->manifest->read)
        return scope_path(scope, pattern, path, err);
    TRY(scope_text(scope, pattern, path, err));
    ks_value *name = *path;
    if (path_is_absolute(text_of(name)) || strstr(text_of(name), "://"))
        return KS_OK;
    *path = path_in_pack(ks_value_span(scope->manifest->folder), text_of(name));
    ks_value_release(name);
    return *path ? KS_OK : KS_NO_MEMORY;
}
