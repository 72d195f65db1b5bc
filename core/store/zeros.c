/*
 * A failing disk or an interrupted download leaves zeros in a file of the right length, and a
 * format with no checksum may read them as data. The second copy shows what was there.
 */
#include "store.h"

/* The least that a disk loses at once. */
enum { SECTOR = 512 };

static bool is_zero_sector(ks_span bytes, size_t start)
{
    size_t at = start;
    while (at < bytes.size && at < start + SECTOR && bytes.data[at] == 0)
        at++;
    return at == start + SECTOR;
}

bool may_be_zeroed(ks_span save)
{
    for (size_t start = 0; start < save.size; start += SECTOR)
        if (is_zero_sector(save, start))
            return true;
    return save.size > 0 && save.data[save.size - 1] == 0;
}

size_t count_zeroed(ks_span save, ks_span written)
{
    if (save.size != written.size)
        return 0;
    size_t tail = save.size, count = 0;
    while (tail > 0 && save.data[tail - 1] == 0)
        tail--;
    for (size_t start = 0; start < save.size; start += SECTOR) {
        bool is_blank = is_zero_sector(save, start);
        for (size_t at = start; at < save.size && at < start + SECTOR; at++) {
            if (save.data[at] != written.data[at] && !is_blank && at < tail)
                return 0;
            count += save.data[at] != written.data[at];
        }
    }
    return count;
}

ks_status history_find_unzeroed(const struct history *history, struct txn *txn, ks_span save,
                                struct content *written, ks_error **err)
{
    const struct entry *last = history_last_write(history);
    if (!last || last->size != save.size)
        return KS_OK;
    TRY(txn_read(txn, last->location, last->name.text, save.size, NULL, written, err));
    bool is_zeroed =
        count_zeroed(save, blob_span(written->bytes)) > 0 && history_notes_save(history, *written);

    /* An earlier save that has been put back is a rollback, and no damage. */
    for (size_t i = 0; is_zeroed && i < history->count; i++) {
        const struct entry *entry = &history->entries[i];
        bool is_earlier = false;
        if (entry->cause == CAUSE_SAVE && entry->size == save.size)
            TRY(txn_holds(txn, entry->location, entry->name.text, save, &is_earlier, err));
        is_zeroed = !is_earlier;
    }
    /* A reader takes no lock, so the last write may have been made since it read the save. */
    if (is_zeroed)
        TRY(txn_holds(txn, last->location, NULL, save, &is_zeroed, err));
    if (!is_zeroed)
        content_assign(written, (struct content){0});
    return KS_OK;
}
