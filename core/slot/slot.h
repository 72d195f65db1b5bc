/* Handles: the public calls on a slot, and the queue that runs them in the background. */
#ifndef CORE_SLOT_SLOT_H
#define CORE_SLOT_SLOT_H

#include "save/save.h"

#include <keepsake/batch.h>
#include <keepsake/layout.h>
#include <keepsake/menu.h>

/* A node of a circular list, or the list itself. */
struct link {
    struct link *previous;
    struct link *next;
};

#define OWNER_OF(link, type, member) ((type *)(void *)((char *)(link)-offsetof(type, member)))

static inline void list_init(struct link *list)
{
    *list = (struct link){list, list};
}

static inline void list_add(struct link *list, struct link *node)
{
    *node = (struct link){list->previous, list};
    list->previous = list->previous->next = node;
}

/* Move every node of `from` to the end of `list`. */
static inline void list_take(struct link *list, struct link *from)
{
    if (from->next == from)
        return;
    from->next->previous = list->previous;
    list->previous->next = from->next;
    from->previous->next = list;
    list->previous = from->previous;
    list_init(from);
}

static inline void list_remove(struct link *node)
{
    node->previous->next = node->next;
    node->next->previous = node->previous;
}

/* slot.c */

/* A handle has two sides, which meet only in jobs, so the game never waits for the writer. */
struct ks_slot {
    struct host *host;
    struct queue *queue;
    ks_value *info;
    ks_value *overrides;

    /* The game's side. Only its calls touch these. */
    struct state shown;
    ks_value *edits;
    ks_value *warnings;
    uint64_t last_asked;     /* Requests are numbered. */
    uint64_t last_delivered; /* A commit is based on what this one left, */
    uint64_t base_epoch;     /* which was this epoch. */
    size_t pending;
    size_t pending_loads;
    struct job_slot *replaced; /* What was shown before. The call in progress may borrow from it. */
    bool is_closing;

    /* The storage side. It is the writer's while jobs are queued, and otherwise the game's. */
    struct wiring wiring;
    struct state current;

    /* Under the queue's lock. */
    struct link in_queue;
    bool is_released; /* The game has let go of it, and a poll will close it. */
    size_t jobs;
    struct job_slot *waiting; /* Its place in the newest of those, until that one starts. */
    struct job_slot *ready;   /* What the last of them left, until the game is shown it. */
    struct link finished;     /* Its parts of the requests that wait for delivery. */
};

ks_status slot_open(struct stores *stores, struct queue *queue, const char *name,
                    const ks_slot_options *options, ks_slot **slot, ks_error **err);

ks_status slot_close(ks_slot *slot, ks_error **err);

/* Leave it to slots_close_released(). Any thread may, while another polls. */
void slot_release(ks_slot *slot);

/*
 * Close those with nothing left to deliver, and unless `may_wait`, nothing to pin. `*failure` keeps
 * the first thing that went wrong.
 */
void slots_close_released(struct queue *queue, bool may_wait, ks_error **failure);

/* ks_context_pin_unsaved(), once the caller has passed guard_storage(). */
ks_status slots_pin_unsaved(struct queue *queue, ks_error **err);

/* Close every slot of a context. */
ks_status slots_close(struct host *host, struct queue *queue, ks_error **err);

/* Forget all that is held, saved or not, of the locations whose `addresses` are these keys. */
void slots_forget(struct queue *queue, const ks_value *addresses);

/* Begin and end a direct call that needs the storage side, but is no request. */
ks_status slot_enter(ks_slot *slot, ks_call *call, ks_error **err);
ks_status slot_leave(ks_slot *slot, ks_call *call, ks_status status, ks_error **err);

/* request.c */

/* One slot's share of a request. Only a batch has several. */
struct part {
    struct request *request;
    ks_slot *slot;
    uint64_t number;
    struct base base;
    ks_value *edits;
    ks_value *value; /* What is to be stored. NULL until an update has run, or once superseded. */

    struct job_slot *in_job;
    struct part *earlier; /* The slot's previous part in the same job. */
    bool conflicts;       /* It replaces a save that it has not seen. */

    uint64_t epoch; /* The slot's, afterwards. */
    struct link in_finished;
};

/* Fill in the write's drafts, one for each part. */
typedef ks_status request_fn(struct request *request, struct write *write, ks_error **err);

