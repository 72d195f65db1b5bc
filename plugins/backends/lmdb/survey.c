/*
 * Finding every record of a file without relying on any one page.
 *
 * Leaves are reached through the tree where that is sound. Any others that are not free must be
 * those to which the way is broken. What they hold is then weighed: if the records add up to the
 * total they are all right, and if the witnesses do, those say which are. A file with no total has
 * only its structure to go by.
 */
#include "internal.h"

#include "portable/endian.h"
#include "portable/xxh64.h"

#include <stdlib.h>
#include <string.h>

/* A record or a witness, as a leaf gave it. */
struct finding {
    ks_span key; /* A witness's is that of its record. */
    size_t key_position;
    struct record record;
    bool is_doubtful;  /* It may be stale, or its key may be wrong. */
    bool is_misplaced; /* Its overflow does not start as it should. */
    bool is_stray;     /* Its key is no record's. */
};

struct findings {
    struct finding *items;
    size_t count;
    size_t capacity;
};

struct search {
    struct walk walk;
    struct pager *pager;
    const struct head *head;
    struct survey *survey;
    struct free_list free;

    struct page_set used;
    struct page_set shared;  /* Overflow pages that two records claim. */
    struct page_set suspect; /* Pages that were reached, but did not belong there. */
    struct findings records;
    struct findings witnesses;
    size_t node_count;

    bool has_flaw;     /* Something is out of order. */
    bool has_doubt;    /* So much so that, with no total, a key may have gone unseen. */
    bool has_conflict; /* A page is both in use and free. */
    bool has_format;
    bool is_later_format;
    bool has_total;
    uint64_t total;
};

uint64_t total_term(ks_span key, uint64_t checksum)
{
    char terms[2 * sizeof checksum];
    store_le(terms, sizeof checksum, xxh64(key));
    store_le(terms + sizeof checksum, sizeof checksum, checksum);
    return xxh64((ks_span){terms, sizeof terms});
}

ks_span witness_key(ks_span key, char room[LONGEST_KEY])
{
    size_t prefix = sizeof WITNESS_PREFIX - 1;
    size_t size = key.size < LONGEST_KEY - prefix ? key.size : LONGEST_KEY - prefix;
    memcpy(room, WITNESS_PREFIX, prefix);
    memcpy(room + prefix, key.data, size);
    return (ks_span){room, prefix + size};
}

static bool is_key(ks_span key, const char *text)
{
    return ks_span_compare(key, ks_span_of(text)) == 0;
}

static void add(struct search *search, struct findings *list, ks_span key, struct finding finding)
{
    if (list->count == list->capacity) {
        size_t capacity = list->capacity ? 2 * list->capacity : 64;
        struct finding *items = realloc(list->items, capacity * sizeof *items);
        if (!items) {
            search->pager->is_short_of_memory = true;
            return;
        }
        *list = (struct findings){items, list->count, capacity};
    }
    finding.key.size = key.size;
    finding.key_position = search->survey->keys.size;
    if (ks_buffer_append(&search->survey->keys, key.data, key.size) == KS_OK)
        list->items[list->count++] = finding;
    else
        search->pager->is_short_of_memory = true;
}

static bool is_free(const struct search *search, size_t number)
{
    return search->free.is_sound && (page_set_has(&search->free.pages, number) ||
                                     page_set_has(&search->free.own_pages, number));
}

static void claim_overflow(struct search *search, const struct node *node, struct finding *finding)
{
    for (size_t i = 0; i < overflow_run(search->pager, node->size); i++) {
        size_t number = node->overflow + i;
        bool is_taken = page_set_has(&search->used, number);
        page_set_put(&search->used, number, true);
        if (is_taken)
            page_set_put(&search->shared, node->overflow, true);
        if (is_taken || is_free(search, number) || number > search->head->header.last_page)
            search->has_flaw = true;
        search->has_conflict |= is_free(search, number);
    }
    finding->is_doubtful |= is_free(search, node->overflow);
}

