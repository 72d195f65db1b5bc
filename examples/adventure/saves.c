#include "saves.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

enum { MANUAL_SLOTS = 3, UPDATE_WAIT_MS = 10000 };

/* A save from elsewhere can hold control characters, which a terminal would obey. */
static void show(const char *label, const char *text)
{
    printf("%s: ", label);
    for (; *text; text++)
        putchar((unsigned char)*text < ' ' ? '?' : *text);
    putchar('\n');
}

static bool succeeded(struct saves *saves, ks_status status, const char *what)
{
    if (status != KS_OK) {
        printf("%s ", what);
        show("failed", ks_error_message(saves->err));
    }
    return status == KS_OK;
}

static void show_warnings(const ks_value *warnings)
{
    for (size_t i = 0; i < ks_value_count(warnings); i++)
        show("Note", ks_value_span(ks_value_at(warnings, i)).data);
}

static void show_warnings_of(ks_slot *slot)
{
    ks_value *warnings = ks_slot_take_warnings(slot);
    show_warnings(warnings);
    ks_value_release(warnings);
}

static ks_slot *open_slot(struct saves *saves, const char *name)
{
    ks_slot *slot = NULL;
    succeeded(saves, ks_slot_open(saves->context, name, NULL, &slot, &saves->err), "Opening");
    return slot;
}

static ks_slot *open_manual(struct saves *saves, const char *number)
{
    char name[32];
    for (int i = 1; i <= MANUAL_SLOTS; i++) {
        snprintf(name, sizeof name, "slot-%d", i);
        if (strcmp(name + strlen("slot-"), number) == 0)
            return open_slot(saves, name);
    }
    printf("The slots are numbered 1 to %d.\n", MANUAL_SLOTS);
    return NULL;
}

/* The envelope has no room for the autosave's revision, so that has a slot beside it. */
static void note_revision(struct saves *saves)
{
    ks_slot *slot = open_slot(saves, "save-revision");
    if (slot && saves->revision)
        succeeded(saves, ks_slot_commit(slot, saves->revision, &saves->err), "Save");
    else if (slot && ks_slot_state(slot) != KS_STATE_MISSING)
        succeeded(saves, ks_slot_remove(slot, &saves->err), "Save");
    ks_slot_close(slot, NULL);
}

static bool accept_revision(struct saves *saves, const ks_value *stored)
{
    const ks_value *fingerprint = ks_value_get(stored, "/fingerprint");
    const ks_value *ours = ks_value_get(saves->revision, "/fingerprint");
    if (!fingerprint || !ours || ks_value_equal(fingerprint, ours, KS_EQUAL_DEFAULT))
        return true;

    int64_t rev = ks_value_get_i64(stored, "/rev", 0);
    if (rev != ks_value_get_i64(saves->revision, "/rev", 0))
        printf("You could also open revision %lld, which made this save.\n", (long long)rev);
    return saves->confirm("The game has changed since this save. Resume here?");
}

static void play(struct saves *saves, const ks_value *state)
{
    ks_value_release(saves->state);
    saves->state = ks_value_retain(state);
    show("You are in", ks_value_get_text(saves->state, "/room", ""));
    saves_autosave(saves);
    if (succeeded(saves, ks_slot_flush(saves->autosave, KS_WAIT_FOREVER, &saves->err), "Save"))
        note_revision(saves);
}

static bool is_playable(ks_slot *slot)
{
    show_warnings_of(slot);
    if (ks_slot_state(slot) == KS_STATE_MISSING)
        puts("There is no save.");
    else if (ks_slot_state(slot) == KS_STATE_REFUSED)
        show("That save does not load", ks_error_message(ks_slot_problem(slot)));
    else
        return true;
    return false;
}

bool saves_open(struct saves *saves, const char *manifest)
{
    if (succeeded(saves, ks_context_open(manifest, NULL, &saves->context, &saves->err), "Starting"))
        saves->autosave = open_slot(saves, "autosave");
    return saves->autosave != NULL;
}

bool saves_close(struct saves *saves)
{
    bool saved = succeeded(saves, ks_context_close(saves->context, &saves->err), "Save");
    ks_value_release(saves->state);
    ks_value_release(saves->revision);
    ks_error_free(saves->err);
    return saved;
}

void saves_autosave(struct saves *saves)
{
    succeeded(saves, ks_slot_poll(saves->autosave, &saves->err), "Save");
    succeeded(saves, ks_slot_commit_async(saves->autosave, saves->state, NULL, NULL, &saves->err),
              "Save");
}

void saves_new_game(struct saves *saves)
{
    /* If the old game cannot be cleared it stays on offer, and nothing new begins. */
    ks_status status = ks_slot_remove(saves->autosave, &saves->err);
    if (status != KS_MISSING && !succeeded(saves, status, "Clearing"))
        return;

    ks_value *state = ks_value_retain(ks_slot_value(saves->autosave));
    status = ks_value_set_i64(&state, "/started", (int64_t)time(NULL) * 1000, &saves->err);
    if (succeeded(saves, status, "Starting"))
        play(saves, state);
    ks_value_release(state);
}