/* A reload that goes on to make the game's own data, by its function or by a layout. */
struct load {
    ks_check_fn *read;
    const ks_layout *layout;
    void *into;
    void *staged; /* The struct, from when it is made until the game is given it. */
};

/* One thing that the game asked of storage. */
struct request {
    struct link link; /* In its job, and then in the queue's `finished`. */
    enum change_kind kind;
    request_fn *propose; /* NULL for a reload or a commit. */
    union {
        ks_update_fn *update;
        ks_batch_fn *batch;
        const ks_action *action;
    };
    struct load load;
    ks_value *args;
    void *user;
    ks_done_fn *done;

    /* A listing has these in place of `propose` and `done`. */
    ks_status (*list)(const struct wiring *, ks_call *, ks_value **rows, ks_error **);
    ks_result_fn *listed;
    ks_value *rows;

    ks_error *error;
    size_t repeats; /* How many like requests it stands for, itself included. */
    size_t count;
    struct part parts[];
};

static inline bool request_is_load(const struct request *request)
{
    return request->load.read || request->load.layout;
}

/* How many of a slot's commits in one job keep their values: the oldest, and the newest few. */
enum { KEPT_COMMITS = 5 };

/* One slot's place in a job. */
struct job_slot {
    struct job_slot *next;
    struct job *job;
    ks_slot *slot;
    struct part *newest;
    struct part *kept[KEPT_COMMITS];
    size_t kept_count;

    /* While the job runs. */
    struct draft *draft;
    struct part *encoded;

    /* What the job left. */
    struct state state;
    ks_value *warnings;
};

/* Requests that share one load or one write: any one request, or commits and then updates. */
struct job {
    struct link link;
    uint64_t number;
    ks_value *provided; /* As it was when the game asked: a key may change before the write. */
    struct link requests;
    struct job_slot *slots;
    size_t slot_count;
    ks_value *names; /* The stored names, as keys, once there are several. */
    size_t updates;
    struct task *task; /* In place of any requests and slots. */
};

/* NULL if memory is short, which every function that takes a new request accepts. */
struct request *request_new(enum change_kind kind, request_fn *propose, ks_slot *const *slots,
                            size_t count);
void request_free(struct request *request);

struct request *reload_request(ks_slot *slot);
struct request *keep_mine_request(ks_slot *slot);
struct request *update_request(ks_slot *slot, ks_update_fn *update, void *user);
ks_status commit_request(ks_slot *const *slots, const ks_value *const *values, size_t count,
                         struct request **request, ks_error **err);

/* Carry out `request`, which is consumed, once the slots' earlier ones are done. */
ks_status request_run(struct request *request, ks_error **err);

/* Propose the value that an update made for a part. `value` is consumed. */
ks_status request_propose(struct part *part, ks_call *call, ks_value *value, bool always,
                          ks_error **err);

/* Make a job of `request` alone, which is consumed. This fixes what a commit is based on. */
ks_status job_new(struct request *request, struct job **job, ks_error **err);

/* Note that the job writes to `slot`. KS_MISUSE if it has another handle on the same save. */
ks_status job_add_name(struct job *job, const ks_slot *slot);

/* Carry it out on this thread. Each request gets its error, and each job_slot its state. */
void job_run(struct job *job);

void job_free(struct job *job);
void job_slots_free(struct job_slot *list);

/* structs.c */

/* Make the game's data from the value that a load has found. */
ks_status load_convert(struct request *request, const struct save *save, ks_error **err);

/* Hand it over on the game's thread, unless the request failed. Other requests have none. */
void load_finish(struct request *request);

/* history.c */

/* Draft a fresh start with `value`. */
ks_status request_reset(struct part *part, ks_call *call, const ks_value *value, ks_error **err);

/* Run a request that may replace a protected save. */
ks_status request_replace(ks_slot *slot, request_fn *change, const void *user, ks_error **err);

/* Draft the return of a history entry, or for NULL of the one before the save. */
ks_status propose_entry(struct write *write, const char *entry, ks_error **err);

/* Draft the removal of the save. */
ks_status propose_removal(struct request *request, struct write *write, ks_error **err);

/* Propose a save that has just loaded from elsewhere, with the call's meta. */
ks_status propose_loaded(struct draft *draft, ks_call *call, const ks_value *value, ks_error **err);

