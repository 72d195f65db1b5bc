/* Plugins: finding them, opening instances of them, and the one way into their callbacks. */
#ifndef CORE_PLUGIN_PLUGIN_H
#define CORE_PLUGIN_PLUGIN_H

#include "manifest/manifest.h"
#include "portable/atomic.h"

#include <keepsake/backend.h>
#include <keepsake/codec.h>
#include <keepsake/context.h>
#include <keepsake/filter.h>
#include <keepsake/schema.h>

enum { DEFAULT_MAX_BYTES = 64 * 1024 * 1024, LEAST_MEMORY_LIMIT = 4 * DEFAULT_MAX_BYTES };

/* module.c */

/* A plugin's descriptor, checked and copied over zeros, so members it predates read as absent. */
struct module {
    union {
        ks_plugin plugin;
        ks_backend backend;
        ks_filter filter;
        ks_codec codec;
        ks_schema schema;
    };
    void *library;  /* NULL if it is linked in. */
    ks_value *path; /* Likewise. */
    struct module *next;
};

const char *plugin_kind_name(ks_plugin_kind kind);

/* Copy `offered` into `module`, or say with KS_CONFIG why it cannot be used. */
ks_status module_adopt(struct module *module, const ks_plugin *offered, ks_error **err);

/* How the names of a codec's files end. */
const char *module_file_extension(const struct module *module);

bool module_stores_meta(const struct module *module, const char *member);

/* Ask a codec or a filter whether `bytes` are its own. */
ks_match module_recognise(const struct module *module, ks_span bytes);

/* An open instance of a module. All zeros is "none", which every function here takes. */
struct instance {
    const struct module *module;
    void *self;
};

ks_status instance_open(struct instance *instance, const struct module *module, ks_call *call,
                        const ks_value *options, ks_error **err);
void instance_close(struct instance *instance);
ks_status instance_check(const struct instance *instance, ks_call *call, ks_error **err);

/* The table of the extension `name`; NULL if the plugin does not offer it. */
const void *instance_extension(const struct instance *instance, const char *name);

/* loader.c. It looks among the game's own plugins, then the built-in ones, then on the path. */

struct loader {
    struct monitor *lock;
    struct module *modules;
    ks_value *folders; /* In the order searched. Fixed once the context is open. */
    bool ignores_plugin_path;
};

ks_status loader_init(struct loader *loader, const struct manifest *manifest,
                      const ks_context_options *options, ks_error **err);
void loader_free(struct loader *loader);

/* The module lives as long as the loader. Fails with KS_CONFIG, saying what to fix. */
ks_status loader_find(struct loader *loader, ks_plugin_kind kind, const char *name,
                      const struct module **module, ks_error **err);

/* A new object whose keys name every plugin of `kind` that there is. None is loaded. */
ks_status loader_names(struct loader *loader, ks_plugin_kind kind, ks_value **names);

/* The first plugin to answer KS_MATCH_YES, and the first to answer KS_MATCH_MAYBE; or NULL. */
struct matches {
    const struct module *yes, *maybe;
};

/* Ask every codec or filter whether it wrote `bytes`. One that does not load gives no answer. */
ks_status loader_recognise(struct loader *loader, ks_plugin_kind kind, ks_span bytes,
                           struct matches *matches);

/* host.c */

struct host;

struct function {
    ks_update_fn *run;
    void *user;
};

/* What calls the game's functions, if not every thread may. */
struct relay {
    ks_status (*call)(struct host *host, struct function function, ks_value **value,
                      ks_error **err);
    struct queue *queue;
};

/* The part of a context that plugins are loaded from, and that answers their questions. */
struct host {
    uint64_t process;
    struct manifest manifest;
    struct loader loader;
    struct monitor *lock; /* Guards the three objects below, and the list. */
    ks_value *provided;   /* What the game has registered. Any change gives a new pointer. */
    ks_value *functions;  /* Each a struct function, as bytes. */
    ks_value *files;      /* The JSON files that options have named, by path. */
    struct kept_user *kept_users;
    ks_destroy_fn *destroy;
    struct relay relay;
};

