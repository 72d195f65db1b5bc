/**
 * @file
 * Keepsake for C++17, with or without exceptions. Each call is the C call of the same name, and has
 * its errors and its rules for threads. handle() lends the C object, for the calls that are not
 * here.
 *
 * A callback is any function object, and is kept for as long as it may be called. It returns
 * nothing, or a Result. If it throws, the exception never passes through C. From an update, a check
 * or a migration it becomes that call's error. From a `done` it is thrown again by the poll, flush
 * or close that ran it, once all other results have been delivered.
 *
 * @since 1.1
 */
#ifndef KEEPSAKE_KEEPSAKE_HPP
#define KEEPSAKE_KEEPSAKE_HPP

#include <keepsake/fields.hpp>

#include <atomic>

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

/* Where the first exception from a `done` goes. In a destructor there is nowhere. */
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

/* The ks_done_fn of a `Request`, which has finish(Result<>), and which this frees. */
template <class Request> void on_done(void *user, ks_slot *, const ks_error *error) noexcept
{
    std::unique_ptr<Request> request(static_cast<Request *>(user));
#if KEEPSAKE_EXCEPTIONS
    try {
#endif
        request->finish(error ? Result<>(Error(error)) : Result<>());
#if KEEPSAKE_EXCEPTIONS
    } catch (...) {
        if (thrown && !*thrown)
            *thrown = std::current_exception();
    }
#endif
}

/* Make a background request. `ask` is given its ks_done_fn, its `user` and its `err`. */
template <class Request, class Ask> Result<> queue(Request made, Ask &&ask)
{
    auto request = std::make_unique<Request>(std::move(made));
    return call([&](ks_error **err) {
        ks_status status = ask(on_done<Request>, request.get(), err);
        if (status == KS_OK)
            static_cast<void>(request.release());
        return status;
    });
}

/* Load a whole save. The default of a missing one is an empty object, whatever the game keeps. */
template <class T>
ks_status load_save(std::unique_ptr<T> &data, const ks_value *value, ks_error **err)
{
    data = std::make_unique<T>();
    bool is_blank =
        ks_value_kind(value) & (KS_KIND_NULL | KS_KIND_OBJECT) && !ks_value_count(value);
    return is_blank && !std::is_same_v<T, Value> ? KS_OK : load(*data, value, nullptr, err);
}

/* Run a function of a `T &` as a ks_update_fn. */
template <class T, class Change> ks_status update(Change &change, ks_value **value, ks_error **err)
{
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
    Done done;
    void finish(const Result<> &result) { done(result); }
};

template <class T, class Change, class Done> struct Updating {
    Change change;
    Done done;
    void finish(const Result<> &result) { done(result); }
    static ks_status run(void *user, ks_value **value, ks_error **err)
    {
        return update<T>(static_cast<Updating *>(user)->change, value, err);
    }
};

template <class T, class Done> struct Loading {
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

} // namespace detail

/**
 * A handle on one save. It keeps its context open. Its destructor waits for its saves, but cannot
 * say how they ended: close() does. A slot that is closed or moved from may only be assigned,
 * closed or destroyed.
 */
class Slot
{
public:
    Slot() = default;
    Slot(Slot &&other) noexcept
        : shared_(std::move(other.shared_)), slot_(std::exchange(other.slot_, nullptr)),
          check_(std::move(other.check_))
    {
    }
    Slot &operator=(Slot other) noexcept
    {
        shared_.swap(other.shared_);
        std::swap(slot_, other.slot_);
        check_.swap(other.check_);
        return *this;
    }
    ~Slot()
    {
        /* Inside a callback it cannot close, and is left to its context. */
        if (ks_slot_close(slot_, nullptr) == KS_MISUSE)
            shared_->keep(std::move(check_));
    }

    Result<> close()
    {
        return detail::deliver([&](ks_error **err) {
            ks_status status = ks_slot_close(slot_, err);
            if (status != KS_MISUSE) {
                slot_ = nullptr;
                *this = Slot();
            }
            return status;
        });
    }

    ks_slot *handle() const noexcept { return slot_; }
    Value value() const noexcept { return Value::retain(ks_slot_value(slot_)); }
    Value meta() const noexcept { return Value::retain(ks_slot_meta(slot_)); }
    ks_state state() const noexcept { return ks_slot_state(slot_); }
    size_t pending() const noexcept { return ks_slot_pending(slot_); }
    std::optional<Error> problem() const
    {
        const ks_error *problem = ks_slot_problem(slot_);
        return problem ? std::optional<Error>(problem) : std::nullopt;
    }
    std::vector<std::string> take_warnings()
    {
        return Value::adopt(ks_slot_take_warnings(slot_)).get("", std::vector<std::string>());
    }

    /** The save as a T. If it does not fit, the slot refuses it, and will not overwrite it. */
    template <class T> Result<T> load()
    {
        using Loading = detail::Loading<T, std::nullptr_t>;
        Loading loading{};
        Result<> loaded = detail::call(
            [&](ks_error **err) { return ks_slot_load(slot_, Loading::run, &loading, err); });
        return loaded ? Result<T>(std::move(loading.data)) : loaded.error();
    }

    /** The T is made on the writer's thread. @p done takes a `Result<T>`, and may move from it. */
    template <class T, class Done> Result<> load_async(Done done)
    {
        using Loading = detail::Loading<T, Done>;
        return detail::queue(Loading{std::move(done), nullptr}, [&](auto... rest) {
            return ks_slot_load_async(slot_, Loading::run, rest...);
        });
    }

