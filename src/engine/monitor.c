// The estimate is the pace so far, carried on. While no work ends there is only a lower bound: the
// time that sizing the items will take, or later the time for the parts that wait. Parts are even,
// and taken in a scrambled order, so those will take as long as the ones under way.
#include "engine/monitor.h"

#include "base/clock.h"

enum { ASKS_A_LOOK = 10, ASK_NANOSECONDS = 100000000, LOOK_SECONDS = 1 };
static const double QUIET_SECONDS = 1.5; // work that is shorter is not worth a line

// A share of the work that was done at some time.
typedef struct {
    double time, share;
} sighting;

// The first look that found a share above 0, and the last that found it grown.
typedef struct {
    sighting first, last;
} growth;

typedef struct {
    uint32_t task;
    double began;
    growth whole, sizing;
    sighting parts; // the first look that found parts under way; its time is 0 before
    int waits;      // looks in a row that found this rank waiting
} history;

typedef struct {
    double done, seconds_left; // 0 seconds if they are unknown
    bool is_bound;
} estimate;

// The seconds left at the pace since the first sighting, or 0 if that is not known.
static double carry_on(growth *seen, double share, double now) {
    if (seen->first.share == 0 || share < seen->first.share)
        seen->first = seen->last = (sighting){now, share};
    if (share > seen->last.share)
        seen->last = (sighting){now, share};
    const sighting first = seen->first;
    return share > first.share ? (1 - share) * (now - first.time) / (share - first.share) : 0;
}

// A share that has stood still for longer than it grew tells nothing of the pace to come.
static bool has_stalled(const growth *seen, double now) {
    return now - seen->last.time > seen->last.time - seen->first.time;
}

// The seconds that the parts not yet begun would take, if those under way all ended now.
static double least_for_parts(sighting first, double begun, double now) {
    return begun > first.share ? (1 - begun) * (now - first.time) / (begun - first.share) : 0;
}

static double share_of(const uint32_t *member) {
    return (double)ox_meter_get(member) / OX_METER_FULL;
}

static estimate estimate_of(const ox_meter *meter, history *seen, double now) {
    const double from = share_of(&meter->from), stretch = share_of(&meter->to) - from;
    const double large = share_of(&meter->large), in_flight = share_of(&meter->in_flight);
    const double done = from + stretch * large,
                 begun = from + stretch * OX_MIN(large + in_flight, 1);
    if (seen->parts.time == 0 && stretch > 0 && in_flight < 1)
        seen->parts = (sighting){now, done};
    const double at_pace = carry_on(&seen->whole, done, now);
    const double for_sizing = carry_on(&seen->sizing, share_of(&meter->small), now);
    if (at_pace > 0 && !has_stalled(&seen->whole, now))
        return (estimate){done, at_pace, false};
    const double least =
        seen->parts.time > 0 ? least_for_parts(seen->parts, begun, now) : for_sizing;
    return (estimate){done, least > LOOK_SECONDS ? least : 0, true};
}

static oxbow_answer look(ox_context *context, const ox_meter *meter, history *seen) {
    const double now = ox_now();
    const char *doing = ox_meter_doing(meter);
    if (doing == NULL || seen->task != ox_meter_get(&meter->task) || seen->began == 0)
        *seen = (history){.task = ox_meter_get(&meter->task),
                          .began = doing != NULL ? now - LOOK_SECONDS : 0};
    const estimate found = estimate_of(meter, seen, now);
    seen->waits = ox_meter_get(&meter->is_waiting) != 0 ? seen->waits + 1 : 0;
    if (doing == NULL || now - seen->began < QUIET_SECONDS)
        return ox_ask(context);
    const ox_shown spent = ox_show_seconds(now - seen->began);
    if (seen->waits > 1)
        return ox_progress(context, (oxbow_progress){.done = -1},
                           "%s: waiting for other ranks, after %s", doing, spent.text);
    const oxbow_progress progress = {.done = found.done, .seconds_left = found.seconds_left};
    if (found.seconds_left == 0)
        return ox_progress(context, progress, "%s: no estimate yet, after %s", doing, spent.text);
    return ox_progress(context, progress, "%s: %s %s left, after %s", doing,
                       found.is_bound ? "at least" : "about",
                       ox_show_seconds(found.seconds_left).text, spent.text);
}

static struct timespec next_ask(void) {
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    time.tv_nsec += ASK_NANOSECONDS;
    return (struct timespec){time.tv_sec + time.tv_nsec / 1000000000, time.tv_nsec % 1000000000};
}

static void *keep_asking(void *argument) {
    ox_monitor *monitor = argument;
    ox_meter *meter = monitor->device->meter;
    history seen = {0};
    uselocale(monitor->context->locale);
    pthread_mutex_lock(&monitor->lock);
    for (uint64_t asks = 1; !monitor->stopping; asks++) {
        const struct timespec until = next_ask();
        if (pthread_cond_timedwait(&monitor->wake, &monitor->lock, &until) == 0 ||
            !monitor->is_active)
            continue;
        const oxbow_answer answer = asks % ASKS_A_LOOK == 0 ? look(monitor->context, meter, &seen)
                                                            : ox_ask(monitor->context);
        if (answer == OXBOW_CANCEL)
            ox_meter_set(&meter->is_cancelled, 1);
    }
    pthread_mutex_unlock(&monitor->lock);
    return NULL;
}

ox_status ox_monitor_start(ox_monitor *monitor, ox_context *context, ox_device *device) {
    if (context->options.progress == NULL)
        return OX_OK;
    *monitor = (ox_monitor){.context = context,
                            .device = device,
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .wake = PTHREAD_COND_INITIALIZER};
    const int error = pthread_create(&monitor->thread, NULL, keep_asking, monitor);
    if (error == 0)
        return OX_OK;
    monitor->device = NULL;
    return OX_FAIL("cannot start the thread that reports progress: %s", strerror(error));
}

void ox_monitor_stop(ox_monitor *monitor) {
    if (monitor->device == NULL)
        return;
    pthread_mutex_lock(&monitor->lock);
    monitor->stopping = true;
    pthread_cond_signal(&monitor->wake);
    pthread_mutex_unlock(&monitor->lock);
    pthread_join(monitor->thread, NULL);
    monitor->device = NULL;
}

static void set_active(ox_monitor *monitor, bool is_active) {
    pthread_mutex_lock(&monitor->lock);
    monitor->is_active = is_active;
    pthread_mutex_unlock(&monitor->lock);
}

void ox_monitor_resume(ox_monitor *monitor) {
    if (monitor->device != NULL)
        set_active(monitor, true);
}

void ox_monitor_pause(ox_monitor *monitor) {
    ox_device *device = monitor->device;
    if (device == NULL)
        return;
    set_active(monitor, false);
    ox_meter_stop(device->meter);
    ox_meter_set(&device->meter->is_cancelled, 0);
    if (device->status == OX_STOPPED)
        device->status = OX_OK;
}
