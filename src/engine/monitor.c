// The estimate is the pace so far, carried on. While the first launch still sizes its items, only
// the time that this will take is known.
#include "engine/monitor.h"

#include "base/clock.h"

enum { ASKS_A_LOOK = 10, ASK_NANOSECONDS = 100000000, LOOK_SECONDS = 1 };
static const double QUIET_SECONDS = 1.5; // work that is shorter is not worth a line

// When a share was first seen above 0, and what it was then.
typedef struct {
    double time, share;
} sighting;

typedef struct {
    uint32_t task;
    double began;
    sighting whole, sizing;
    int waits; // looks in a row that found this rank waiting
} history;

// The seconds left at the pace since the first sighting, or 0 if that is not known.
static double seconds_left(sighting *first, double share, double now) {
    if (first->share == 0 || share < first->share)
        *first = (sighting){now, share};
    return share > first->share ? (1 - share) * (now - first->time) / (share - first->share) : 0;
}

static double share_of(const uint32_t *member) {
    return (double)ox_meter_get(member) / OX_METER_FULL;
}

static oxbow_answer look(ox_context *context, const ox_meter *meter, history *seen) {
    const double now = ox_now();
    const char *doing = ox_meter_doing(meter);
    if (doing == NULL || seen->task != ox_meter_get(&meter->task) || seen->began == 0)
        *seen = (history){.task = ox_meter_get(&meter->task),
                          .began = doing != NULL ? now - LOOK_SECONDS : 0};
    const double from = share_of(&meter->from);
    const double done = from + (share_of(&meter->to) - from) * share_of(&meter->large);
    const double left = seconds_left(&seen->whole, done, now);
    const double at_least = seconds_left(&seen->sizing, share_of(&meter->small), now);
    seen->waits = ox_meter_get(&meter->is_waiting) != 0 ? seen->waits + 1 : 0;
    if (doing == NULL || now - seen->began < QUIET_SECONDS)
        return ox_ask(context);
    const ox_shown spent = ox_show_seconds(now - seen->began);
    if (seen->waits > 1)
        return ox_progress(context, (oxbow_progress){.done = -1},
                           "%s: waiting for other ranks, after %s", doing, spent.text);
    const oxbow_progress progress = {.done = done, .seconds_left = left > 0 ? left : at_least};
    if (left == 0 && at_least <= LOOK_SECONDS)
        return ox_progress(context, progress, "%s: no estimate yet, after %s", doing, spent.text);
    return ox_progress(context, progress, "%s: %s %s left, after %s", doing,
                       left > 0 ? "about" : "at least", ox_show_seconds(progress.seconds_left).text,
                       spent.text);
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
