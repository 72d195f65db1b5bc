/* A shape can refer to any other, itself included, so it is finished only once all are read. */
#ifndef RULES_SHAPE_LINK_H
#define RULES_SHAPE_LINK_H

#include "shape.h"

enum { DEEPEST_SHAPE = 2 * KS_SAVE_MAX_DEPTH };

enum progress { NOT_BEGUN, BEGUN, DONE };

/* Every shape begins one of these, which holds what only reading needs. */
struct node {
    struct shape shape;
    struct source source;
    struct node *next;
    bool constrains; /* It has a keyword that limits the value, other than "$ref". */
    enum progress linking, completing;
};

/* Follow each "$ref" and complete each default, in a list that has every shape of `root`. */
void rules_link_shapes(struct reader *reader, const struct source *root, struct node *first);

#endif
