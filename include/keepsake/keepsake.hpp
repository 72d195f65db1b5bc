/**
 * @file
 * Keepsake for C++17, with or without exceptions. A method has the errors and the rules for threads
 * of its C call: Slot::commit() is ks_slot_commit(), and Context::save() is ks_context_save(). A
 * comment says where one differs. handle() lends the C object, for the calls that are not here.
 *
 * A callback is any function object, and is kept for as long as it may be called. All but a
 * `done` may return a Result. If one throws, the exception never passes through C. From an update,
 * a check or a migration it becomes that call's error. From a `done` it is thrown again by the
 * poll, flush or close that ran it, once all other results have been delivered.
 *
 * @since 1.1
 */
#ifndef KEEPSAKE_KEEPSAKE_HPP
#define KEEPSAKE_KEEPSAKE_HPP

#include <keepsake/fields.hpp>

#include <atomic>
#include <cstddef>

namespace keepsake
{

namespace detail
{

/* A context, which its slots share, so that they can be destroyed in any order. */
struct Shared {
    Shared() = default;
    Shared(const Shared &) = delete;
    Shared &operator=(const Shared &) = delete;
    ~Shared()
    {
        ks_context_close(context, nullptr);
        for (Kept *node = kept; node;)
            delete std::exchange(node, node->next);
    }

    /* Hold a callback until the context has closed. A lock would need a thread library. */
    void keep(std::shared_ptr<void> callback)
    {
        auto *node = new Kept{std::move(callback), kept};
        while (!kept.compare_exchange_weak(node->next, node)) {
        }
    }

    struct Kept {
        std::shared_ptr<void> callback;
        Kept *next;
    };
    ks_context *context = nullptr;
    std::atomic<Kept *> kept{nullptr};
};

/* A slot. Its requests hold it weakly, and call no `done` once it has gone. */
struct Opened {
    Opened() = default;
    Opened(const Opened &) = delete;
    Opened &operator=(const Opened &) = delete;
    ~Opened()
    {
        /* Inside a callback it cannot close, and is left to its context. */
        if (ks_slot_close(slot, nullptr) == KS_MISUSE)
            shared->keep(std::move(check));
    }

