/* The background writer: one thread per context, started by the first request. */
#ifndef CORE_SLOT_QUEUE_H
#define CORE_SLOT_QUEUE_H

#include <keepsake/error.h>

struct request;

struct request_list {
    struct request *first;
    struct request **end;
};

struct queue {
    struct monitor *lock;  /* Never held while working, so the game's thread never waits long. */
    struct thread *writer; /* NULL where there are no threads: whoever waits does the work. */
    bool is_working;
    bool is_stopping;
    struct request_list waiting;
    struct request_list finished;
    struct request_list spent; /* The writer frees these, since they may hold whole old saves. */
    ks_slot *slots;
};

ks_status queue_init(struct queue *queue);
void queue_free(struct queue *queue);

ks_status queue_push(struct queue *queue, struct request *request, ks_error **err);

/* In these, a NULL slot means every slot. */

/* Whether the slot's requests all finished before the deadline. */
bool queue_wait(struct queue *queue, const ks_slot *slot, uint64_t deadline);

/* Take the slot's finished requests, as a list in order. Give them back with queue_discard(). */
struct request *queue_take_finished(struct queue *queue, const ks_slot *slot);
void queue_discard(struct queue *queue, struct request *requests);

/* Where there is no writer, do its next piece of work. */
void queue_lend_a_hand(struct queue *queue);

/* Wait for the slot's requests and show their results, leaving their callbacks for later. */
void queue_catch_up(struct queue *queue, const ks_slot *slot);

void queue_add_slot(struct queue *queue, ks_slot *slot);
void queue_remove_slot(struct queue *queue, ks_slot *slot);

#endif
