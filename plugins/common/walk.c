#include "walk.h"

#include <keepsake/map.h>

/* Unescape the token at the slash `at` into `key`. Returns its end; NULL for a wrong escape. */
static const char *parse_token(const char *at, char *key, struct token *token)
{
    size_t size = 0;
    token->rest = at;
    for (at++; *at && *at != '/'; at++) {
        if (*at != '~')
            key[size++] = *at;
        else if (*++at == '0' || *at == '1')
            key[size++] = *at == '0' ? '~' : '/';
        else
            return NULL;
    }
    key[size] = '\0';
    token->key = (ks_span){key, size};
    token->index = key_as_index(token->key);
    token->any = size == 1 && key[0] == '*';
    return at;
}

struct pattern pattern_parse(ks_span text, struct token *tokens, char *keys)
{
    struct pattern pattern = {text.data, tokens};
    const char *at = text.data;
    while (*at == '/' && pattern.count < KS_SAVE_MAX_DEPTH) {
        struct token *token = &tokens[pattern.count++];
        at = parse_token(at, keys + (at - text.data), token);
        if (!at)
            return (struct pattern){0};
        if (token->any)
            pattern.wild = pattern.count;
    }
    tokens[pattern.count] = (struct token){.rest = ""};
    return at == text.data + text.size ? pattern : (struct pattern){0};
}

const ks_value *token_child(const struct token *token, const ks_value *container)
{
    if (ks_value_kind(container) == KS_KIND_ARRAY)
        return ks_value_at(container, token->index);
    return ks_object_get_span(container, token->key);
}

ks_value **edit_copy(struct edit *edit, const ks_value *value)
{
    if (!edit->value)
        edit->value = ks_value_retain(value);
    return &edit->value;
}

ks_status map_enter(struct opened *map, const ks_value **value)
{
    *map = (struct opened){0};
    if (!ks_value_is_map(*value))
        return KS_OK;
    ks_status status = ks_map_open(*value, &map->members, &map->keys);
    *value = map->members;
    return status;
}

ks_status map_leave(struct opened *map, ks_status status, struct edit *edit)
{
    if (!map->keys)
        return status;
    if (edit && edit->value) {
        bool has_changed = edit->value != map->members;
        if (status == KS_OK && has_changed)
            status = ks_map_close(&edit->value, map->keys);
        if (status != KS_OK || !has_changed) {
            ks_value_release(edit->value);
            edit->value = NULL;
        }
    }
    ks_value_release(map->members);
    ks_value_release(map->keys);
    return status;
}

/* A visitor may have taken a copy, and then found nothing to change in it. */
static bool edit_changes(const struct edit *edit, const ks_value *value)
{
    return edit->remove || (edit->value && edit->value != value);
}

/* Removing children one by one would be quadratic, so a changed container is made anew. */
struct rebuild {
    const ks_value *original;
    size_t done;     /* How many of its children have been kept, replaced or removed. */
    ks_buffer parts; /* References: values, each after its key if it has one. */
};

static void add_part(struct rebuild *rebuild, const ks_value *part)
{
    if (part && ks_buffer_append(&rebuild->parts, &part, sizeof part) == KS_OK)
        ks_value_retain(part);
}

/* Put `child` where the original has its next one, or leave that one out if `child` is NULL. */
static void replace_next(struct rebuild *rebuild, const ks_value *child)
{
    if (child) {
        add_part(rebuild, ks_object_key(rebuild->original, rebuild->done));
        add_part(rebuild, child);
    }
    rebuild->done++;
}

static void keep_children_before(struct rebuild *rebuild, size_t end)
{
    while (rebuild->done < end)
        replace_next(rebuild, ks_value_at(rebuild->original, rebuild->done));
}

