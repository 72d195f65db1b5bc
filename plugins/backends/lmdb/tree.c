/*
 * LMDB's pages. Nothing here believes a number that it has not checked, so no bytes whatever can
 * make it leave a page or go round in a circle.
 */
#include "internal.h"

#include "portable/endian.h"
#include "portable/xxh64.h"

#include <stdlib.h>
#include <string.h>

enum { NODE_OVERFLOWS = 1, WORD = sizeof(size_t) };

struct node_start {
    uint32_t size;  /* In a branch, the low half of the child's number, */
    uint16_t flags; /* and with 64-bit words the next 16 bits. */
    uint16_t key_size;
};

bool page_set_make(struct page_set *set, struct pager *pager)
{
    size_t count = pager_page_count(pager);
    set->bits = calloc(count / 8 + 1, 1);
    set->count = set->bits ? count : 0;
    pager->is_short_of_memory |= !set->bits;
    return set->bits;
}

bool page_set_has(const struct page_set *set, size_t number)
{
    return number < set->count && set->bits[number / 8] >> number % 8 & 1;
}

void page_set_put(struct page_set *set, size_t number, bool is_in)
{
    if (number < set->count && page_set_has(set, number) != is_in)
        set->bits[number / 8] ^= (uint8_t)(1 << number % 8);
}

void page_set_free(struct page_set *set)
{
    free(set->bits);
    *set = (struct page_set){0};
}

bool pager_read(struct pager *pager, uint64_t offset, void *into, size_t size)
{
    for (size_t done = 0, moved = 0; done < size; done += moved) {
        files_code code =
            system_read_at(pager->file, offset + done, (char *)into + done, size - done, &moved);
        if (code)
            pager->read_failure = code;
        if (!moved)
            return false;
    }
    return true;
}

size_t pager_page_count(const struct pager *pager)
{
    return pager->page_size ? (size_t)(pager->size / pager->page_size) : 0;
}

void pager_set_page_size(struct pager *pager, size_t page_size)
{
    /* A level is never reached without the one above it, so the first empty one is the end. */
    for (size_t level = 0, held = 1; level < DEEPEST_TREE && held; level++) {
        held = 0;
        for (size_t way = 0; way < CACHE_WAYS; way++) {
            held += pager->cache[level][way] != NULL;
            free(pager->cache[level][way]);
            pager->cache[level][way] = NULL;
        }
    }
    pager->page_size = page_size;
}

void pager_forget(struct pager *pager)
{
    pager->epoch++;
}