/* label.c */

/* Propose the stored save again, as of the same time, with these `edits`, which may be NULL. */
ks_status propose_again(struct write *write, const ks_value *edits, ks_error **err);

/* If the save that a part has proposed again is the handle's own, let its later commits follow. */
void part_carries_on(struct part *part);

/* propose_again() as a CHANGE_TAG, with the request's `args` as the edits. */
ks_status propose_tagged(struct request *request, struct write *write, ks_error **err);

/* transfer.c */

/* Whether `bytes`, which `from` stores, can be stored by `to` as they are. */
bool loads_verbatim(ks_slot *from, ks_slot *to, ks_span bytes);

/* task.c */

/* Leave the answer in the task's `result`. */
typedef ks_status task_fn(struct task *task, ks_call *call, ks_error **err);

/* Work that has no handle, such as a listing. The writer takes it in turn with the other jobs. */
struct task {
    struct link link; /* In one of the queue's lists of tasks, or another task's `superseded`. */
    struct job *job;  /* NULL for a direct call. */
    struct stores *stores;
    struct queue *queue;
    task_fn *run;
    ks_value *subject; /* The text of a slot, a family or a pattern. */
    uint32_t flags;
    ks_value *provided;
    bool goes_by_order; /* It must come after every write that was asked for earlier. */
    bool saves;         /* To its subject, with the three values below. */
    ks_value *value;
    ks_value *summary;
    ks_value *origin;
    uint32_t number;  /* A profile's, or a choice. */
    struct load load; /* By a layout. */

    /* Optional. Its last step, which the game's thread takes even after a failure. */
    ks_status (*hand_over)(struct task *task);

    /* Once this many like it are waiting, a new one supersedes the oldest. 0 is never. */
    size_t most_waiting;
    struct link superseded; /* They share its result. */
    ks_result_fn *done;
    void *user;
    ks_value *result;
    ks_error *error;
};

/* These two consume `task`, and take NULL for a shortage of memory. `result` may be NULL. */
ks_status task_run(struct task *task, ks_value **result, ks_error **err);
ks_status task_queue(struct task *task, ks_result_fn *done, void *user, ks_error **err);

/* Carry it out on this thread, and let go of all but its result. */
void task_work(struct task *task);
void task_clear(struct task *task);
void task_release(struct task *task); /* Free all that it holds, but not the task itself. */
void task_free(struct task *task);

/* Take its last step, just before the game is given its result. */
void task_finish(struct task *task);

/* Write to `slot` with no handle. The result is {"slot", "warnings"}. `overrides` may be NULL. */
ks_status task_write(struct task *task, ks_call *call, const char *slot, const ks_value *overrides,
                     change_fn *change, void *user, ks_error **err);

/* Whether the game has a callback, a destructor or a last step that waits for it. */
bool task_is_awaited(const struct task *task);

/* Whether `later` makes `task` needless. */
bool task_is_like(const struct task *task, const struct task *later);

/* Whether it may write to the slot `name`, or for NULL to any. */
bool task_saves_to(const struct task *task, const char *name);

/* saved-game.c */

enum contents { CONTENTS_UNKNOWN, CONTENTS_GAME, CONTENTS_OTHER };

/* What a slot holds, going by its definition, its name and the `meta` of its save. */
enum contents contents_of(const struct wiring *wiring, const ks_value *meta);
enum contents contents_by_name(const char *slot);

/* The game has loaded the save that has this `meta`, or for NULL has found that it cannot. */
void note_load(const struct wiring *wiring, const ks_value *meta);

/* Whether two values could be states of one game: most members of the smaller are in the other. */
bool values_resemble(const ks_value *a, const ks_value *b);

/* unsaved.c */

/*
 * Note how a task's save has ended: with `cause`, or for NULL stored. `tried` is the last slot that
 * it was offered to, and is empty if there was none.
 */
void unsaved_note(const struct task *task, const ks_call *call, const struct name *tried,
                  const ks_error *cause);

/* Why the oldest save that is still unsaved failed; KS_OK if there is none. */
ks_status unsaved_check(struct queue *queue, ks_error **err);