    std::shared_ptr<Shared> shared;
    ks_slot *slot = nullptr;
    std::shared_ptr<void> check;
};

/* Where the first exception from a `done` goes. */
inline thread_local std::exception_ptr *thrown = nullptr;

/* Make a C call that runs `done` callbacks. */
template <class Call> Result<> deliver(Call &&make)
{
    std::exception_ptr first;
    Result<> result = call([&](ks_error **err) {
        std::exception_ptr *outer = std::exchange(thrown, &first);
        ks_status status = make(err);
        thrown = outer;
        return status;
    });
#if KEEPSAKE_EXCEPTIONS
    if (first)
        std::rethrow_exception(first);
#endif
    return result;
}

/* Give a `Request` what `make` makes, unless its `owner` has gone, and then free it. */
template <class Request, class Make> void finish(void *user, Make make) noexcept
{
    std::unique_ptr<Request> request(static_cast<Request *>(user));
    if (request->owner.expired())
        return;
#if KEEPSAKE_EXCEPTIONS
    try {
#endif
        request->finish(make());
#if KEEPSAKE_EXCEPTIONS
    } catch (...) {
        if (thrown && !*thrown)
            *thrown = std::current_exception();
    }
#endif
}

template <class Request> void on_done(void *user, ks_slot *, const ks_error *error) noexcept
{
    finish<Request>(user, [&] { return error ? Result<>(Error(error)) : Result<>(); });
}

template <class Request>
void on_result(void *user, const ks_value *result, const ks_error *error) noexcept
{
    finish<Request>(user, [&] {
        return error ? Result<Value>(Error(error)) : Result<Value>(Value::retain(result));
    });
}

/* Load a whole save. A new one may be an empty object, whatever the game keeps. */
template <class T>
ks_status load_save(std::unique_ptr<T> &data, const ks_value *value, ks_error **err)
{
    data = std::make_unique<T>();
    if (!value)
        return KS_OK;
    bool is_blank =
        ks_value_kind(value) & (KS_KIND_NULL | KS_KIND_OBJECT) && !ks_value_count(value);
    ks_status status = load(*data, value, nullptr, is_blank ? nullptr : err);
    return is_blank && status == KS_INVALID ? load_save(data, nullptr, err) : status;
}

/* Run a function of a `T &` as a ks_update_fn. */
template <class T, class Change> ks_status update(Change &change, ks_value **value, ks_error **err)
{
    static_assert(std::is_invocable_v<Change &, T &> && !std::is_invocable_v<Change &, T>,
                  "the function of update<T>() takes a T &");
    return guard(nullptr, err, [&] {
        std::unique_ptr<T> data;
        Value changed;
        ks_status status = load_save(data, *value, err);
        if (status == KS_OK)
            status = status_of(detail::invoke(change, *data), nullptr, err);
        if (status == KS_OK)
            status = save(*data, nullptr, changed.variable(), err);
        if (status == KS_OK)
            std::swap(*value, *changed.variable());
        return status;
    });
}

template <class T, class Change> ks_status on_update(void *user, ks_value **value, ks_error **err)
{
    return update<T>(*static_cast<Change *>(user), value, err);
}

template <class Done> struct Plain {
    std::weak_ptr<Opened> owner;
    Done done;
    void finish(const Result<> &result) { done(result); }
};

template <class Done> struct Asking {
    std::weak_ptr<Shared> owner;
    Done done;
    void finish(const Result<Value> &result) { done(result); }
};

template <class T, class Change, class Done> struct Updating {
    std::weak_ptr<Opened> owner;
    Change change;
    Done done;
    void finish(const Result<> &result) { done(result); }
    static ks_status run(void *user, ks_value **value, ks_error **err)
    {
        return update<T>(static_cast<Updating *>(user)->change, value, err);
    }
};

template <class T, class Done> struct Loading {
    std::weak_ptr<Opened> owner;
    Done done;
    std::unique_ptr<T> data;
    void finish(const Result<> &result)
    {
        done(result ? Result<T>(std::move(data)) : result.error());
    }
    static ks_status run(void *user, const ks_value *value, ks_error **err)
    {
        return guard(nullptr, err,
                     [&] { return load_save(static_cast<Loading *>(user)->data, value, err); });
    }
};

inline const char *or_null(const std::string &text)
{
    return text.empty() ? nullptr : text.c_str();
}

} // namespace detail

/**
 * A handle on one save. It keeps its context open. Its destructor waits for its saves, but calls no
 * `done`, since what that captured may have gone: close() does. While it is not open, it is empty
 * and its calls are KS_MISUSE.
 */
class Slot
{
public:
    Slot() = default;
    Slot(Slot &&) = default;
    Slot &operator=(Slot &&) = default;

    Result<> close()
    {
        auto opened = opened_;
        return !handle() ? Result<>() : detail::deliver([&](ks_error **err) {
            ks_status status = ks_slot_close(opened->slot, err);
            if (status != KS_MISUSE) {
                opened->slot = nullptr;
                opened->shared.reset();
            }
            return status;
        });
    }

    ks_slot *handle() const noexcept { return opened_ ? opened_->slot : nullptr; }
    Value value() const noexcept
    {
        return Value::retain(handle() ? ks_slot_value(handle()) : nullptr);
    }
    Value meta() const noexcept
    {
        return Value::retain(handle() ? ks_slot_meta(handle()) : nullptr);
    }
    ks_state state() const noexcept
    {
        return handle() ? ks_slot_state(handle()) : ks_state{KS_STATE_UNLOADED};
    }
    size_t pending() const noexcept { return handle() ? ks_slot_pending(handle()) : 0; }
    std::optional<Error> problem() const
    {
        const ks_error *problem = handle() ? ks_slot_problem(handle()) : nullptr;
        return problem ? std::optional<Error>(problem) : std::nullopt;
    }
    std::vector<std::string> take_warnings()
    {
        return Value::adopt(handle() ? ks_slot_take_warnings(handle()) : nullptr)
            .get("", std::vector<std::string>());
    }