/* False unless the node has a value of exactly this size in its leaf. */
static bool read_value(const struct page *leaf, const struct node *node, void *into, size_t size)
{
    if (node->overflow || node->size != size)
        return false;
    memcpy(into, leaf->bytes + node->position, size);
    return true;
}

static void note_node(struct search *search, const struct page *leaf, const struct node *node,
                      bool is_doubtful)
{
    ks_span key = node->key, prefix = ks_span_of(WITNESS_PREFIX);
    struct witness witness;
    struct total total;
    char format;
    search->node_count++;
    search->has_doubt |= is_doubtful;
    if (is_key(key, FORMAT_KEY)) {
        bool is_ours = read_value(leaf, node, &format, 1) && format == *FORMAT;
        search->has_format |= is_ours;
        search->is_later_format |= !is_ours && leaf->is_well_formed;
    } else if (is_key(key, TOTAL_KEY) && read_value(leaf, node, &total, sizeof total)) {
        /* This commit was ours, but its writer was killed before the receipt. */
        if (!search->has_total && search->head->had_receipts &&
            total.commit == search->head->header.commit) {
            search->has_total = true;
            search->total = total.sum;
        }
    } else if (key_starts_with(key, prefix) && read_value(leaf, node, &witness, sizeof witness)) {
        add(search, &search->witnesses, (ks_span){key.data + prefix.size, key.size - prefix.size},
            (struct finding){.record = {witness.checksum, .overflow = (size_t)witness.overflow}});
    } else {
        struct finding finding = {.is_doubtful = is_doubtful};
        finding.is_stray = !key_starts_with(key, ks_span_of(SAVE_PREFIX)) &&
                           !key_starts_with(key, ks_span_of(HISTORY_PREFIX));
        finding.is_misplaced = !record_locate(search->pager, leaf, node, &finding.record);
        if (node->overflow && !finding.is_misplaced)
            claim_overflow(search, node, &finding);
        search->has_flaw |= finding.is_stray || finding.is_misplaced;
        search->has_doubt |= finding.is_stray;
        add(search, &search->records, key, finding);
    }
}

static bool listed_node(const struct search *search, const struct page *leaf, size_t index,
                        struct node *node)
{
    return index < leaf->count &&
           page_parse_node(search->pager, leaf, true, page_node_position(leaf, index), node);
}

static bool is_in_order(const struct search *search, const struct page *leaf, size_t index,
                        ks_span key)
{
    struct node other;
    if (listed_node(search, leaf, index - 1, &other) && ks_span_compare(other.key, key) >= 0)
        return false;
    return !listed_node(search, leaf, index + 1, &other) || ks_span_compare(key, other.key) < 0;
}

/* An old leaf may hold a record together with its witness, and then it has an old total too. */
static bool is_stale(struct search *search, const struct page *leaf)
{
    for (size_t i = 0; search->head->has_receipt && i < leaf->count; i++) {
        struct node node;
        struct total total;
        if (listed_node(search, leaf, i, &node) && is_key(node.key, TOTAL_KEY) &&
            read_value(leaf, &node, &total, sizeof total))
            return total.commit != search->head->header.commit &&
                   total.sum != search->head->receipt.total;
    }
    return false;
}

/* Nodes are found by their offsets, and then by following one another, as either may be damaged. */
static void note_leaf(struct search *search, const struct page *leaf, struct range range,
                      bool is_doubtful)
{
    bool is_seen[LARGEST_PAGE / 2] = {0};
    struct node node;
    page_set_put(&search->used, leaf->number, true);
    if (is_stale(search, leaf)) {
        search->has_flaw = true;
        return;
    }
    for (size_t i = 0; i < leaf->count; i++) {
        size_t position = page_node_position(leaf, i);
        if (!listed_node(search, leaf, i, &node) || is_seen[position / 2])
            continue;
        is_seen[position / 2] = true;
        bool fits = leaf->is_well_formed ||
                    (position >= leaf->start.gap_end && is_in_order(search, leaf, i, node.key));
        note_node(search, leaf, &node, is_doubtful || !fits || !range_has(range, node.key));
    }
    if (leaf->is_well_formed)
        return;
    search->has_doubt = true;
    for (size_t position = leaf->start.gap_end;
         page_parse_node(search->pager, leaf, true, position, &node) && node.key.size > 0;
         position = node.end)
        if (!is_seen[position / 2])
            note_node(search, leaf, &node, true);
}

