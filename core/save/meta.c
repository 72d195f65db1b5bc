/* A game's edits to the meta of its writes. They are kept in the order in which it made them. */
#include "save.h"

#include <keepsake/compare.h>
#include <keepsake/json.h>
#include <keepsake/text.h>

#include <stdio.h>
#include <string.h>

static struct name member_of(const char *pointer)
{
    struct name member;
    snprintf(member.text, sizeof member.text, "%.*s", (int)strcspn(pointer + 1, "/"), pointer + 1);
    return member;
}

/* Why no game may make this edit; NULL if it may. */
static const char *objection_to(const char *pointer, const ks_value *item)
{
    if (!*pointer)
        return "set its members one by one";
    struct name member = member_of(pointer);
    static const char *const stamped[] = {"generation", "id",  "ancestors",
                                          "runs",       "run", "written_as"};
    for (size_t i = 0; i < COUNT(stamped); i++)
        if (!strcmp(member.text, stamped[i]))
            return "each write sets that itself";
    bool is_a_time =
        !strcmp(pointer, "/time") && ks_value_kind(item) & (KS_KIND_NULL | KS_KINDS_NUMBER);
    if (!strcmp(member.text, "time") && !is_a_time)
        return "the time is a number of milliseconds";
    if (strstr(pointer, "/-/") || !strcmp(strrchr(pointer, '/'), "/-"))
        return "\"-\" would append at every write; set the whole array";
    return NULL;
}

/* An edit that could not be stored would fail every later write, so it is refused now. */
static ks_status check_edit(const char *pointer, const ks_value *item, ks_error **err)
{
    static const ks_json_style with_bytes = {sizeof with_bytes, KS_JSON_BYTES};
    ks_value *meta = NULL;
    ks_buffer text = {0};
    ks_status status = ks_value_set(&meta, pointer, ks_value_retain(item), err);
    const char *objection = status == KS_OK ? objection_to(pointer, item) : NULL;
    if (objection)
        status = ks_error_format(err, KS_INVALID, NULL, "a game cannot set \"%s\" in meta: %s",
                                 pointer, objection);
    if (status == KS_OK)
        status = ks_json_write(meta, &with_bytes, &text, err);
    ks_buffer_free(&text);
    ks_value_release(meta);
    return status;
}

ks_status meta_add_edit(ks_value **edits, const char *pointer, ks_value *item, ks_error **err)
{
    ks_value *grown = *edits ? ks_value_retain(*edits) : ks_value_new_object();
    ks_status status = grown ? check_edit(pointer, item, err) : KS_NO_MEMORY;
    if (status == KS_OK && ks_object_get(grown, pointer))
        status = ks_object_remove(&grown, pointer);
    if (status == KS_OK)
        status = ks_object_put(&grown, pointer, ks_value_retain(item));
    if (status == KS_OK)
        value_assign(edits, grown);
    ks_value_release(grown);
    ks_value_release(item);
    return status;
}

bool meta_is_stored(const ks_call *call, const char *pointer)
{
    struct name member = member_of(pointer);
    return ks_call_stores_meta(call, member.text);
}

/* What an earlier release stored there must never stop a save, so it gives way if need be. */
static ks_status force(ks_value **meta, const char *pointer, const ks_value *item)
{
    ks_buffer parent = {0};
    ks_status status = ks_value_set(meta, pointer, ks_value_retain(item), NULL);
    for (size_t end = strlen(pointer); status == KS_INVALID && --end > 0;) {
        if (pointer[end] != '/')
            continue;
        parent.size = 0;
        ks_buffer_append(&parent, pointer, end);
        status = ks_buffer_text(&parent)
                     ? ks_value_set(meta, parent.data, ks_value_new_object(), NULL)
                     : KS_NO_MEMORY;
        if (status == KS_OK)
            status = ks_value_set(meta, pointer, ks_value_retain(item), NULL);
    }
    ks_buffer_free(&parent);
    return status;
}

/* An item of an array becomes null if the next would move up, for the next write to remove. */
static ks_status drop(ks_value **meta, const char *pointer)
{
    ks_value *without = ks_value_retain(*meta);
    ks_status status = ks_value_unset(&without, pointer, NULL);
    if (status == KS_OK && ks_value_get(without, pointer))
        status = ks_value_set(meta, pointer, ks_value_new_null(), NULL);
    else if (status == KS_OK)
        value_assign(meta, without);
    ks_value_release(without);
    return status;
}

ks_status meta_apply(const ks_value *edits, ks_value **meta)
{
    for (size_t i = 0; i < ks_value_count(edits); i++) {
        const char *pointer = key_at(edits, i);
        const ks_value *item = ks_value_at(edits, i);
        if (ks_value_kind(item) != KS_KIND_NULL)
            TRY(force(meta, pointer, item));
        else if (ks_value_get(*meta, pointer))
            TRY(drop(meta, pointer));
    }
    return KS_OK;
}

ks_status meta_would_change(const ks_call *call, const ks_value *edits, const ks_value *meta,
                            bool *changes)
{
    ks_value *edited = ks_value_retain(meta);
    ks_status status = meta_apply(edits, &edited);
    *changes = false;
    for (size_t i = 0; i < ks_value_count(edits) && !*changes; i++) {
        const char *pointer = key_at(edits, i);
        const ks_value *before = ks_value_get(meta, pointer),
                       *after = ks_value_get(edited, pointer);
        *changes = before != after && meta_is_stored(call, pointer) &&
                   !ks_value_equal(before, after, KS_EQUAL_DEFAULT);
    }
    ks_value_release(edited);
    return status;
}

ks_status meta_holds(const ks_value *edits, const ks_value *meta, bool *holds)
{
    *holds = true;
    for (size_t i = 0; i < ks_value_count(edits) && *holds; i++) {
        const ks_value *meant = ks_value_at(edits, i),
                       *found = ks_value_get(meta, key_at(edits, i));
        ks_value *differences = NULL;
        if (ks_value_kind(meant) == KS_KIND_NULL)
            continue;
        if (found)
            TRY(ks_value_diff(meant, found, KS_EQUAL_NUMBERS, &differences, NULL));
        *holds = found;
        for (size_t j = 0; j < ks_value_count(differences); j++)
            *holds &= !ks_object_get(ks_value_at(differences, j), "from");
        ks_value_release(differences);
    }
    return KS_OK;
}
