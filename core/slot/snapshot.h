/*
 * What a slot knew of its save at one moment. Every member is shared by reference, so a copy costs
 * nothing and cannot fail, and passes safely between the writer's thread and the game's.
 */
#ifndef CORE_SLOT_SNAPSHOT_H
#define CORE_SLOT_SNAPSHOT_H

#include <keepsake/slot.h>

/* Bytes that no longer change. */
struct blob;

/* Takes over the buffer, and frees it on failure. NULL if memory is short. */
struct blob *blob_take(ks_buffer *buffer);
ks_span blob_span(const struct blob *blob);

/* What storage holds under a name. */
struct content {
    bool exists;
    struct blob *bytes; /* NULL if they cannot be read: too many, or failing a checksum. */
};

void content_assign(struct content *content, struct content from);
bool content_equal(struct content a, struct content b);

struct snapshot {
    ks_state state;
    ks_error *problem;
    ks_value *value;
    ks_value *meta;
    ks_value *changes;
    ks_value *provided; /* What the game had registered when the bytes were judged. */

    struct content content;
    const struct route *place; /* Where the content lies. */
    const char *pin;           /* The cause, if replacing it must pin it. */
    struct content rescue;     /* The history entry that a recovered value came from. */

    /* After KS_UNSYNCED or KS_UNCERTAIN, storage may rightly hold this instead. */
    bool in_doubt;
    struct content alternative;

    /*
     * A handle's own commits keep the epoch, and anything else that it sees starts a new one. So a
     * commit may build on the newest snapshot of the epoch in which the game asked for it.
     */
    uint64_t epoch;
};

void snapshot_assign(struct snapshot *snapshot, const struct snapshot *from);
void snapshot_clear(struct snapshot *snapshot);

/* Whether a commit based on `snapshot` may replace `content`. */
bool snapshot_accepts(const struct snapshot *snapshot, struct content content);

/* Whether its bytes are a save that loaded just as it is, with nothing lost or changed. */
bool snapshot_is_pristine(const struct snapshot *snapshot);

#endif