    /** The save as a T. If it does not fit, the slot refuses it, and will not overwrite it. */
    template <class T> Result<T> load()
    {
        using Loading = detail::Loading<T, std::nullptr_t>;
        Loading loading{};
        Result<> loaded = call(ks_slot_load, Loading::run, &loading);
        return loaded ? Result<T>(std::move(loading.data)) : loaded.error();
    }

    /** The same for a T that is too large for the stack. A failure leaves @p into alone. */
    template <class T> Result<> load(T &into)
    {
        Result<T> loaded = load<T>();
        if (!loaded)
            return loaded.error();
        into = std::move(*loaded);
        return {};
    }

    /** The T is made on the writer's thread. @p done takes a `Result<T>`, and may move from it. */
    template <class T, class Done> Result<> load_async(Done done)
    {
        using Loading = detail::Loading<T, Done>;
        return queue(Loading{opened_, std::move(done), nullptr}, ks_slot_load_async, Loading::run);
    }

    /** @p data is copied before these return. @p done takes a `const Result<> &`. */
    template <class T> Result<> commit(const T &data)
    {
        Result<Value> value = Value::from(data);
        return value ? call(ks_slot_commit, value->handle()) : value.error();
    }
    template <class T> Result<> commit_async(const T &data)
    {
        Result<Value> value = Value::from(data);
        return value ? call(ks_slot_commit_async, value->handle(), nullptr, nullptr)
                     : value.error();
    }
    template <class T, class Done> Result<> commit_async(const T &data, Done done)
    {
        Result<Value> value = Value::from(data);
        if (!value)
            return value.error();
        return queue(detail::Plain<Done>{opened_, std::move(done)}, ks_slot_commit_async,
                     value->handle());
    }
    template <class T> Result<> reset(const T &data)
    {
        Result<Value> value = Value::from(data);
        return value ? call(ks_slot_reset, value->handle()) : value.error();
    }

    /** @p change takes a `T &`. In the background it runs on the writer's thread. */
    template <class T = Value, class Change> Result<> update(Change change)
    {
        return call(ks_slot_update, detail::on_update<T, Change>, &change);
    }
    template <class T = Value, class Change, class Done>
    Result<> update_async(Change change, Done done)
    {
        using Updating = detail::Updating<T, Change, Done>;
        return queue(Updating{opened_, std::move(change), std::move(done)}, ks_slot_update_async,
                     Updating::run);
    }

    template <class T> Result<> set_meta(const std::string &pointer, const T &data)
    {
        return give(ks_slot_set_meta, pointer, data);
    }

    /** @p check takes a `const Value &`. */
    template <class Check> Result<> set_check(Check check)
    {
        auto kept = std::make_shared<Check>(std::move(check));
        auto run = [](void *user, const ks_value *value, ks_error **err) {
            return detail::guard(nullptr, err, [&] {
                const Value checked = Value::retain(value);
                return detail::status_of(detail::invoke(*static_cast<Check *>(user), checked),
                                         nullptr, err);
            });
        };
        return call([&](ks_slot *slot, ks_error **err) {
            ks_status status = ks_slot_set_check(slot, run, kept.get(), err);
            /* After KS_MISUSE, either this check or the last may be the one in place. */
            if (status == KS_MISUSE)
                opened_->shared->keep(std::move(opened_->check));
            opened_->check = std::move(kept);
            return status;
        });
    }

    template <class T> Result<> write_summary(const std::string &pointer, const T &data)
    {
        return give(ks_slot_write_summary, pointer, data);
    }
    Result<> pin(const std::string &label = "") { return call(ks_slot_pin, label.c_str()); }

    /* As in cloud.h. An empty `file` is the rollback. */

    Value rollback() const noexcept
    {
        return Value::retain(handle() ? ks_slot_rollback(handle()) : nullptr);
    }
    Result<> resolve(const std::string &file, ks_choice choice)
    {
        return call(ks_slot_resolve, detail::or_null(file), choice);
    }
    template <class Done>
    Result<> resolve_async(const std::string &file, ks_choice choice, Done done)
    {
        return queue(detail::Plain<Done>{opened_, std::move(done)}, ks_slot_resolve_async,
                     detail::or_null(file), choice);
    }

