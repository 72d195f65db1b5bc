/*
 * How sync clients name a conflict copy. Nearly all put a mark between the save's name and its
 * extension. docs/cloud.md has examples.
 */
#include "path.h"
#include "transaction.h"

#include <stdio.h>
#include <string.h>

#define SEPARATORS " -_.(["
#define DIGITS "0123456789"
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define LETTERS "abcdefghijklmnopqrstuvwxyz"

/* The clients translate their word for it. It is spelt in UTF-8 for compilers that would not. */
static const char *const conflict_words[] = {
    "confli",
    "konfli",
    "\xd1\x84\xd0\xbb\xd0\xb8\xd0\xba\xd1\x82", /* Russian */
    "\xe7\xab\xb6\xe5\x90\x88",                 /* Japanese */
    "\xe5\x86\xb2\xe7\xaa\x81",                 /* Simplified Chinese */
    "\xe8\xa1\x9d\xe7\xaa\x81",                 /* Traditional Chinese */
    "\xec\xb6\xa9\xeb\x8f\x8c",                 /* Korean */
    NULL,
};

/* What a person, or a file manager, calls a duplicate. */
static const char *const deliberate_words[] = {
    "copy",   "kopie", "copie",    "copia",   "duplicate", "backup", "bak", "old",
    "before", "orig",  "original", "default", "test",      "tmp",    NULL};

static const char *const deliberate_signs[] = {
    "\xd0\xbe\xd0\xbf\xd0\xb8\xd1\x8f",     /* Russian */
    "\xe3\x82\xb3\xe3\x83\x94\xe3\x83\xbc", /* Japanese */
    "\xe5\x89\xaf\xe6\x9c\xac",             /* Chinese */
    "\xeb\xb3\xb5\xec\x82\xac\xeb\xb3\xb8", /* Korean */
    NULL,
};

/* OneDrive adds the computer's name, which is often like WIN-4F7K2, or has one of these. */
static const char *const computer_words[] = {"laptop", "desktop",   "pc",          "macbook",
                                             "imac",   "steamdeck", "workstation", NULL};

static bool has_word(const char *text, const char *const *words)
{
    for (text += strcspn(text, LETTERS); *text; text += strcspn(text, LETTERS)) {
        size_t length = strspn(text, LETTERS);
        for (const char *const *word = words; *word; word++)
            if (strlen(*word) == length && strncmp(text, *word, length) == 0)
                return true;
        text += length;
    }
    return false;
}

static bool has_any(const char *text, const char *const *pieces)
{
    while (*pieces && !strstr(text, *pieces))
        pieces++;
    return *pieces;
}

static bool is_only(const char *text, const char *allowed)
{
    return text[strspn(text, allowed)] == '\0';
}

/* A game may call a level "act-2-conflict". A client adds a date or brackets as well. */
static bool names_a_conflict(const char *mark, const char *lower)
{
    return has_any(lower, conflict_words) && !is_only(mark, LETTERS "-_");
}

static ks_match judge_mark(const char *mark)
{
    char lower[FILES_LONGEST_NAME + 1];
    snprintf(lower, sizeof lower, "%s", mark);
    files_name_lower(lower);
    if (names_a_conflict(mark, lower))
        return KS_MATCH_YES;
    if (has_word(lower, deliberate_words) || has_any(lower, deliberate_signs) ||
        is_only(mark, DIGITS "-_."))
        return KS_MATCH_NO;
    bool is_numbered = is_only(mark, DIGITS " ()") && strpbrk(mark, DIGITS);
    bool is_generated = is_only(mark, CAPITALS DIGITS "-") && strpbrk(mark + 1, DIGITS "-");
    bool is_computer = *mark == '-' && (is_generated || has_word(lower, computer_words));
    return is_numbered || is_computer ? KS_MATCH_YES : KS_MATCH_MAYBE;
}

/* Try `name` without the part from `start` to `end`. */
static ks_status try_mark(const char *name, size_t start, size_t end, ks_match least,
                          ks_original_fn *each, void *user)
{
    char mark[FILES_LONGEST_NAME + 1], original[FILES_LONGEST_NAME + 1];
    if (!strchr(SEPARATORS, name[start]))
        return KS_OK;
    snprintf(mark, sizeof mark, "%.*s", (int)(end - start), name + start);
    snprintf(original, sizeof original, "%.*s%s", (int)start, name, name + end);
    ks_match match = judge_mark(mark);
    return match >= least ? each(user, original, match) : KS_OK;
}

/* A client that changes case reaches the first letter or the extension. A mark does neither. */
static ks_status try_lower_case(const char *name, size_t stem, ks_original_fn *each, void *user)
{
    char lower[FILES_LONGEST_NAME + 1];
    if (strlen(name) > FILES_LONGEST_NAME ||
        !(strspn(name, CAPITALS) || strpbrk(name + stem, CAPITALS)))
        return KS_OK;
    snprintf(lower, sizeof lower, "%s", name);
    files_name_lower(lower);
    return each(user, lower, KS_MATCH_YES);
}

ks_status files_find_originals(const char *name, ks_original_fn *each, void *user)
{
    const char *dot = strrchr(name, '.');
    size_t size = strlen(name), stem = dot ? (size_t)(dot - name) : size;
    ks_status status = try_lower_case(name, stem, each, user);
    for (size_t start = size; status == KS_OK && start-- > 1;) {
        if (start < stem)
            status = try_mark(name, start, stem, KS_MATCH_MAYBE, each, user);
        /* A few clients add their mark after the extension, and some saves have none. */
        if (status == KS_OK && dot)
            status = try_mark(name, start, size, KS_MATCH_YES, each, user);
    }
    return status;
}
