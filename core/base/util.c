#include "base.h"

#include <keepsake/text.h>

#include <stdlib.h>
#include <string.h>

void value_assign(ks_value **variable, const ks_value *value)
{
    ks_value *old = *variable;
    *variable = ks_value_retain(value);
    ks_value_release(old);
}

ks_status object_drop(ks_value **object, const char *key)
{
    return ks_object_get(*object, key) ? ks_object_remove(object, key) : KS_OK;
}

ks_status list_append(ks_value **list, ks_value *item)
{
    return ks_value_set(list, "/-", item, NULL);
}

ks_status list_format(ks_value **list, const char *format, ...)
{
    ks_buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    return list_append(list, text_take(&text));
}

void warnings_add(ks_value **warnings, const ks_value *more)
{
    enum { MOST_WARNINGS = 100 }; /* A game may never take them. */
    if (more && !*warnings) {
        *warnings = ks_value_retain(more);
        return;
    }
    for (size_t i = 0; i < ks_value_count(more); i++) {
        ks_span text = ks_value_span(ks_value_at(more, i));
        size_t count = ks_value_count(*warnings), same = 0;
        while (same < count && ks_span_compare(ks_value_span(ks_value_at(*warnings, same)), text))
            same++;
        if (same == count && count < MOST_WARNINGS)
            ks_array_append(warnings, ks_value_retain(ks_value_at(more, i)));
    }
}

ks_value *list_or_empty(const ks_value *list)
{
    return list ? ks_value_retain(list) : ks_value_new_array();
}

ks_value *text_take(ks_buffer *buffer)
{
    ks_value *text = buffer->failed ? NULL : ks_value_new_text_span(ks_buffer_span(buffer));
    ks_buffer_free(buffer);
    return text;
}

const char *text_of(const ks_value *value)
{
    return ks_value_kind(value) == KS_KIND_TEXT ? ks_value_span(value).data : NULL;
}

const char *key_at(const ks_value *object, size_t index)
{
    return text_of(ks_object_key(object, index));
}

const char **keys_of(const ks_value *object)
{
    const char **keys = calloc(ks_value_count(object) + 1, sizeof *keys);
    for (size_t i = 0; keys && i < ks_value_count(object); i++)
        keys[i] = key_at(object, i);
    return keys;
}

uint64_t tighter(uint64_t a, uint64_t b)
{
    return a == 0 || (b != 0 && b < a) ? b : a;
}

int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

ks_status sized_copy(void *ours, size_t our_size, const void *theirs, ks_error **err)
{
    memset(ours, 0, our_size);
    if (!theirs)
        return KS_OK;
    uint32_t size;
    memcpy(&size, theirs, sizeof size);
    if (size < sizeof size)
        return ks_error_set(err, KS_MISUSE, NULL, "set the struct's `size` to its sizeof");
    for (size_t i = our_size; i < size; i++)
        if (((const char *)theirs)[i])
            return ks_error_set(err, KS_MISUSE, NULL, "the struct uses a newer library's options");
    memcpy(ours, theirs, size < our_size ? size : our_size);
    return KS_OK;
}

ks_status flags_check(uint32_t flags, uint32_t known, ks_error **err)
{
    if (flags & ~known)
        return ks_error_format(err, KS_MISUSE, NULL, "unknown flags %#x", flags & ~known);
    return KS_OK;
}

ks_status fail_unknown(ks_error **err, ks_status status, const char *what, const char *word,
                       const ks_value *known)
{
    if (ks_value_count(known) == 0)
        return ks_error_format(err, status, NULL, "unknown %s \"%s\"; there are none", what, word);

    const char **words = keys_of(known);
    if (!words)
        return KS_NO_MEMORY;
    status = ks_error_format(err, status, NULL, "unknown %s \"%s\"; the nearest is \"%s\"", what,
                             word, ks_text_nearest(word, words));
    free(words);
    return status;
}