/* Whether a page that failed its check is still the leaf that should be here. */
static bool belongs(const struct search *search, const struct branch *at, const struct page *page)
{
    bool has_number = page->start.number == at->number;
    if (page->is_well_formed ? page->start.kind != PAGE_LEAF
                             : !has_number && page->start.kind != PAGE_LEAF)
        return false;
    if (!page->is_well_formed && at->level + 1 != at->tree->depth)
        return false;
    struct node node;
    for (size_t i = 0; i < page->count; i++)
        if (listed_node(search, page, i, &node) && range_has(at->range, node.key))
            return true;
    return !page->is_well_formed && has_number;
}

static void visit(struct walk *walk, const struct branch *at, const struct page *page,
                  bool is_sound)
{
    struct search *search = (struct search *)walk;
    bool is_listed_free = is_free(search, at->number);
    bool is_taken = page_set_has(&search->used, at->number);
    search->has_flaw |=
        !is_sound || is_listed_free || is_taken || at->number > search->head->header.last_page;
    if (!page || is_taken)
        return;
    if (!is_sound && !belongs(search, at, page)) {
        page_set_put(&search->suspect, at->number, !is_listed_free);
        return;
    }
    search->has_conflict |= is_listed_free;
    if (is_sound && page->start.kind == PAGE_BRANCH)
        page_set_put(&search->used, at->number, true);
    else if (!is_listed_free)
        note_leaf(search, page, at->range, false);
}

static bool is_unaccounted(const struct search *search, size_t number)
{
    return !page_set_has(&search->used, number) && !is_free(search, number);
}

static size_t end_of_pages(const struct search *search)
{
    size_t count = pager_page_count(search->pager), last = search->head->header.last_page;
    return last < count ? last + 1 : count;
}

/* With no receipt, a conflict may mean that the free list is wrong, and a leaf is stale. */
static void find_cut_off_leaves(struct search *search)
{
    bool may_be_stale = search->has_conflict && !search->head->has_receipt;
    struct branch at = tree_root(&search->head->header, false);
    for (at.number = HEADER_PAGES; at.number < end_of_pages(search); at.number++) {
        bool is_sound;
        const struct page *page =
            is_unaccounted(search, at.number) ? pager_page(search->pager, &at, &is_sound) : NULL;
        if (page && page->start.number == at.number && page->start.kind == PAGE_LEAF)
            note_leaf(search, page, at.range,
                      may_be_stale || page_set_has(&search->suspect, at.number));
    }
    /* An overflow that nothing claims may be all that is left of a record. */
    for (size_t number = HEADER_PAGES; number < end_of_pages(search); number++) {
        struct page_start start;
        if (is_unaccounted(search, number) &&
            pager_read(search->pager, (uint64_t)number * search->pager->page_size, &start,
                       sizeof start))
            search->has_doubt |= start.number == number && start.kind == PAGE_OVERFLOW;
    }
}

static void search_file(struct search *search)
{
    const struct head *head = search->head;
    struct free_list *free = &search->free;
    free_list_read(search->pager, &head->header, free);
    if (head->has_receipt ? free->checksum != head->receipt.free_list_checksum
                          : free->last_commit != head->header.commit && head->header.commit > 1)
        free->is_sound = false;

    tree_walk(search->pager, tree_root(&head->header, false), &search->walk);
    if (search->has_flaw && free->is_sound)
        find_cut_off_leaves(search);
    for (size_t number = HEADER_PAGES; number < end_of_pages(search); number++)
        search->has_flaw |= !free->is_sound || is_unaccounted(search, number);
}

static int by_key(const void *left, const void *right)
{
    return ks_span_compare(((const struct finding *)left)->key,
                           ((const struct finding *)right)->key);
}