/* Read the manifest and load the plugins that its slots name. Free it even after a failure. */
ks_status host_init(struct host *host, const char *path, const ks_context_options *options,
                    ks_error **err);
void host_free(struct host *host);

/* Set a member of one of the host's three objects. NULL removes it. */
ks_status host_register(struct host *host, ks_value **table, const char *name,
                        const ks_value *value);

ks_status host_add_function(struct host *host, const char *name, struct function function,
                            bool owns_user);

/* Whether the game's destructor is owed a call for `user`; and making that call. */
bool host_destroys(const struct host *host, const void *user);
void host_destroy(const struct host *host, void *user);

/* Open the plugin that `reference` names, if any, with its variables expanded and files read. */
ks_status reference_open(ks_call *call, const struct scope *scope, ks_plugin_kind kind,
                         const ks_value *reference, struct instance *instance, ks_error **err);

/* call.c. All code of a plugin or of the game runs between call_begin() and call_end(). */

struct ks_call {
    struct host *host;
    ks_call *outer;     /* The call that this thread was in already, if any. */
    bool is_delivering; /* It runs a ks_done_fn, which may queue requests. */
    ks_error *error;    /* For the work to fail with. */

    /* What plugins can ask. */
    ks_purpose purpose;
    const struct instance *stages; /* The codec, and then the filters, of the format in use. */
    size_t stage_count;
    uint64_t limit;
    uint64_t memory_limit;
    ks_value *provided;
    ks_value *meta;
    const ks_value *previous_meta;

    /* What plugins reported: arrays, or NULL for nothing. */
    ks_value *warnings;
    ks_value *faults;
    ks_value *changes;
    bool lost_a_report;
};

void call_begin(ks_call *call, struct host *host);

/* A call that loads as `like` would, and leaves that one's meta and warnings alone. */
void call_begin_trial(ks_call *trial, const ks_call *like);

/* Return `status`, and pass its cause from the call's `error` to `err`. Calls nest, like braces. */
ks_status call_end(ks_call *call, ks_status status, ks_error **err);

/* Whether this thread is inside a call of the host's. */
bool call_is_under_way(const struct host *host);

/* KS_MISUSE if this thread may not reach the host's storage, or wait for its writer, just now. */
ks_status guard_storage(const struct host *host, ks_error **err);

/* The same for queueing a request. */
ks_status guard_queue(const struct host *host, ks_error **err);

/* A new reference to one of the host's three objects, as it is now. */
ks_value *host_snapshot(struct host *host, ks_value *const *table);

/* Make a {"value", "meta", "changes", "warnings"} of a load. It takes `value` and the warnings. */
ks_status call_take_document(ks_call *call, ks_value *value, ks_value **document);

/* What a call has gathered so far, to go back to after an attempt that fails. */
struct checkpoint {
    ks_value *meta, *changes, *warnings;
};

struct checkpoint call_checkpoint(const ks_call *call);
void call_rewind(ks_call *call, const struct checkpoint *checkpoint);
void checkpoint_clear(struct checkpoint *checkpoint);

/* exit.c */

/* What exit() knows of one writer's thread. */
struct watch {
    struct watch *next;
    const struct host *host;
    shared_u8 is_busy;
    shared_u32 game_calls;
};

/* Have exit() wait for the writer, until it is forgotten. */
void exit_watch(struct watch *watch);
void exit_forget(struct watch *watch);
void exit_become_writer(struct watch *watch);

/* For work that is queued by an exit handler of the game's, when ours may have run already. */
void exit_wait_if_begun(const struct watch *watch);

/* Goes around each call of the game's own code that the writer may make. It gives the status. */
#define CALL_GAME(call) game_leave((game_enter(), (call)))
void game_enter(void);
ks_status game_leave(ks_status status);

#endif