static size_t word_at(const char *bytes)
{
    size_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static int compare_keys(bool are_numbers, ks_span left, ks_span right)
{
    if (!are_numbers)
        return ks_span_compare(left, right);
    return (word_at(left.data) > word_at(right.data)) - (word_at(left.data) < word_at(right.data));
}

static bool is_within(bool are_numbers, struct range range, ks_span first, ks_span last)
{
    return (!range.low.data || compare_keys(are_numbers, range.low, first) <= 0) &&
           (!range.high.data || compare_keys(are_numbers, last, range.high) < 0);
}

bool range_has(struct range range, ks_span key)
{
    return is_within(false, range, key, key);
}

bool key_starts_with(ks_span key, ks_span prefix)
{
    return key.size >= prefix.size && memcmp(key.data, prefix.data, prefix.size) == 0;
}

size_t page_node_position(const struct page *page, size_t index)
{
    uint16_t position;
    memcpy(&position, page->bytes + sizeof page->start + index * sizeof position, sizeof position);
    return position;
}

bool page_parse_node(const struct pager *pager, const struct page *page, bool is_leaf,
                     size_t position, struct node *node)
{
    struct node_start start;
    *node = (struct node){.key = {page->bytes, 0}};
    if (position % 2 || position < sizeof page->start || position + sizeof start > pager->page_size)
        return false;
    memcpy(&start, page->bytes + position, sizeof start);

    bool overflows = is_leaf && start.flags & NODE_OVERFLOWS;
    size_t value = position + sizeof start + start.key_size;
    uint64_t end = (uint64_t)value + (!is_leaf ? 0 : overflows ? WORD : start.size);
    if (start.key_size > LONGEST_KEY || end > pager->page_size)
        return false;
    *node = (struct node){
        .key = {page->bytes + position + sizeof start, start.key_size},
        .child = (size_t)((uint64_t)start.flags << 32 | start.size),
        .size = start.size,
        .overflow = overflows ? word_at(page->bytes + value) : 0,
        .position = value,
        .end = (size_t)(end + end % 2),
    };
    return !is_leaf || start.flags == (node->overflow ? NODE_OVERFLOWS : 0);
}

struct node page_node(const struct pager *pager, const struct page *page, size_t index)
{
    struct node node;
    page_parse_node(pager, page, page->start.kind == PAGE_LEAF, page_node_position(page, index),
                    &node);
    return node;
}

/* A branch's first key is never looked at. */
static size_t first_key(const struct page *page)
{
    return page->start.kind == PAGE_BRANCH;
}

/* The nodes are in order, and fill the end of the page exactly: each ends where another starts. */
static bool has_sound_nodes(const struct pager *pager, const struct page *page)
{
    uint8_t edges[LARGEST_PAGE / 16 + 1] = {0};
    size_t filled = 0;
    ks_span previous = {0};
    for (size_t i = 0; i < page->count; i++) {
        struct node node;
        size_t position = page_node_position(page, i);
        if (position < page->start.gap_end ||
            !page_parse_node(pager, page, page->start.kind == PAGE_LEAF, position, &node))
            return false;
        filled += node.end - position;
        edges[position / 16] ^= (uint8_t)(1 << position / 2 % 8);
        edges[node.end / 16] ^= (uint8_t)(1 << node.end / 2 % 8);
        if (i < first_key(page))
            continue;
        if (page->lists_free_pages ? node.key.size != WORD : node.key.size == 0)
            return false;
        if (previous.data && compare_keys(page->lists_free_pages, previous, node.key) >= 0)
            return false;
        previous = node.key;
    }
    if (filled != pager->page_size - page->start.gap_end)
        return false;
    /* Every edge has now been met twice, except the two outermost. */
    edges[page->start.gap_end / 16] ^= (uint8_t)(1 << page->start.gap_end / 2 % 8);
    edges[pager->page_size / 16] ^= 1;
    return edges[0] == 0 && memcmp(edges, edges + 1, pager->page_size / 16) == 0;
}

static bool is_well_formed(const struct pager *pager, const struct page *page)
{
    const struct page_start *start = &page->start;
    size_t fewest = start->kind == PAGE_BRANCH && !page->lists_free_pages ? 2 : 1;
    return start->number == page->number &&
           (start->kind == PAGE_BRANCH || start->kind == PAGE_LEAF) && page->count >= fewest &&
           start->gap_start == sizeof *start + 2 * page->count &&
           start->gap_start <= start->gap_end && start->gap_end < pager->page_size &&
           has_sound_nodes(pager, page);
}

static const struct page *load(struct pager *pager, const struct branch *at)
{
    if (at->level >= DEEPEST_TREE || at->number < HEADER_PAGES ||
        at->number >= pager_page_count(pager))
        return NULL;
    struct page **place = &pager->cache[at->level][at->number % CACHE_WAYS], *page = *place;
    if (page && page->number == at->number && page->epoch == pager->epoch &&
        page->lists_free_pages == at->lists_free_pages)
        return page;
    if (!page && !(page = *place = malloc(sizeof *page + pager->page_size))) {
        pager->is_short_of_memory = true;
        return NULL;
    }

    *page = (struct page){NO_PAGE, pager->epoch, at->lists_free_pages};
    if (!pager_read(pager, (uint64_t)at->number * pager->page_size, page->bytes, pager->page_size))
        return NULL;
    page->number = at->number;
    memcpy(&page->start, page->bytes, sizeof page->start);
    if (page->start.gap_start > sizeof page->start && page->start.gap_start <= pager->page_size)
        page->count = (page->start.gap_start - sizeof page->start) / 2;
    page->is_well_formed = is_well_formed(pager, page);
    return page;
}

const struct page *pager_page(struct pager *pager, const struct branch *at, bool *is_sound)
{
    const struct page *page = load(pager, at);
    *is_sound = page && page->is_well_formed &&
                page->start.kind == (at->level + 1 == at->tree->depth ? PAGE_LEAF : PAGE_BRANCH);
    if (*is_sound && first_key(page) < page->count)
        *is_sound =
            is_within(at->lists_free_pages, at->range, page_node(pager, page, first_key(page)).key,
                      page_node(pager, page, page->count - 1).key);
    return page;
}

struct branch page_child(const struct pager *pager, const struct page *page,
                         const struct branch *at, size_t index)
{
    struct node node = page_node(pager, page, index);
    struct branch child = *at;
    child.number = node.child;
    child.level++;
    if (index > 0)
        child.range.low = node.key;
    if (index + 1 < page->count)
        child.range.high = page_node(pager, page, index + 1).key;
    return child;
}

size_t overflow_run(const struct pager *pager, size_t size)
{
    return (size_t)(((uint64_t)size + sizeof(struct page_start) - 1) / pager->page_size + 1);
}

static bool starts_overflow(const struct pager *pager, const struct page_start *start,
                            size_t number)
{
    return start->number == number && start->kind == PAGE_OVERFLOW && number >= HEADER_PAGES &&
           start->run <= pager_page_count(pager) - number;
}

bool record_locate(struct pager *pager, const struct page *leaf, const struct node *node,
                   struct record *record)
{
    *record = (struct record){.overflow = node->overflow};
    if (node->size < CHECKSUM_SIZE)
        return !node->overflow;
    record->size = node->size - CHECKSUM_SIZE;
    if (!node->overflow) {
        record->checksum = load_le(leaf->bytes + node->position, CHECKSUM_SIZE);
        record->offset = (uint64_t)leaf->number * pager->page_size + node->position + CHECKSUM_SIZE;
        return true;
    }

    struct page_start start;
    char bytes[sizeof start + CHECKSUM_SIZE];
    uint64_t offset = (uint64_t)node->overflow * pager->page_size;
    if (node->overflow >= pager_page_count(pager) ||
        !pager_read(pager, offset, bytes, sizeof bytes))
        return false;
    memcpy(&start, bytes, sizeof start);
    record->checksum = load_le(bytes + sizeof start, CHECKSUM_SIZE);
    record->offset = offset + sizeof bytes;
    return starts_overflow(pager, &start, node->overflow) &&
           start.run == overflow_run(pager, node->size);
}

bool record_is_intact(struct pager *pager, const struct record *record)
{
    if (!record->offset || record->offset + record->size > pager->size)
        return false;
    char *bytes = malloc(record->size + 1);
    pager->is_short_of_memory |= !bytes;
    bool is_intact = bytes && pager_read(pager, record->offset, bytes, record->size) &&
                     xxh64((ks_span){bytes, record->size}) == record->checksum;
    free(bytes);
    return is_intact;
}

struct branch tree_root(const struct header *header, bool of_free_pages)
{
    const struct tree *tree = of_free_pages ? &header->free : &header->main;
    return (struct branch){tree, of_free_pages, tree->root};
}

void tree_walk(struct pager *pager, struct branch at, struct walk *walk)
{
    if (at.number == NO_PAGE && at.tree->depth == 0)
        return;
    if (walk->wants && !walk->wants(walk, &at))
        return;
    bool is_sound;
    const struct page *page = pager_page(pager, &at, &is_sound);
    walk->visit(walk, &at, page, is_sound);
    for (size_t i = 0; is_sound && page->start.kind == PAGE_BRANCH && i < page->count; i++)
        tree_walk(pager, page_child(pager, page, &at, i), walk);
}

size_t page_search(const struct pager *pager, const struct page *page, ks_span key)
{
    size_t low = 0, high = page->count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (ks_span_compare(page_node(pager, page, middle).key, key) <= 0)
            low = middle;
        else
            high = middle;
    }
    return low;
}

