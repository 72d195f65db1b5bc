/* Random changes, made both to a value and to a plain tree that is copied whole for a snapshot. */
#include "support/fixture.h"
#include "support/sample.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SEEDS = 20, STEPS = 1500, SNAPSHOTS = 8, KEYS = 40, LARGEST_GRAFT = 30 };

struct model {
    ks_kind kind;
    int64_t number;
    char key[16];
    struct model *first_child;
    struct model *next;
};

struct pair {
    ks_value *value;
    struct model *model;
};

/* A place in both: its pointer, and the link of the model that leads to it. */
struct place {
    ks_buffer pointer;
    struct model **link;
};

static struct model *model_new(struct model fields)
{
    struct model *model = malloc(sizeof *model);
    if (!model)
        abort();
    *model = fields;
    model->first_child = model->next = NULL;
    return model;
}

static struct model *model_copy(const struct model *model)
{
    struct model *copy = model_new(*model);
    struct model **link = &copy->first_child;
    for (const struct model *child = model->first_child; child; child = child->next) {
        *link = model_copy(child);
        link = &(*link)->next;
    }
    return copy;
}

static void model_remove(struct model **link)
{
    struct model *model = *link;
    while (model->first_child)
        model_remove(&model->first_child);
    *link = model->next;
    free(model);
}

static size_t model_size(const struct model *model)
{
    size_t size = 1;
    for (const struct model *child = model->first_child; child; child = child->next)
        size += model_size(child);
    return size;
}

/* The rule that value.h gives for ks_value_cost(). */
static uint64_t model_cost(const struct model *model)
{
    bool small =
        model->kind == KS_KIND_I64 && model->number >= -(1 << 29) && model->number < 1 << 29;
    uint64_t cost = small ? 8 : 40;
    for (const struct model *child = model->first_child; child; child = child->next)
        cost += model_cost(child) + (model->kind == KS_KIND_OBJECT ? 40 + strlen(child->key) : 0);
    return cost;
}

static bool agree(const ks_value *value, const struct model *model)
{
    if (ks_value_kind(value) != model->kind || ks_value_get_i64(value, "", 0) != model->number)
        return false;
    size_t i = 0;
    for (const struct model *child = model->first_child; child; child = child->next, i++) {
        const ks_value *item = ks_value_at(value, i);
        if (!agree(item, child))
            return false;
        if (model->kind == KS_KIND_OBJECT &&
            (ks_object_get(value, child->key) != item ||
             strcmp(ks_value_span(ks_object_key(value, i)).data, child->key) != 0))
            return false;
    }
    return i == ks_value_count(value);
}

/* Step to a random child, which may not exist yet. Its key is left in `key`. */
static void descend(struct place *place, char key[16], uint64_t *seed)
{
    bool is_array = (*place->link)->kind == KS_KIND_ARRAY;
    size_t wanted = sample_below(seed, is_array ? 6 : 1 + sample_below(seed, KEYS));
    snprintf(key, 16, is_array || wanted % 3 ? "%u" : "~/%u", (unsigned)wanted);
    place->link = &(*place->link)->first_child;
    for (size_t i = 0; *place->link; i++, place->link = &(*place->link)->next)
        if (is_array ? i == wanted : strcmp((*place->link)->key, key) == 0)
            break;
    ks_pointer_append(&place->pointer, ks_span_of(is_array && !*place->link ? "-" : key));
}

static struct place pick_place(struct pair *pair, char key[16], uint64_t *seed)
{
    struct place place = {.link = &pair->model};
    do
        descend(&place, key, seed);
    while (*place.link && (*place.link)->kind & (KS_KIND_ARRAY | KS_KIND_OBJECT) &&
           sample_below(seed, 16));
    return place;
}

/* A new scalar, an empty container, or some part of the value itself. */
static struct pair pick_item(struct pair *pair, uint64_t *seed)
{
    char key[16];
    struct place place = pick_place(pair, key, seed);
    const ks_value *part = ks_value_get(pair->value, ks_buffer_text(&place.pointer));
    ks_buffer_free(&place.pointer);
    size_t choice = sample_below(seed, 5);
    if (choice == 0 && *place.link && model_size(*place.link) <= LARGEST_GRAFT)
        return (struct pair){ks_value_retain(part), model_copy(*place.link)};
    if (choice == 1)
        return (struct pair){ks_value_new_array(), model_new((struct model){KS_KIND_ARRAY})};
    if (choice == 2)
        return (struct pair){ks_value_new_object(), model_new((struct model){KS_KIND_OBJECT})};
    int64_t number = (int64_t)(sample_next(seed) >> sample_below(seed, 4) * 12);
    return (struct pair){ks_value_new_i64(number), model_new((struct model){KS_KIND_I64, number})};
}

