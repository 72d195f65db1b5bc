/* How the game's structs look to Keepsake. */
#ifndef LAYOUTS_H
#define LAYOUTS_H

#include <keepsake/keepsake.h>

extern const ks_layout world_layout;   /* A struct world. */
extern const ks_layout summary_layout; /* A struct summary. */
extern const ks_layout row_layout;     /* A struct row, from a profile, a save or a conflict. */
extern const ks_layout backup_layout;  /* A struct row, from a history entry. */

#endif
