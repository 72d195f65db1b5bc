/**
 * @file
 * Profiles: several players on one machine, each with saves of their own.
 *
 * The manifest's `profiles` names a family with one slot for each profile, and a store's path uses
 * `${profile}`. That variable is a number which Keepsake chooses. What the player types is only
 * ever data.
 *
 * These calls read and write storage. Each is KS_CONFIG if the manifest has no `profiles`, and
 * otherwise fails as the calls of slot.h do.
 *
 * @since 1.1
 */
#ifndef KEEPSAKE_PROFILE_H
#define KEEPSAKE_PROFILE_H

#include <keepsake/menu.h>

KS_BEGIN_DECLS

/** For ks_profile_switch(): the profile that was switched to last, in this run or before. */
enum { KS_PROFILE_LAST = 0 };

/**
 * List the profiles, with the one that was switched to last first.
 *
 * @param list Receives an array of `{"id", "name", "current", "problem"?}`. A profile whose own
 *             slot does not load has the problem of ks_context_list(), and can still be played.
 * @threads Any.
 */
KS_API ks_status ks_profile_list(ks_context *context, ks_value **list, ks_error **err);

/**
 * Add a profile, without switching to it.
 *
 * @param name Copied. Any text of up to 1024 bytes; bytes that are not UTF-8 become U+FFFD.
 * @param id   Receives its number: the lowest that is unused, from 1.
 * @threads Any.
 */
KS_API ks_status ks_profile_create(ks_context *context, const char *name, uint32_t *id,
                                   ks_error **err);

/**
 * Give a profile another @p name, as for ks_profile_create().
 *
 * @return KS_MISSING if there is no such profile.
 * @threads Any.
 */
KS_API ks_status ks_profile_rename(ks_context *context, uint32_t id, const char *name,
                                   ks_error **err);

/**
 * Define `${profile}` as @p id, and remember that for the next run. Open handles, and requests that
 * are already queued, stay with the profile that they had.
 *
 * @param id A profile's number, or KS_PROFILE_LAST, which writes nothing.
 * @return KS_MISSING if there is no such profile. After a failed write the profile is switched, but
 *         not remembered.
 * @threads Any.
 */
KS_API ks_status ks_profile_switch(ks_context *context, uint32_t id, ks_error **err);

/**
 * @name In the background
 * Each is the direct call of the same name, as in menu.h. The result of creating or switching is
 * `{"id"}`. A switch takes effect when it is delivered, just before @p done is called, so ask for
 * that profile's saves from there. @p user must stay valid until then.
 * @threads Any.
 * @{
 */
KS_API ks_status ks_profile_list_async(ks_context *context, ks_result_fn *done, void *user,
                                       ks_error **err);
KS_API ks_status ks_profile_create_async(ks_context *context, const char *name, ks_result_fn *done,
                                         void *user, ks_error **err);
KS_API ks_status ks_profile_switch_async(ks_context *context, uint32_t id, ks_result_fn *done,
                                         void *user, ks_error **err);
/** @} */

/**
 * ks_context_erase() of a profile: of every save whose place depends on `${profile}`, and then of
 * the profile itself. If it was the current one, that variable is left with no value.
 *
 * @threads As ks_context_erase().
 */
KS_API ks_status ks_profile_erase(ks_context *context, uint32_t id, uint32_t flags,
                                  ks_value **report, ks_error **err);

KS_END_DECLS

#endif
