/* One write that is to be interrupted, and how to tell what became of it. */
#ifndef FAULTS_STORY_H
#define FAULTS_STORY_H

#include "support/fixture.h"

enum deed { COMMIT, RESET, REMOVE, BATCH };

enum { DEFAULT_HISTORY = -1 };

struct story {
    const char *store; /* As in a manifest, with its files under ${tree}. */
    int history;       /* Or DEFAULT_HISTORY, which leaves the key out. */
    int earlier_saves;
    enum deed deed;
    bool was_killed; /* An earlier attempt may have left its second copy, as one more backup. */
};

enum ending {
    ENDING_OLD = 1,
    ENDING_NEW = 2,
    ENDING_NEW_ALONE = 4, /* With no second copy, as when backups would not fit. */
    ENDING_LOST = 8,      /* None of those, or a history that is not as it should be. */
};

/* A name for a new tree in the scratch folder. */
const char *story_tree(void);

/* Make a tree that holds the story's earlier saves. */
const char *story_prepare(const struct story *story);

/* Do the deed, calling `ready` just before. It asserts nothing, so that a child can run it. */
ks_status story_act(const struct story *story, const char *tree, void (*ready)(void));

/* Lock the first save and change nothing, which finishes any batch that was interrupted. */
ks_status story_go_on(const struct story *story, const char *tree, void (*ready)(void));

enum ending story_ending(const struct story *story, const char *tree);

#endif