ks_status tree_find(struct pager *pager, const struct header *header, ks_span key,
                    const struct page **leaf, struct node *node)
{
    for (struct branch at = tree_root(header, false);;) {
        bool is_sound;
        const struct page *page = pager_page(pager, &at, &is_sound);
        if (!is_sound)
            return KS_DAMAGED;
        size_t index = page_search(pager, page, key);
        if (page->start.kind == PAGE_LEAF) {
            *leaf = page;
            *node = page_node(pager, page, index);
            return ks_span_compare(node->key, key) == 0 ? KS_OK : KS_MISSING;
        }
        at = page_child(pager, page, &at, index);
    }
}

struct free_walk {
    struct walk walk;
    struct pager *pager;
    const struct header *header;
    struct free_list *list;
};

static void take_page(struct free_walk *self, struct page_set *set, size_t number)
{
    struct free_list *list = self->list;
    if (number < HEADER_PAGES || number > self->header->last_page ||
        page_set_has(&list->pages, number) || page_set_has(&list->own_pages, number))
        list->is_sound = false;
    page_set_put(set, number, true);
    char terms[2 * sizeof(uint64_t)];
    memcpy(terms, (uint64_t[]){list->checksum, number}, sizeof terms);
    list->checksum = xxh64((ks_span){terms, sizeof terms});
}

