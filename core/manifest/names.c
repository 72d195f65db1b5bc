/* The names of slots, and which slot a name belongs to. */
#include "manifest.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

bool is_plain_name(const char *name)
{
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_-");
    return length >= 1 && length <= LONGEST_NAME && name[length] == '\0';
}

static bool is_device(const char *name)
{
    static const char *const devices[] = {"con", "prn", "aux", "nul"};
    for (size_t i = 0; i < COUNT(devices); i++)
        if (strcmp(name, devices[i]) == 0)
            return true;
    return (strncmp(name, "com", 3) == 0 || strncmp(name, "lpt", 3) == 0) && name[3] >= '1' &&
           name[3] <= '9' && name[4] == '\0';
}

bool is_slot_name(const char *name)
{
    return is_plain_name(name) && !is_device(name);
}

bool is_family(const char *key)
{
    return *key && key[strlen(key) - 1] == '*';
}

ks_status slot_name_check(const char *name, ks_status status, ks_error **err)
{
    if (is_slot_name(name))
        return KS_OK;
    return ks_error_format(err, status, NULL, "\"%s\" cannot name a slot: %s", name,
                           is_device(name) ? "Windows reserves it for a device"
                                           : "use 1 to 64 of a-z, 0-9, _ and -");
}

ks_status slot_key_check(ks_span key, ks_error **err)
{
    if (strlen(key.data) != key.size)
        return ks_error_set(err, KS_CONFIG, NULL, "a slot's name cannot hold NUL");
    if (!is_family(key.data) || key.size > LONGEST_NAME)
        return slot_name_check(key.data, KS_CONFIG, err);

    char member[LONGEST_NAME + 1];
    snprintf(member, sizeof member, "%.*s0", (int)key.size - 1, key.data);
    return is_slot_name(member) ? KS_OK : slot_name_check(key.data, KS_CONFIG, err);
}

bool manifest_find_key(const struct manifest *manifest, const char *name, struct name *key)
{
    const ks_value *slots = manifest_slots(manifest);
    snprintf(key->text, sizeof key->text, "%s", name);
    if (ks_object_get(slots, name))
        return true;
    /* The longest family wins, and its `*` matches at least one character. */
    for (size_t prefix = strlen(key->text); prefix-- > 0;) {
        memcpy(key->text + prefix, "*", sizeof "*");
        if (ks_object_get(slots, key->text))
            return true;
    }
    return false;
}

static bool is_covered_by(const struct manifest *manifest, const char *name, const char *key)
{
    struct name owner;
    return is_slot_name(name) && manifest_find_key(manifest, name, &owner) &&
           strcmp(owner.text, key) == 0;
}

/* Any member stands for a family, unless it is a slot in its own right. */
struct name manifest_any_slot(const struct manifest *manifest, const char *key)
{
    struct name slot;
    snprintf(slot.text, sizeof slot.text, "%s", key);
    for (const char *member = "10x_"; is_family(key) && *member; member++) {
        slot.text[strlen(key) - 1] = *member;
        if (is_covered_by(manifest, slot.text, key))
            break;
    }
    return slot;
}

bool manifest_member(const struct manifest *manifest, const char *family, uint32_t number,
                     struct name *slot)
{
    int length = snprintf(slot->text, sizeof slot->text, "%.*s%" PRIu32, (int)strlen(family) - 1,
                          family, number);
    return length <= LONGEST_NAME && is_covered_by(manifest, slot->text, family);
}

/* Whether `name` fits `pattern`, with the same `match` at each wildcard. */
static bool fits(const char *pattern, const char *name, ks_span *match)
{
    size_t wildcards = 0;
    for (const char *at = pattern; *at; at++)
        wildcards += *at == *WILDCARD;
    size_t fixed = strlen(pattern) - wildcards, length = strlen(name);
    *match = (ks_span){"", 0};
    if (wildcards == 0 || length <= fixed)
        return wildcards == 0 && strcmp(pattern, name) == 0;

    *match = (ks_span){name + strcspn(pattern, WILDCARD), (length - fixed) / wildcards};
    for (; *pattern; pattern++) {
        ks_span piece = *pattern == *WILDCARD ? *match : (ks_span){pattern, 1};
        if (strncmp(name, piece.data, piece.size) != 0)
            return false;
        name += piece.size;
    }
    return *name == '\0';
}

bool manifest_find_slot(const struct manifest *manifest, const char *key, const char *pattern,
                        const char *text, struct name *slot)
{
    ks_span match;
    size_t prefix = strcspn(key, "*");
    if (!fits(pattern, text, &match) || prefix + match.size > LONGEST_NAME)
        return false;
    snprintf(slot->text, sizeof slot->text, "%.*s%.*s", (int)prefix, key, (int)match.size,
             match.data);
    return is_covered_by(manifest, slot->text, key);
}