static ks_status finish_rebuild(struct rebuild *rebuild, ks_status status, struct edit *edit)
{
    keep_children_before(rebuild, ks_value_count(rebuild->original));
    ks_value **parts = (ks_value **)(void *)rebuild->parts.data;
    size_t count = rebuild->parts.size / sizeof *parts;

    ks_value *rebuilt = NULL;
    if (status != KS_OK || rebuild->parts.failed) {
        for (size_t i = 0; i < count; i++)
            ks_value_release(parts[i]);
    } else if (ks_value_kind(rebuild->original) == KS_KIND_ARRAY) {
        rebuilt = ks_value_new_items(parts, count);
    } else {
        rebuilt = ks_value_new_pairs(parts, count / 2);
    }
    ks_buffer_free(&rebuild->parts);
    if (!rebuilt)
        return status == KS_OK ? KS_NO_MEMORY : status;
    /* `edit` may hold the original, so this comes last. */
    ks_value_release(edit->value);
    edit->value = rebuilt;
    return KS_OK;
}

/* Follow the tokens from each child of `container`. */
static ks_status walk_each(const struct visitor *visitor, const struct token *tokens, size_t count,
                           const ks_trail *trail, const ks_value *container, struct edit *edit)
{
    struct rebuild rebuild = {container};
    ks_status status = KS_OK;
    for (size_t i = 0, end = ks_value_count(container); i < end && status == KS_OK; i++) {
        ks_trail here = ks_trail_child(trail, container, i);
        if (visitor->skips && visitor->skips(visitor->context, &here))
            continue;
        const ks_value *child = ks_value_at(container, i);
        struct edit below = {0};
        status = walk_tokens(visitor, tokens, count, &here, child, &below);
        if (edit_changes(&below, child)) {
            keep_children_before(&rebuild, i);
            replace_next(&rebuild, below.remove ? NULL : below.value);
        }
        if (below.value)
            ks_value_release(below.value);
    }
    return rebuild.done ? finish_rebuild(&rebuild, status, edit) : status;
}

static ks_status edit_child(ks_value **container, const struct token *token,
                            const struct edit *edit)
{
    if (ks_value_kind(*container) == KS_KIND_ARRAY)
        return edit->remove
                   ? ks_array_remove(container, token->index)
                   : ks_array_replace(container, token->index, ks_value_retain(edit->value));
    return edit->remove ? ks_object_remove_span(container, token->key)
                        : ks_object_put_span(container, token->key, ks_value_retain(edit->value));
}

static ks_status walk_inside(const struct visitor *visitor, const struct token *tokens,
                             size_t count, const ks_trail *trail, const ks_value *value,
                             struct edit *edit)
{
    if (tokens->any)
        return walk_each(visitor, tokens + 1, count - 1, trail, value, edit);

    const ks_value *child = token_child(tokens, value);
    if (!child)
        return KS_OK;
    ks_trail here = {trail, tokens->key};
    struct edit below = {0};
    ks_status status = walk_tokens(visitor, tokens + 1, count - 1, &here, child, &below);
    if (status == KS_OK && edit_changes(&below, child))
        status = edit_child(edit_copy(edit, value), tokens, &below);
    ks_value_release(below.value);
    return status;
}

ks_status walk_tokens(const struct visitor *visitor, const struct token *tokens, size_t count,
                      const ks_trail *trail, const ks_value *value, struct edit *edit)
{
    if (count == 0)
        return visitor->visit(visitor, trail, value, edit);
    struct opened map = {0};
    ks_status status = visitor->enters_maps ? map_enter(&map, &value) : KS_OK;
    if (status == KS_OK)
        status = walk_inside(visitor, tokens, count, trail, value, edit);
    return map_leave(&map, status, edit);
}

ks_status walk_children(const struct visitor *visitor, const ks_trail *trail, const ks_value *value,
                        struct edit *edit)
{
    return walk_each(visitor, NULL, 0, trail, value, edit);
}

ks_status walk_variable(const struct visitor *visitor, const struct token *tokens, size_t count,
                        const ks_trail *trail, ks_value **value)
{
    struct edit edit = {0};
    ks_status status = walk_tokens(visitor, tokens, count, trail, *value, &edit);
    if (edit.value) {
        ks_value_release(*value);
        *value = edit.value;
    }
    return status;
}