static void set_somewhere(struct pair *pair, uint64_t *seed)
{
    struct pair item = pick_item(pair, seed);
    struct place place = pick_place(pair, item.model->key, seed);
    const char *pointer = ks_buffer_text(&place.pointer);
    CU_ASSERT_EQUAL(ks_value_set(&pair->value, pointer, item.value, NULL), KS_OK);
    if (*place.link)
        model_remove(place.link);
    item.model->next = *place.link;
    *place.link = item.model;
    ks_buffer_free(&place.pointer);
}

static void unset_somewhere(struct pair *pair, uint64_t *seed)
{
    char key[16];
    struct place place = pick_place(pair, key, seed);
    ks_status status = ks_value_unset(&pair->value, ks_buffer_text(&place.pointer), NULL);
    CU_ASSERT_EQUAL(status, *place.link ? KS_OK : KS_MISSING);
    if (*place.link)
        model_remove(place.link);
    ks_buffer_free(&place.pointer);
}

static struct pair snapshot_of(const struct pair *pair)
{
    return (struct pair){ks_value_retain(pair->value), model_copy(pair->model)};
}

static void check_and_drop(struct pair *pair)
{
    CU_ASSERT_TRUE(agree(pair->value, pair->model));
    CU_ASSERT_EQUAL(ks_value_cost(pair->value), model_cost(pair->model));
    ks_value_release(pair->value);
    model_remove(&pair->model);
}

static void check_comparison(const ks_value *a, const ks_value *b)
{
    ks_value *differences;
    ASSERT_OK(ks_value_diff(a, b, KS_EQUAL_DEFAULT, &differences, &failure));
    CU_ASSERT_EQUAL(ks_value_equal(a, b, KS_EQUAL_DEFAULT), ks_value_count(differences) == 0);
    for (size_t i = 0; i < ks_value_count(differences); i++) {
        const ks_value *difference = ks_value_at(differences, i);
        const char *at = ks_value_get_text(difference, "/at", NULL);
        CU_ASSERT_PTR_EQUAL(ks_object_get(difference, "from"), ks_value_get(a, at));
        CU_ASSERT_PTR_EQUAL(ks_object_get(difference, "to"), ks_value_get(b, at));
    }
    ks_value_release(differences);
}

static void play(uint64_t seed)
{
    struct pair live = {ks_value_new_object(), model_new((struct model){KS_KIND_OBJECT})};
    struct pair snapshots[SNAPSHOTS];
    for (size_t i = 0; i < SNAPSHOTS; i++)
        snapshots[i] = snapshot_of(&live);
    for (size_t step = 0; step < STEPS; step++) {
        size_t choice = sample_below(&seed, 10);
        struct pair *snapshot = &snapshots[sample_below(&seed, SNAPSHOTS)];
        if (choice == 0) {
            check_comparison(snapshot->value, live.value);
            check_and_drop(snapshot);
            *snapshot = snapshot_of(&live);
        } else {
            (choice < 3 ? unset_somewhere : set_somewhere)(&live, &seed);
        }
    }
    for (size_t i = 0; i < SNAPSHOTS; i++)
        check_and_drop(&snapshots[i]);
    check_and_drop(&live);
}

static void values_follow_the_model_and_snapshots_never_change(void)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++)
        play(seed);
}

/* Each member's value is its own key's number, and `order` lists those numbers. */
static bool has_members(const ks_value *object, const size_t *order, size_t count)
{
    bool same = ks_value_count(object) == count;
    for (size_t i = 0; same && i < count; i++) {
        const ks_value *found = ks_object_get_span(object, ks_value_span(ks_object_key(object, i)));
        same =
            found == ks_value_at(object, i) && ks_value_get_u64(found, "", UINT64_MAX) == order[i];
    }
    return same;
}

static void a_large_object_finds_its_members_through_any_removals(void)
{
    enum { MANY = 400 };
    ks_value *object = ks_value_new_object(), *snapshot = NULL;
    size_t order[MANY], count = 0;
    uint64_t seed = 1;
    for (size_t step = 0; step < 10000; step++) {
        size_t number = sample_below(&seed, MANY), position = 0;
        while (position < count && order[position] != number)
            position++;
        const char *key = scratch_format("%u", (unsigned)number);
        if (sample_below(&seed, 10) < (step / 2000 % 2 ? 1 : 7)) {
            CU_ASSERT_EQUAL(ks_object_put(&object, key, ks_value_new_u64(number)), KS_OK);
            order[position] = number;
            count += position == count;
        } else {
            CU_ASSERT_EQUAL(ks_object_remove(&object, key), position < count ? KS_OK : KS_MISSING);
            if (position < count)
                memmove(order + position, order + position + 1,
                        (--count - position) * sizeof *order);
        }
        CU_ASSERT_TRUE(has_members(object, order, count));
        if (step % 37 == 0) {
            ks_value_release(snapshot);
            snapshot = ks_value_retain(object);
        }
    }
    ks_value_release(snapshot);
    ks_value_release(object);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(values_follow_the_model_and_snapshots_never_change),
        TEST(a_large_object_finds_its_members_through_any_removals),
    };
    return SUITE_RUN("value model", tests);
}