/* A value is a count, that many page numbers from the highest down, and perhaps spare room. */
static void take_numbers(struct free_walk *self, const char *value, size_t size)
{
    size_t count = size < WORD ? SIZE_MAX : word_at(value);
    if (count >= size / WORD)
        self->list->is_sound = false;
    for (size_t i = 1; self->list->is_sound && i <= count; i++) {
        take_page(self, &self->list->pages, word_at(value + i * WORD));
        if (i > 1 && word_at(value + i * WORD) > word_at(value + (i - 1) * WORD))
            self->list->is_sound = false;
    }
}

/* LMDB may shorten such a value and keep its pages, so the run can be longer than it needs. */
static void take_overflow(struct free_walk *self, const struct node *node)
{
    struct pager *pager = self->pager;
    struct page_start start;
    uint64_t offset = (uint64_t)node->overflow * pager->page_size;
    if (node->overflow >= pager_page_count(pager) ||
        !pager_read(pager, offset, &start, sizeof start) ||
        !starts_overflow(pager, &start, node->overflow) ||
        start.run < overflow_run(pager, node->size)) {
        self->list->is_sound = false;
        return;
    }
    for (size_t i = 0; i < start.run; i++)
        take_page(self, &self->list->own_pages, node->overflow + i);

    char *value = malloc(node->size + 1);
    pager->is_short_of_memory |= !value;
    if (value && pager_read(pager, offset + sizeof start, value, node->size))
        take_numbers(self, value, node->size);
    else
        self->list->is_sound = false;
    free(value);
}

static bool is_still_sound(struct walk *walk, const struct branch *at)
{
    return ((struct free_walk *)walk)->list->is_sound;
}

static void visit_free(struct walk *walk, const struct branch *at, const struct page *page,
                       bool is_sound)
{
    struct free_walk *self = (struct free_walk *)walk;
    struct free_list *list = self->list;
    if (!is_sound) {
        list->is_sound = false;
        return;
    }
    take_page(self, &list->own_pages, at->number);
    for (size_t i = 0; page->start.kind == PAGE_LEAF && i < page->count && list->is_sound; i++) {
        struct node node = page_node(self->pager, page, i);
        list->last_commit = word_at(node.key.data);
        list->checksum += list->last_commit + ((uint64_t)node.size << 32);
        if (list->last_commit == 0)
            list->is_sound = false;
        else if (node.overflow)
            take_overflow(self, &node);
        else
            take_numbers(self, page->bytes + node.position, node.size);
    }
}

void free_list_read(struct pager *pager, const struct header *header, struct free_list *list)
{
    *list = (struct free_list){0};
    list->is_sound = page_set_make(&list->pages, pager) && page_set_make(&list->own_pages, pager);
    struct free_walk self = {{is_still_sound, visit_free}, pager, header, list};
    tree_walk(pager, tree_root(header, true), &self.walk);
}

void free_list_free(struct free_list *list)
{
    page_set_free(&list->pages);
    page_set_free(&list->own_pages);
}