/* Put the findings in order, and return what they add up to. */
static uint64_t settle(const struct search *search, struct findings *list)
{
    uint64_t sum = 0;
    bool is_sorted = true;
    for (size_t i = 0; i < list->count; i++) {
        struct finding *finding = &list->items[i];
        finding->key.data = ks_buffer_span(&search->survey->keys).data + finding->key_position;
        finding->is_doubtful |= page_set_has(&search->shared, finding->record.overflow);
        is_sorted = is_sorted && (i == 0 || by_key(finding - 1, finding) <= 0);
        if (!finding->is_stray)
            sum += total_term(finding->key, finding->record.checksum);
    }
    if (!is_sorted)
        qsort(list->items, list->count, sizeof *list->items, by_key);
    return sum;
}

/* Take the findings with this key from the front of `rest`. */
static struct findings take(struct findings *rest, ks_span key)
{
    struct findings taken = {rest->items};
    for (; rest->count && ks_span_compare(rest->items->key, key) == 0; rest->items++, rest->count--)
        taken.count++;
    return taken;
}

/* The record that a witness vouches for, unless there are two that differ. */
static const struct finding *find_vouched(struct findings records, struct findings witnesses)
{
    const struct finding *found = NULL;
    for (size_t r = 0; r < records.count; r++)
        for (size_t w = 0; w < witnesses.count; w++) {
            const struct finding *record = &records.items[r];
            if (record->record.checksum != witnesses.items[w].record.checksum)
                continue;
            if (found && found->record.checksum != record->record.checksum)
                return NULL;
            if (!found || found->is_doubtful)
                found = record;
        }
    return found;
}

/* A witness also finds a record whose page number or key is damaged. */
static bool follow_witness(struct search *search, struct findings records,
                           const struct record *witness, struct record *found)
{
    if (records.count == 1 && witness->overflow) {
        struct node node = {.size = records.items->record.size + CHECKSUM_SIZE,
                            .overflow = witness->overflow};
        if (record_locate(search->pager, NULL, &node, found) &&
            found->checksum == witness->checksum && record_is_intact(search->pager, found))
            return true;
    }
    /* This is for one flipped bit. It would be slow, and in vain, for every key of a lost page. */
    if (records.count > 0 || search->records.count + 1 < search->witnesses.count)
        return false;
    for (size_t i = 0; i < search->records.count; i++) {
        *found = search->records.items[i].record;
        if (found->checksum == witness->checksum && record_is_intact(search->pager, found))
            return true;
    }
    return false;
}

struct verdict {
    bool records_add_up;
    bool witnesses_add_up;
};

/* Choose among the findings for one key. False if there is no such key after all. */
static bool choose(struct search *search, struct verdict verdict, struct findings records,
                   struct findings witnesses, struct entry *entry)
{
    const struct finding *only = records.count == 1 ? records.items : NULL;
    const struct finding *chosen = verdict.records_add_up ? only : find_vouched(records, witnesses);
    if (records.count ? records.items->is_stray : verdict.records_add_up)
        return false;
    if (!chosen && verdict.witnesses_add_up && witnesses.count == 0)
        return false;
    if (!chosen && verdict.witnesses_add_up &&
        follow_witness(search, records, &witnesses.items->record, &entry->record))
        return true;

    /* A record that fails its own checksum can be shown as damaged, whatever else is wrong. */
    if (!chosen && only)
        if (witnesses.count ? !record_is_intact(search->pager, &only->record) : !only->is_doubtful)
            chosen = only;
    if (chosen)
        entry->record = chosen->record;
    entry->is_lost = !chosen || entry->record.offset + entry->record.size > search->pager->size ||
                     (entry->record.overflow && !entry->record.offset);
    return true;
}

static bool is_witness_of(struct findings witnesses, struct findings records)
{
    return witnesses.count == 1 && records.count == 1 &&
           witnesses.items->record.checksum == records.items->record.checksum;
}