    /** @p data is copied before these return. @p done takes a `const Result<> &`. */
    template <class T> Result<> commit(const T &data)
    {
        return with_value(data, [&](const ks_value *value, ks_error **err) {
            return ks_slot_commit(slot_, value, err);
        });
    }
    template <class T> Result<> commit_async(const T &data)
    {
        return with_value(data, [&](const ks_value *value, ks_error **err) {
            return ks_slot_commit_async(slot_, value, nullptr, nullptr, err);
        });
    }
    template <class T, class Done> Result<> commit_async(const T &data, Done done)
    {
        Result<Value> value = Value::from(data);
        if (!value)
            return value.error();
        return detail::queue(detail::Plain<Done>{std::move(done)}, [&](auto... rest) {
            return ks_slot_commit_async(slot_, value->handle(), rest...);
        });
    }
    template <class T> Result<> reset(const T &data)
    {
        return with_value(data, [&](const ks_value *value, ks_error **err) {
            return ks_slot_reset(slot_, value, err);
        });
    }

    /** @p change takes a `T &`. In the background it runs on the writer's thread. */
    template <class T = Value, class Change> Result<> update(Change change)
    {
        return detail::call([&](ks_error **err) {
            return ks_slot_update(slot_, detail::on_update<T, Change>, &change, err);
        });
    }
    template <class T = Value, class Change, class Done>
    Result<> update_async(Change change, Done done)
    {
        using Updating = detail::Updating<T, Change, Done>;
        return detail::queue(Updating{std::move(change), std::move(done)}, [&](auto... rest) {
            return ks_slot_update_async(slot_, Updating::run, rest...);
        });
    }

    template <class T> Result<> set_meta(const std::string &pointer, const T &data)
    {
        return with_value(data, [&](const ks_value *item, ks_error **err) {
            return ks_slot_set_meta(slot_, pointer.c_str(), ks_value_retain(item), err);
        });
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
        return detail::call([&](ks_error **err) {
            ks_status status = ks_slot_set_check(slot_, run, kept.get(), err);
            /* After KS_MISUSE, either this check or the last may be the one in place. */
            if (status == KS_MISUSE)
                shared_->keep(std::move(check_));
            check_ = std::move(kept);
            return status;
        });
    }

    Result<> reload()
    {
        return detail::call([&](ks_error **err) { return ks_slot_reload(slot_, err); });
    }
    Result<> keep_mine()
    {
        return detail::call([&](ks_error **err) { return ks_slot_keep_mine(slot_, err); });
    }
    Result<> poll()
    {
        auto open = shared_;
        return detail::deliver([&](ks_error **err) { return ks_slot_poll(slot_, err); });
    }
    Result<> flush(int32_t timeout_ms = KS_WAIT_FOREVER)
    {
        auto open = shared_;
        return detail::deliver(
            [&](ks_error **err) { return ks_slot_flush(slot_, timeout_ms, err); });
    }

private:
    friend class Context;

    template <class T, class Call> static Result<> with_value(const T &data, Call &&make)
    {
        Result<Value> value = Value::from(data);
        if (!value)
            return value.error();
        return detail::call([&](ks_error **err) { return make(value->handle(), err); });
    }

    std::shared_ptr<detail::Shared> shared_;
    ks_slot *slot_ = nullptr;
    std::shared_ptr<void> check_;
};

/** A manifest and its plugins. It closes once it, its copies and its slots have all gone. */
class Context
{
public:
    static Result<Context> open(const std::string &path,
                                const ks_context_options *options = nullptr)
    {
        Context context;
        context.shared_ = std::make_shared<detail::Shared>();
        Result<> opened = detail::call([&](ks_error **err) {
            const char *file = path.empty() ? nullptr : path.c_str();
            return ks_context_open(file, options, &context.shared_->context, err);
        });
        return opened ? Result<Context>(std::move(context)) : opened.error();
    }

    ks_context *handle() const noexcept { return shared_->context; }

    /** ks_slot_open(). With KS_SLOT_DEFERRED it reads nothing, ready for load_async(). */
    Result<Slot> slot(const std::string &name, uint32_t flags = 0,
                      const Value &overrides = {}) const
    {
        Slot slot;
        slot.shared_ = shared_;
        const ks_slot_options options{sizeof options, flags, overrides.handle()};
        Result<> opened = detail::call([&](ks_error **err) {
            return ks_slot_open(handle(), name.c_str(), &options, &slot.slot_, err);
        });
        return opened ? Result<Slot>(std::move(slot)) : opened.error();
    }

    template <class T> Result<> provide(const std::string &name, const T &data)
    {
        return Slot::with_value(data, [&](const ks_value *value, ks_error **err) {
            return ks_context_provide(handle(), name.c_str(), value, err);
        });
    }

    /** @p function, such as a migration step, takes a `Value &`. */
    template <class Function> Result<> provide_function(const std::string &name, Function function)
    {
        auto kept = std::make_shared<Function>(std::move(function));
        shared_->keep(kept);
        return detail::call([&](ks_error **err) {
            return ks_context_provide_function(handle(), name.c_str(),
                                               detail::on_update<Value, Function>, kept.get(), err);
        });
    }

    Result<> poll()
    {
        auto open = shared_;
        return detail::deliver([&](ks_error **err) { return ks_context_poll(open->context, err); });
    }
    Result<> flush(int32_t timeout_ms = KS_WAIT_FOREVER)
    {
        auto open = shared_;
        return detail::deliver(
            [&](ks_error **err) { return ks_context_flush(open->context, timeout_ms, err); });
    }

private:
    std::shared_ptr<detail::Shared> shared_;
};

} // namespace keepsake

#endif
