/**
 * @file
 * What every other header stands on: linkage, the version, and the rules they all follow.
 *
 * - Ownership. A `const` pointer is borrowed: an argument until the call returns, a result for as
 *   long as its comment says. An argument marked "consumed" belongs to the callee, even on failure.
 *   What comes back through a `**` parameter is the caller's, and is NULL after a failure,
 *   unless the call changes a variable that the caller already holds, as ks_value_set() does.
 * - Errors. A function that can fail returns a ks_status. If it takes `ks_error **err`, that may be
 *   NULL, and otherwise receives the cause (see error.h). KS_NO_MEMORY is always possible, and is
 *   not listed. A function that returns no status cannot fail, except as its comment says.
 * - Text is UTF-8, paths included, on every platform.
 * - A struct that begins with `size` may grow at its end. Set `size` to its sizeof, and zero the
 *   members you do not use. Unknown flags are refused with KS_MISUSE.
 * - The library never prints or exits. It adds one exit handler, and changes no other
 *   process-wide state.
 */
#ifndef KEEPSAKE_BASE_H
#define KEEPSAKE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define KS_BEGIN_DECLS extern "C" {
#define KS_END_DECLS }
#else
#define KS_BEGIN_DECLS
#define KS_END_DECLS
#endif

#if defined(_WIN32) && defined(DLL_EXPORT)
#define KS_EXPORT __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define KS_EXPORT __attribute__((visibility("default")))
#else
#define KS_EXPORT
#endif

#ifdef KS_BUILDING_LIBRARY
#define KS_API KS_EXPORT
#else
#define KS_API
#endif

#if defined(__MINGW32__) && !defined(__clang__)
#define KS_PRINTF(format_at, first) __attribute__((format(gnu_printf, format_at, first)))
#elif defined(__GNUC__)
#define KS_PRINTF(format_at, first) __attribute__((format(printf, format_at, first)))
#else
#define KS_PRINTF(format_at, first)
#endif

KS_BEGIN_DECLS

typedef struct ks_error ks_error;     /**< Why a call failed: error.h. */
typedef struct ks_value ks_value;     /**< A game's data: value.h. */
typedef struct ks_context ks_context; /**< A manifest and its plugins: context.h. */
typedef struct ks_slot ks_slot;       /**< A handle on one save: slot.h. */
typedef struct ks_plugin ks_plugin;   /**< A plugin's descriptor: plugin.h. */

/**
 * The running library's version, such as "1.1.0".
 *
 * @return A static string.
 * @threads Any.
 */
KS_API const char *ks_version(void);

KS_END_DECLS

#endif
