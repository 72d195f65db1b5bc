/* Everything a point-and-click game does with its saves. Each flow tells the player how it went. */
#ifndef SAVES_H
#define SAVES_H

#include <keepsake/keepsake.h>

struct saves {
    ks_context *context;
    ks_slot *autosave;
    ks_value *state;    /* The game in progress; NULL on the title screen. */
    ks_value *revision; /* This build's {"rev", "fingerprint"}; NULL unless it is a preview. */
    bool (*confirm)(const char *question);
    ks_error *err;
};

bool saves_open(struct saves *saves, const char *manifest);
bool saves_close(struct saves *saves);

void saves_new_game(struct saves *saves);
void saves_continue(struct saves *saves);
void saves_autosave(struct saves *saves);

void saves_list(struct saves *saves);
void saves_save(struct saves *saves, const char *number);
void saves_load(struct saves *saves, const char *number);
void saves_delete(struct saves *saves, const char *number);

bool saves_export(struct saves *saves, ks_buffer *file);
void saves_import(struct saves *saves, ks_span file);

/* Set one place in the slot "settings" or "lang", which no other flow touches. Consumes `value`. */
void saves_prefer(struct saves *saves, const char *name, const char *pointer, ks_value *value);

/* True once everything is stored, so that the game may be replaced by its next version. */
bool saves_ready_to_update(struct saves *saves);

#endif