static void weigh(struct search *search)
{
    struct survey *survey = search->survey;
    struct findings records = search->records, witnesses = search->witnesses;
    uint64_t of_records = settle(search, &records), of_witnesses = settle(search, &witnesses);
    struct verdict verdict = {search->has_total && of_records == search->total,
                              search->has_total && of_witnesses == search->total};
    bool has_loss = false;
    if (!search->has_total)
        witnesses.count = 0;

    survey->is_witnessed = search->has_total;
    while (records.count || witnesses.count) {
        bool is_record =
            records.count && (!witnesses.count || by_key(records.items, witnesses.items) <= 0);
        struct entry entry = {(is_record ? records : witnesses).items->key};
        struct findings its_records = take(&records, entry.key);
        struct findings its_witnesses = take(&witnesses, entry.key);
        survey->is_witnessed &= is_witness_of(its_witnesses, its_records);
        if (!choose(search, verdict, its_records, its_witnesses, &entry))
            continue;
        survey->entries[survey->count++] = entry;
        survey->sum += total_term(entry.key, entry.record.checksum);
        has_loss |= entry.is_lost;
    }

    if (search->has_total)
        survey->knows_every_key = verdict.records_add_up || verdict.witnesses_add_up ||
                                  (survey->is_witnessed && !search->has_flaw && !search->has_doubt);
    else
        survey->knows_every_key =
            !search->has_doubt &&
            (!search->has_flaw || search->node_count == search->head->header.main.entries);
    survey->is_complete = survey->knows_every_key && !has_loss;
    survey->is_sound = search->head->is_sound && !search->has_flaw && search->has_format &&
                       (!search->has_total || verdict.records_add_up);
}

/* A receipt shows that the file is ours, even if the key that says so is damaged. */
static const char *refusal_of(const struct search *search)
{
    if (search->head->has_receipt || search->has_format)
        return NULL;
    if (search->is_later_format)
        return "a later version of Keepsake made it, or it is damaged";
    for (size_t i = 0; i < search->records.count; i++)
        if (!search->records.items[i].is_stray && (search->has_flaw || search->has_doubt))
            return NULL;
    if (search->head->header.last_page >= pager_page_count(search->pager))
        return "it was cut short";
    return "it is another program's database, or it is damaged";
}

ks_status survey_make(struct pager *pager, const struct head *head, struct survey *survey,
                      const char **refusal)
{
    struct search search = {{NULL, visit}, pager, head, survey};
    search.has_total = head->has_receipt;
    search.total = head->receipt.total;
    *survey = (struct survey){0};
    pager_forget(pager);
    if (page_set_make(&search.used, pager) && page_set_make(&search.shared, pager) &&
        page_set_make(&search.suspect, pager))
        search_file(&search);

    survey->entries =
        malloc((search.records.count + search.witnesses.count + 1) * sizeof *survey->entries);
    pager->is_short_of_memory |= !survey->entries;
    if (!pager->is_short_of_memory)
        weigh(&search);
    *refusal = refusal_of(&search);
    survey->read_failure = pager->read_failure;

    free_list_free(&search.free);
    page_set_free(&search.used);
    page_set_free(&search.shared);
    page_set_free(&search.suspect);
    free(search.records.items);
    free(search.witnesses.items);
    if (!pager->is_short_of_memory && !*refusal)
        return KS_OK;
    survey_free(survey);
    return pager->is_short_of_memory ? KS_NO_MEMORY : KS_UNAVAILABLE;
}

size_t survey_seek(const struct survey *survey, ks_span key)
{
    size_t low = 0, high = survey->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (ks_span_compare(survey->entries[middle].key, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct entry *survey_find(const struct survey *survey, ks_span key)
{
    size_t index = survey_seek(survey, key);
    bool is_found = index < survey->count && ks_span_compare(survey->entries[index].key, key) == 0;
    return is_found ? &survey->entries[index] : NULL;
}

void survey_free(struct survey *survey)
{
    free(survey->entries);
    ks_buffer_free(&survey->keys);
    *survey = (struct survey){0};
}
