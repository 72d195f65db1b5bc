/*
 * A model of what a disk is sure to hold: a file's bytes, and a folder's names, as they were when
 * it was last synced. Names are relative to the scratch folder.
 */
#ifndef FAULTS_PLATTER_H
#define FAULTS_PLATTER_H

#include <stdbool.h>

/* Start a model of the tree `name`, in which all that is there now counts as synced. */
void platter_begin(const char *name);
void platter_end(void);

/* The file or folder at this full path has been synced. */
void platter_sync(const char *path);

/*
 * Build at `name` one tree that a power cut now could leave. No unsynced bytes survive. The names
 * of any folder may have reached the disk early, and each bit of `choice` says so for one that
 * changed. Returns how many choices there are.
 */
unsigned platter_cut(const char *name, unsigned choice);

#endif
