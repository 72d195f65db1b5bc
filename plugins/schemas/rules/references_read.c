#include "ids.h"
#include "references.h"

static void add_list(struct reader *reader, struct content *content, const char *name,
                     const ks_value *ids)
{
    if (reader->status != KS_OK)
        return;
    content->names[content->count] = name;
    content->ids[content->count++] = ids;
}

static void read_content(struct reader *reader, const struct source *rules,
                         const struct content *outer, struct content *content)
{
    struct source lists = rules_member(rules, "content");
    struct source provided = rules_member(rules, "provided");
    rules_given(reader, &lists, KS_KIND_OBJECT, "an object of lists");
    rules_given(reader, &provided, KS_KIND_ARRAY, "an array of names");
    size_t inherited = outer ? outer->count : 0;
    size_t room = ks_value_count(lists.value) + ks_value_count(provided.value) + inherited;
    content->names = rules_allocate(reader, room + 1, sizeof *content->names);
    content->ids = rules_allocate(reader, room, sizeof *content->ids);

    for (size_t i = 0; i < ks_value_count(lists.value); i++) {
        struct source list = rules_nth(&lists, i);
        add_list(reader, content, list.trail.key.data, rules_read_ids(reader, &list));
    }
    for (size_t i = 0; i < ks_value_count(provided.value); i++) {
        struct source name = rules_nth(&provided, i);
        if (rules_given(reader, &name, KS_KIND_TEXT, "a name") &&
            ks_object_get_span(lists.value, ks_value_span(name.value)))
            MISTAKE(reader, &name, "is in \"content\" too; name the two lists apart");
        add_list(reader, content, ks_value_span(name.value).data, NULL);
    }
    for (size_t i = 0; i < inherited; i++)
        add_list(reader, content, outer->names[i], outer->ids[i]);
}

static void read_list_name(struct reader *reader, const struct source *name,
                           const struct content *content, struct reference *reference)
{
    if (reference->list_count == MOST_LISTS)
        MISTAKE(reader, name, "a reference can name at most %d lists", MOST_LISTS);
    if (!rules_given(reader, name, KS_KIND_TEXT, "the name of a list"))
        return;
    size_t index = rules_choose(reader, name, "list", ks_value_span(name->value), content->names);
    if (reader->status == KS_OK)
        reference->lists[reference->list_count++] =
            (struct list){content->names[index], content->ids[index]};
}

static void read_list_names(struct reader *reader, const struct source *in,
                            const struct content *content, struct reference *reference)
{
    if (ks_value_kind(in->value) != KS_KIND_ARRAY)
        read_list_name(reader, in, content, reference);
    for (size_t i = 0; i < ks_value_count(in->value); i++) {
        struct source name = rules_nth(in, i);
        read_list_name(reader, &name, content, reference);
    }
    if (reference->list_count == 0)
        MISTAKE(reader, in, "must name a list");
}

static void read_owner(struct reader *reader, const struct source *source,
                       struct reference *reference)
{
    struct source prunes = rules_member(source, "prunes");
    struct pattern owner = rules_read_pattern(reader, &prunes);
    reference->owner = owner.text ? owner.count : reference->at.count + reference->keys;
    if (owner.text && reference->if_stale != STALE_PRUNE)
        MISTAKE(reader, &prunes, "needs \"if_stale\": \"prune\"");
    if (owner.text && rules_shared_tokens(&owner, &reference->at) != owner.count)
        MISTAKE(reader, &prunes, "must be the beginning of \"%s\"", reference->at.text);
    if (reference->owner == 0 && reference->if_stale == STALE_PRUNE)
        MISTAKE(reader, source, "cannot prune the whole value");
}

static void read_reference(struct reader *reader, const struct source *source,
                           const struct content *content, struct reference *reference)
{
    static const char *const keys[] = {"keys", "values", "in", "if_stale", "prunes", NULL};
    static const char *const policies[] = {"keep", "prune", "refuse", NULL};
    if (!rules_read_keys(reader, source, keys))
        return;
    reference->keys = ks_object_get(source->value, "keys");
    if (reference->keys == (ks_object_get(source->value, "values") != NULL))
        MISTAKE(reader, source, "needs either \"keys\" or \"values\"");

    struct source at = rules_member(source, reference->keys ? "keys" : "values");
    struct source in = rules_needed(reader, source, "in");
    struct source if_stale = rules_needed(reader, source, "if_stale");
    reference->at = rules_read_pattern(reader, &at);
    reference->if_stale = (enum if_stale)rules_read_word(reader, &if_stale, policies);
    read_list_names(reader, &in, content, reference);
    read_owner(reader, source, reference);
}

void rules_read_references(struct reader *reader, const struct source *rules,
                           const struct content *outer, struct references *references)
{
    read_content(reader, rules, outer, &references->content);
    struct source all = rules_member(rules, "references");
    if (!rules_given(reader, &all, KS_KIND_ARRAY, "an array"))
        return;
    references->each = rules_allocate(reader, ks_value_count(all.value), sizeof *references->each);
    while (references->each && references->count < ks_value_count(all.value)) {
        struct source one = rules_nth(&all, references->count);
        read_reference(reader, &one, &references->content, &references->each[references->count++]);
    }
}
