#include "reader.h"

#include <keepsake/text.h>
#include <stdlib.h>
#include <string.h>

/* In place of max_align_t, which MSVC lacks. */
union aligned {
    void *pointer;
    uint64_t integer;
    double real;
};

struct block {
    struct block *older;
    ks_value *value;
    union aligned memory[];
};

void rules_arena_free(struct arena *arena)
{
    while (arena->newest) {
        struct block *block = arena->newest;
        arena->newest = block->older;
        ks_value_release(block->value);
        free(block);
    }
}

void *rules_allocate(struct reader *reader, size_t count, size_t size)
{
    if (reader->status != KS_OK)
        return NULL;
    struct block *block =
        count < SIZE_MAX / 2 / size ? calloc(1, sizeof *block + count * size) : NULL;
    if (!block) {
        reader->status = KS_NO_MEMORY;
        return NULL;
    }
    block->older = reader->arena->newest;
    reader->arena->newest = block;
    return block->memory;
}

const ks_value *rules_keep(struct reader *reader, ks_value *value)
{
    if (!value && reader->status == KS_OK)
        reader->status = KS_NO_MEMORY;
    if (!rules_allocate(reader, 0, 1)) {
        ks_value_release(value);
        return NULL;
    }
    return reader->arena->newest->value = value;
}

const ks_trail *rules_trail(const struct source *source)
{
    return source->top ? NULL : &source->trail;
}

struct source rules_member(const struct source *object, const char *key)
{
    return (struct source){ks_object_get(object->value, key), *MEMBER(rules_trail(object), key)};
}

struct source rules_nth(const struct source *container, size_t index)
{
    return (struct source){ks_value_at(container->value, index),
                           ks_trail_child(rules_trail(container), container->value, index)};
}

bool rules_given(struct reader *reader, const struct source *source, ks_kind kinds,
                 const char *what)
{
    if (source->value && !(ks_value_kind(source->value) & kinds))
        MISTAKE(reader, source, "must be %s, not %s", what, rules_kind_phrase(source->value));
    return source->value && reader->status == KS_OK;
}

struct source rules_needed(struct reader *reader, const struct source *object, const char *key)
{
    struct source member = rules_member(object, key);
    if (!member.value)
        MISTAKE(reader, object, "\"%s\" is missing", key);
    return member;
}

size_t rules_choose(struct reader *reader, const struct source *source, const char *noun,
                    ks_span word, const char *const *words)
{
    if (reader->status != KS_OK)
        return 0;
    for (size_t i = 0; words[i]; i++)
        if (ks_span_compare(word, ks_span_of(words[i])) == 0)
            return i;

    const char *nearest = ks_text_nearest(word.data, words);
    if (nearest)
        MISTAKE(reader, source, "unknown %s \"%s\"; did you mean \"%s\"?", noun, word.data,
                nearest);
    else
        MISTAKE(reader, source, "unknown %s \"%s\"; none is declared", noun, word.data);
    return 0;
}

size_t rules_read_word(struct reader *reader, const struct source *source, const char *const *words)
{
    if (!rules_given(reader, source, KS_KIND_TEXT, "a string"))
        return 0;
    return rules_choose(reader, source, "word", ks_value_span(source->value), words);
}

bool rules_read_keys(struct reader *reader, const struct source *source, const char *const *keys)
{
    if (!rules_given(reader, source, KS_KIND_OBJECT, "an object"))
        return false;
    size_t count = 0;
    while (keys[count])
        count++;
    const char **allowed = rules_key_list(reader, NULL, count + 1);
    if (!allowed)
        return false;
    memcpy(allowed, keys, count * sizeof *keys);
    allowed[count] = "description";

    for (size_t i = 0; i < ks_value_count(source->value); i++) {
        struct source member = rules_nth(source, i);
        rules_choose(reader, &member, "key", member.trail.key, allowed);
    }
    return reader->status == KS_OK;
}

const char **rules_key_list(struct reader *reader, const ks_value *object, size_t more)
{
    const char **words = rules_allocate(reader, more + ks_value_count(object) + 1, sizeof *words);
    for (size_t i = 0; words && i < ks_value_count(object); i++)
        words[more + i] = ks_value_span(ks_object_key(object, i)).data;
    return words;
}

uint64_t rules_read_whole(struct reader *reader, const struct source *source, uint64_t least,
                          uint64_t most, uint64_t fallback)
{
    uint64_t number;
    if (!rules_given(reader, source, KS_KINDS_NUMBER, "a whole number"))
        return fallback;
    if (ks_value_to_u64(source->value, &number) && number >= least && number <= most)
        return number;
    MISTAKE(reader, source, "must be a whole number from %llu to %llu", (unsigned long long)least,
            (unsigned long long)most);
    return fallback;
}

struct pattern rules_read_pattern(struct reader *reader, const struct source *source)
{
    if (!rules_given(reader, source, KS_KIND_TEXT, "a JSON Pointer"))
        return (struct pattern){0};
    ks_span text = ks_value_span(source->value);
    struct token *tokens = rules_allocate(reader, text.size + 1, sizeof *tokens);
    char *keys = rules_allocate(reader, text.size + 1, 1);
    if (!tokens || !keys)
        return (struct pattern){0};

    struct pattern pattern = pattern_parse(text, tokens, keys);
    if (!pattern.text)
        MISTAKE(reader, source, "\"%s\" is not a JSON Pointer, such as \"/player/gold\"",
                text.data);
    return pattern;
}

struct pattern rules_read_pointer(struct reader *reader, const struct source *source)
{
    struct pattern pattern = rules_read_pattern(reader, source);
    if (pattern.text && (pattern.count == 0 || pattern.wild))
        MISTAKE(reader, source, "must name one place inside the value, with no *");
    return pattern;
}
