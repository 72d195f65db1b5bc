/* Shorthand for a ks_trail one step below `parent`. Each lives until its enclosing block ends. */
#ifndef COMMON_TRAIL_H
#define COMMON_TRAIL_H

#include <keepsake/pointer.h>

#include <string.h>

#define MEMBER(parent, name) (&(const ks_trail){parent, {name, strlen(name)}, 0})
#define ELEMENT(parent, index) (&(const ks_trail){parent, {NULL, 0}, index})

#endif