/* A game with shuffled worlds would rebuild its content from the world's `assignments` here. */
static void offer_saved_world(struct saves *saves)
{
    const ks_value *world = ks_error_detail(ks_slot_problem(saves->autosave));
    if (!world || !saves->confirm("That game was played in another world. Switch to it?"))
        return;
    ks_status status = ks_context_provide(saves->context, "adventure_world", world, &saves->err);
    if (succeeded(saves, status, "Switching"))
        ks_slot_reload(saves->autosave, NULL);
}

void saves_continue(struct saves *saves)
{
    succeeded(saves, ks_slot_flush(saves->autosave, KS_WAIT_FOREVER, &saves->err), "Save");
    offer_saved_world(saves);
    if (!is_playable(saves->autosave))
        return;
    ks_slot *revision = open_slot(saves, "save-revision");
    bool accepted = revision && accept_revision(saves, ks_slot_value(revision));
    ks_slot_close(revision, NULL);
    if (accepted)
        play(saves, ks_slot_value(saves->autosave));
}

void saves_list(struct saves *saves)
{
    ks_value *slots = NULL;
    succeeded(saves, ks_context_list(saves->context, "slot-*", 0, &slots, &saves->err), "Listing");
    for (size_t i = 0; i < ks_value_count(slots); i++) {
        const ks_value *slot = ks_value_at(slots, i);
        const char *room = ks_value_get_text(slot, "/meta/summary/roomName", "");
        show(ks_value_get_text(slot, "/slot", ""),
             ks_value_get_text(slot, "/problem/message", room));
    }
    ks_value_release(slots);
}

static ks_status write_manual(struct saves *saves, ks_slot *slot)
{
    ks_status status = KS_OK;
    if (saves->revision)
        status = ks_slot_set_meta(slot, "/adventure/revision", ks_value_retain(saves->revision),
                                  &saves->err);
    if (status != KS_OK)
        return status;
    /* Only a reset replaces a save that does not load, and it keeps that save in history. */
    if (ks_slot_state(slot) == KS_STATE_REFUSED)
        return ks_slot_reset(slot, saves->state, &saves->err);
    return ks_slot_commit(slot, saves->state, &saves->err);
}

void saves_save(struct saves *saves, const char *number)
{
    ks_slot *slot = open_manual(saves, number);
    if (slot && (ks_slot_state(slot) == KS_STATE_MISSING || saves->confirm("Replace that save?")) &&
        succeeded(saves, write_manual(saves, slot), "Save"))
        puts("Saved.");
    ks_slot_close(slot, NULL);
}

void saves_load(struct saves *saves, const char *number)
{
    ks_slot *slot = open_manual(saves, number);
    if (slot && is_playable(slot) &&
        accept_revision(saves, ks_value_get(ks_slot_meta(slot), "/summary/revision")))
        play(saves, ks_slot_value(slot));
    ks_slot_close(slot, NULL);
}

void saves_delete(struct saves *saves, const char *number)
{
    ks_slot *slot = open_manual(saves, number);
    if (!slot)
        return;
    ks_status status = ks_slot_remove(slot, &saves->err);
    if (status == KS_MISSING)
        puts("There is no save.");
    else if (succeeded(saves, status, "Deleting"))
        puts("Deleted.");
    ks_slot_close(slot, NULL);
}

bool saves_export(struct saves *saves, ks_buffer *file)
{
    ks_status status = ks_slot_encode(saves->autosave, saves->state, NULL, 0, file, &saves->err);
    return succeeded(saves, status, "Export");
}

/* Having no free slot is no failure, but a full disk is. */
static bool keep_copy(struct saves *saves, ks_span file)
{
    ks_slot *slot = NULL;
    ks_status status =
        ks_family_import(saves->context, "slot-*", MANUAL_SLOTS, file, &slot, &saves->err);
    const char *reason = status == KS_FULL ? ks_error_reason(saves->err) : NULL;
    if (reason && strcmp(reason, "no_free_slot") == 0) {
        puts("No slot is free, so the file is loaded with no copy.");
        return true;
    }
    if (succeeded(saves, status, "Import"))
        printf("Imported into %s.\n", ks_value_get_text(ks_slot_info(slot), "/slot", ""));
    ks_slot_close(slot, NULL);
    return status == KS_OK;
}

void saves_import(struct saves *saves, ks_span file)
{
    ks_value *document = NULL;
    ks_status status = ks_slot_decode(saves->autosave, file, 0, &document, &saves->err);
    if (succeeded(saves, status, "Import") && keep_copy(saves, file)) {
        show_warnings(ks_object_get(document, "warnings"));
        play(saves, ks_object_get(document, "value"));
    }
    ks_value_release(document);
}

void saves_prefer(struct saves *saves, const char *name, const char *pointer, ks_value *value)
{
    ks_slot *slot = open_slot(saves, name);
    if (slot)
        succeeded(saves, ks_slot_set(slot, pointer, ks_value_retain(value), &saves->err), "Save");
    ks_slot_close(slot, NULL);
    ks_value_release(value);
}

bool saves_ready_to_update(struct saves *saves)
{
    if (saves->state)
        saves_autosave(saves);
    return succeeded(saves, ks_context_flush(saves->context, UPDATE_WAIT_MS, &saves->err), "Save");
}