    Result<> reload() { return call(ks_slot_reload); }
    Result<> keep_mine() { return call(ks_slot_keep_mine); }
    template <class Done> Result<> keep_mine_async(Done done)
    {
        return queue(detail::Plain<Done>{opened_, std::move(done)}, ks_slot_keep_mine_async);
    }
    Result<> poll() { return deliver(ks_slot_poll); }
    Result<> flush(int32_t timeout_ms = KS_WAIT_FOREVER)
    {
        return deliver(ks_slot_flush, timeout_ms);
    }

private:
    friend class Context;

    /* Each of these calls `function(slot, arguments..., err)`. */

    template <class Function, class... Arguments>
    Result<> call(Function function, Arguments... arguments)
    {
        if (!handle())
            return Error(KS_MISUSE, "the slot is not open");
        return detail::call([&](ks_error **err) { return function(handle(), arguments..., err); });
    }

    /* Here the arguments are a pointer and an item, which the function consumes. */
    template <class Function, class T>
    Result<> give(Function function, const std::string &pointer, const T &data)
    {
        Result<Value> item = Value::from(data);
        if (!item)
            return item.error();
        return call([&](ks_slot *slot, ks_error **err) {
            return function(slot, pointer.c_str(), item->release(), err);
        });
    }

    /* A `done` may destroy this Slot, but its context must last until the call returns. */
    template <class Function, class... Arguments>
    Result<> deliver(Function function, Arguments... arguments)
    {
        if (!handle())
            return call(function, arguments...);
        auto shared = opened_->shared;
        return detail::deliver(
            [&](ks_error **err) { return function(handle(), arguments..., err); });
    }

    template <class Request, class Function, class... Arguments>
    Result<> queue(Request made, Function function, Arguments... arguments)
    {
        auto request = std::make_unique<Request>(std::move(made));
        Result<> queued = call(function, arguments..., detail::on_done<Request>, request.get());
        if (queued)
            static_cast<void>(request.release());
        return queued;
    }

    std::shared_ptr<detail::Opened> opened_;
};

/** As ks_save_options. An empty Value is none. */
struct SaveOptions {
    Value summary = {};
    Value origin = {};
    uint32_t flags = 0; /**< 0 or KS_SAVE_NEW_GAME. */
};

/**
 * A manifest and its plugins. It closes once it, its copies and its slots have all gone. That
 * finishes its saves, but calls no `done` and reports nothing, so call flush() before quitting.
 * While it is not open, its calls are KS_MISUSE.
 */
class Context
{
public:
    /** A `destroy` in @p options is KS_MISUSE, since this header frees its own callbacks. */
    static Result<Context> open(const std::string &path,
                                const ks_context_options *options = nullptr)
    {
        if (options && options->size > offsetof(ks_context_options, destroy) && options->destroy)
            return Error(KS_MISUSE, "keepsake.hpp frees its own callbacks: leave `destroy` null");
        Context context;
        context.shared_ = std::make_shared<detail::Shared>();
        Result<> opened = detail::call([&](ks_error **err) {
            return ks_context_open(detail::or_null(path), options, &context.shared_->context, err);
        });
        return opened ? Result<Context>(std::move(context)) : opened.error();
    }

    ks_context *handle() const noexcept { return shared_ ? shared_->context : nullptr; }

    /** ks_slot_open(). With KS_SLOT_DEFERRED it reads nothing, ready for load_async(). */
    Result<Slot> slot(std::string_view name, uint32_t flags = 0, const Value &overrides = {}) const
    {
        Slot slot;
        slot.opened_ = std::make_shared<detail::Opened>();
        slot.opened_->shared = shared_;
        const ks_slot_options options{sizeof options, flags, overrides.handle()};
        Result<> opened =
            call(ks_slot_open, std::string(name).c_str(), &options, &slot.opened_->slot);
        return opened ? Result<Slot>(std::move(slot)) : opened.error();
    }

    template <class T> Result<> provide(const std::string &name, const T &data)
    {
        Result<Value> value = Value::from(data);
        return value ? call(ks_context_provide, name.c_str(), value->handle()) : value.error();
    }