/* Add to *slots, as slots_matching() would, those of `pattern` that such a save is waiting for. */
ks_status unsaved_add_slots(struct queue *queue, const struct manifest *manifest,
                            const char *pattern, ks_value **slots);

/* Forget those for the location at `address`, which has been erased or committed to. */
void unsaved_forget(struct queue *queue, const char *address);

/* Pin each that is not pinned yet. `*failure` keeps the first thing that went wrong. */
void unsaved_pin(struct queue *queue, ks_error **failure);

/* Pin and free them all. `*failure` keeps the first thing that went wrong. */
void unsaved_close(struct queue *queue, ks_error **failure);

/* queue.c. In these, a NULL slot means every slot. */

/* The background writer: one thread for a context, started by the first request. */
struct queue {
    struct monitor *lock;  /* Never held while working, so the game's thread never waits long. */
    struct thread *writer; /* NULL where there are no threads: whoever waits does the work. */
    struct job *running;
    struct errand *errand; /* What the writer waits for the game to run. */
    struct watch watch;
    bool is_closing;
    bool is_stopping;
    bool is_abandoned; /* The game holds no handle any more, so results are dropped. */
    void (*ending)(struct queue *queue); /* See queue_end_when_idle(). */
    size_t released_slots;
    uint64_t last_job;     /* Jobs are numbered. This is the last of all, */
    uint64_t last_saving;  /* this of the tasks that save, */
    uint64_t last_looking; /* and this of the loads, pins and labels, which need each save before
                              them. */
    struct link slots;
    struct link waiting;            /* Jobs. */
    struct link finished;           /* Requests. */
    struct link waiting_tasks[256]; /* By the hash of their subject. */
    struct link finished_tasks;
    struct link failed_saves; /* See unsaved.c. */
    size_t saving_tasks;      /* Those that are waiting or running. */
    struct job_slot *spent;   /* The writer frees these, since they may hold whole old saves. */
};

ks_status queue_init(struct queue *queue, const struct host *host);
void queue_free(struct queue *queue);

/* Have the writer finish its jobs, and call `ending` as its last act. False if there is none. */
bool queue_end_when_idle(struct queue *queue, void (*ending)(struct queue *queue));

/* `job` is consumed. */
ks_status queue_push(struct queue *queue, struct job *job, ks_error **err);

/* Whether the slot's jobs all finished before the deadline. */
bool queue_wait(struct queue *queue, const ks_slot *slot, uint64_t deadline);

/* Wait for the tasks that save to the slot `name`, or for NULL to any. */
void queue_wait_for_saves(struct queue *queue, const char *name);

/* Wait for every job that has been queued so far. */
void queue_wait_for_earlier(struct queue *queue);

/* Do what the writer cannot: its errand, or where there is no writer, its next job. */
void queue_step(struct queue *queue);

/* Move the slot's finished requests to the list `taken`, and show the game what they left. */
void queue_take_finished(struct queue *queue, ks_slot *slot, struct link *taken);

void queue_take_tasks(struct queue *queue, struct link *taken);

/* Wait for the slot's jobs and show what they left. Their callbacks wait for the next poll. */
void queue_catch_up(ks_slot *slot);

/* Let go of what the slot showed before, at the end of a call. */
void queue_release_replaced(ks_slot *slot);

/* errand.c */

void errands_begin(struct host *host, struct queue *queue);
void errands_become_writer(const struct queue *queue);

/* Both need the lock held, and let go of it while they work. False if there was no errand. */
bool errand_run(struct queue *queue);
void errands_run_briefly(struct queue *queue);

/* guard_storage() for a call that will take locks in storage itself. */
ks_status guard_direct_call(struct host *host, struct queue *queue, ks_error **err);

/* background.c. Here too a NULL slot means every slot. */

/* request_run(), but by the writer. */
ks_status request_queue(struct request *request, ks_done_fn *done, void *user, ks_error **err);

/* The caller of these has passed guard_storage(). */
ks_status results_poll(struct host *host, struct queue *queue, ks_slot *slot, ks_error **err);
ks_status results_flush(struct host *host, struct queue *queue, ks_slot *slot, int32_t timeout_ms,
                        ks_error **err);

/* Wait for all requests and deliver them. Gives the first failure that had no callback. */
ks_status results_drain(struct host *host, struct queue *queue, ks_slot *slot, ks_error **err);

#endif