    /** @p function, such as a migration step, takes a `Value &`. */
    template <class Function> Result<> provide_function(const std::string &name, Function function)
    {
        auto kept = std::make_shared<Function>(std::move(function));
        if (shared_)
            shared_->keep(kept);
        return call(ks_context_provide_function, name.c_str(), detail::on_update<Value, Function>,
                    kept.get());
    }

    /* As in menu.h. An empty pattern is none, and a `done` takes a `const Result<Value> &`. */

    template <class T>
    Result<Value> save(const std::string &target, const T &data, const SaveOptions &options = {})
    {
        Result<Value> value = Value::from(data);
        const ks_save_options lent = lend(options);
        return value ? ask(ks_context_save, target.c_str(), value->handle(), &lent) : value.error();
    }
    template <class T, class Done>
    Result<> save_async(const std::string &target, const T &data, const SaveOptions &options,
                        Done done)
    {
        Result<Value> value = Value::from(data);
        const ks_save_options lent = lend(options);
        if (!value)
            return value.error();
        return queue(std::move(done), ks_context_save_async, target.c_str(), value->handle(),
                     &lent);
    }
    template <class T, class Done>
    Result<> save_async(const std::string &target, const T &data, Done done)
    {
        return save_async(target, data, SaveOptions{}, std::move(done));
    }
    Result<Value> list(const std::string &pattern = "", uint32_t flags = 0)
    {
        return ask(ks_context_list, detail::or_null(pattern), flags);
    }
    template <class Done> Result<> list_async(const std::string &pattern, uint32_t flags, Done done)
    {
        return queue(std::move(done), ks_context_list_async, detail::or_null(pattern), flags);
    }
    Result<Value> latest(const std::string &pattern = "")
    {
        return ask(ks_context_latest, detail::or_null(pattern));
    }
    template <class Done> Result<> latest_async(const std::string &pattern, Done done)
    {
        return queue(std::move(done), ks_context_latest_async, detail::or_null(pattern));
    }

    Result<Value> conflicts(const std::string &pattern = "")
    {
        return ask(ks_context_conflicts, detail::or_null(pattern));
    }
    template <class Done> Result<> conflicts_async(const std::string &pattern, Done done)
    {
        return queue(std::move(done), ks_context_conflicts_async, detail::or_null(pattern));
    }

    Result<> poll() { return call(ks_context_poll); }

    /**
     * Succeeds only if everything is saved: what this context was given, and what each open Slot
     * was. A Slot that has gone no longer counts, so flush before it goes, or close() it.
     */
    Result<> flush(int32_t timeout_ms = KS_WAIT_FOREVER)
    {
        return call(ks_context_flush, timeout_ms);
    }

private:
    static ks_save_options lend(const SaveOptions &options) noexcept
    {
        ks_save_options lent{};
        lent.size = sizeof lent;
        lent.flags = options.flags;
        lent.summary = options.summary.handle();
        lent.origin = options.origin.handle();
        return lent;
    }

    /* A `done` may destroy this Context, so the call holds a reference of its own. */
    template <class Function, class... Arguments>
    Result<> call(Function function, Arguments... arguments) const
    {
        auto shared = shared_;
        if (!shared)
            return Error(KS_MISUSE, "the context is not open");
        return detail::deliver(
            [&](ks_error **err) { return function(shared->context, arguments..., err); });
    }

    template <class Function, class... Arguments>
    Result<Value> ask(Function function, Arguments... arguments) const
    {
        Value answer;
        Result<> asked = call(function, arguments..., answer.variable());
        return asked ? Result<Value>(std::move(answer)) : asked.error();
    }

    template <class Done, class Function, class... Arguments>
    Result<> queue(Done done, Function function, Arguments... arguments) const
    {
        using Asking = detail::Asking<Done>;
        auto request = std::make_unique<Asking>(Asking{shared_, std::move(done)});
        Result<> queued = call(function, arguments..., detail::on_result<Asking>, request.get());
        if (queued)
            static_cast<void>(request.release());
        return queued;
    }

    std::shared_ptr<detail::Shared> shared_;
};

} // namespace keepsake

#endif
