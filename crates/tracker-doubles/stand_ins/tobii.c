/* A stand-in for the Tobii Pro SDK, version 1.x or 2.x by MAJOR, steered through the file at STATE_PATH.
 *
 * Structures are written as bytes at their measured offsets, so that it shares no declaration with the
 * binding that it tests. Invalid values stay plausible: only the validity flags may be trusted. */

#include <pthread.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define API(name) tobii_research_##name
#define PUT(bytes, offset, type, ...) memcpy((char *)(bytes) + (offset), (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

#if MAJOR == 1
enum { EYE_SIZE = 60, ORIGIN_VALIDITY = 56, FREQUENCY_CHANGED = 7, WARNINGS = 10 };
#else
enum { EYE_SIZE = 48, ORIGIN_VALIDITY = 44, FREQUENCY_CHANGED = 6, WARNINGS = 9 };
#endif
enum { CONNECTION_LOST = 0, CONNECTION_RESTORED = 1 };
enum { OK = 0, INVALID_PARAMETER = 10, UNLICENSED = 201, NO_CONNECTION = 204, ALREADY_CALIBRATING = 210,
       NOT_CALIBRATING = 211, ALREADY_SUBSCRIBED = 212, NOT_SUBSCRIBED = 213, FAILED = 214 };
enum { GAZE, POSITION, NOTIFICATIONS, ERRORS, TIME_SYNC, STREAMS };
enum { LATENCY_US = 3000, OTHER_RATE_HZ = 30 };

typedef void (*Callback)(void *data, void *user);
typedef struct { const char *serial, *address; } Tracker;
typedef struct { void *items; size_t count; } List;
typedef struct {
    float x, y;
    int samples_to_drop, warnings, unplugged, stalled, closed[2], calibration_fails, unlicensed, second_tracker;
} State;

static Tracker trackers[] = {{"STANDIN-1", "tobii-prp://STANDIN-1"}, {"STANDIN-2", "tobii-prp://STANDIN-2"}};
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct { Callback callback; void *user; } subscribers[STREAMS];
static char calibration[64];
static _Atomic int rate_hz = RATE_HZ, calibrating, collected;

static State state(void) {
    State s = {0};
    FILE *file = fopen(STATE_PATH, "r");
    if (!file || fscanf(file, "%f %f %d %d %d %d %d %d %d %d %d", &s.x, &s.y, &s.samples_to_drop, &s.warnings,
                        &s.unplugged, &s.stalled, &s.closed[0], &s.closed[1], &s.calibration_fails,
                        &s.unlicensed, &s.second_tracker) != 11)
        s.unplugged = 1;
    if (file) fclose(file);
    return s;
}

#define NEEDS_CONNECTION if (state().unplugged) return NO_CONNECTION

static void log_request(const char *format, ...) {
    FILE *file = fopen(REQUESTS_PATH, "a");
    if (!file) return;
    va_list values;
    va_start(values, format);
    vfprintf(file, format, values);
    va_end(values);
    fputc('\n', file);
    fclose(file);
}

static int64_t now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000) + now.tv_nsec / 1000;
}

static List *new_list(const void *items, size_t count, size_t item_size) {
    List *list = malloc(sizeof *list);
    *list = (List){memcpy(malloc(count * item_size + 1), items, count * item_size), count};
    return list;
}

static void free_list(List *list) {
    free(list->items);
    free(list);
}

static void set_calibration(const char *bytes, size_t size) {
    pthread_mutex_lock(&lock);
    snprintf(calibration, sizeof calibration, "%.*s", (int)size, bytes);
    pthread_mutex_unlock(&lock);
}

/* Streams */

static void publish(int stream, void *data) {
    pthread_mutex_lock(&lock);
    if (subscribers[stream].callback) subscribers[stream].callback(data, subscribers[stream].user);
    pthread_mutex_unlock(&lock);
}

static void notify(int kind, const void *value, size_t size) {
    int64_t notification[528 / 8] = {now_us()};
    PUT(notification, 8, int32_t, kind);
    memcpy((char *)notification + 12, value, size);
    publish(NOTIFICATIONS, notification);
}

static float noise(void) {
    static unsigned seed;
    return (rand_r(&seed) / (float)RAND_MAX - 0.5f) * 0.002f;
}

static void send_sample(State s, int64_t device_us, int64_t system_us) {
    int64_t gaze[(2 * EYE_SIZE + 16) / 8] = {0}, guide[32 / 8] = {0};
    for (int side = 0; side < 2; side++) {
        char *eye = (char *)gaze + side * EYE_SIZE;
        int32_t valid = !s.closed[side];
        PUT(eye, 0, float, s.x + noise(), s.y + noise());
        PUT(eye, 20, int32_t, valid);
        PUT(eye, 24, float, 3 + side);
        PUT(eye, 28, int32_t, valid);
        PUT(eye, 32, float, side ? 30 : -30, 250, 600);
        PUT(eye, ORIGIN_VALIDITY, int32_t, valid);
        PUT(guide, side * 16, float, side ? 0.4f : 0.6f, 0.5f, 0.5f);
        PUT(guide, side * 16 + 12, int32_t, valid);
    }
    PUT(gaze, 2 * EYE_SIZE, int64_t, device_us, system_us);
    publish(POSITION, guide);
    publish(GAZE, gaze);
}

/* Keeps to the clock: after a delay it sends everything that became due. */
static void *run_device(void *unused) {
    int64_t device_us = INT64_C(5000000000), system_from_device_us = now_us() - device_us;
    int unplugged = 0, dropped = 0, warned = 0;
    for (;;) {
        device_us += (int64_t)(1e6 / rate_hz + 0.5);
        int64_t system_us = device_us + system_from_device_us;
        for (int64_t wait_us; (wait_us = system_us + LATENCY_US - now_us()) > 0;) usleep(wait_us);

        State s = state();
        if (s.unplugged != unplugged) {
            unplugged = s.unplugged;
            if (unplugged) {
                rate_hz = RATE_HZ;
                set_calibration("", 0);
            }
            notify(unplugged ? CONNECTION_LOST : CONNECTION_RESTORED, "", 0);
        }
        for (; warned < s.warnings; warned++) notify(WARNINGS, "too warm", 9);
        if (dropped < s.samples_to_drop) dropped++;
        else if (!s.unplugged && !s.stalled) send_sample(s, device_us, system_us);
    }
    return unused;
}

static void start_device(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, run_device, NULL);
}

/* A null callback unsubscribes. While the tracker is away that fails too, and the subscription lives on. */
static int subscribe(int stream, Callback callback, void *user) {
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    NEEDS_CONNECTION;
    if (stream == GAZE && state().unlicensed) return UNLICENSED;
    pthread_once(&started, start_device);
    pthread_mutex_lock(&lock);
    int status = !callback != !subscribers[stream].callback ? OK : callback ? ALREADY_SUBSCRIBED : NOT_SUBSCRIBED;
    if (status == OK) subscribers[stream].callback = callback, subscribers[stream].user = user;
    pthread_mutex_unlock(&lock);
    return status;
}

#define STREAM(name, stream)                                                                              \
    int API(subscribe_to_##name)(Tracker *t, Callback call, void *user) { return subscribe(stream, call, user); } \
    int API(unsubscribe_from_##name)(Tracker *t, Callback call) { return subscribe(stream, NULL, NULL); }
STREAM(gaze_data, GAZE)
STREAM(user_position_guide, POSITION)
STREAM(notifications, NOTIFICATIONS)
STREAM(stream_errors, ERRORS)
STREAM(time_synchronization_data, TIME_SYNC)

/* Discovery and settings */

int API(get_sdk_version)(void *version) { return PUT(version, 0, int32_t, MAJOR, 1, 0, 1), OK; }
int API(get_system_time_stamp)(int64_t *out) { return *out = now_us(), OK; }

static int tracker_count(void) {
    State s = state();
    return s.unplugged ? 0 : 1 + s.second_tracker;
}

int API(find_all_eyetrackers)(List **out) {
    *out = new_list((Tracker *[]){&trackers[0], &trackers[1]}, tracker_count(), sizeof(Tracker *));
    return OK;
}
void API(free_eyetrackers)(List *list) { free_list(list); }

int API(get_eyetracker)(const char *address, Tracker **out) {
    for (int i = tracker_count() - 1; i >= 0; i--)
        if (!strcmp(address, trackers[i].address)) return *out = &trackers[i], OK;
    return NO_CONNECTION;
}

#define TEXT(name, text) int API(get_##name)(Tracker *t, char **out) { return *out = strdup(text), OK; }
TEXT(address, t->address)
TEXT(serial_number, t->serial)
TEXT(device_name, "Bench")
TEXT(model, "Stand-in")
TEXT(firmware_version, "0.1")
TEXT(runtime_version, "0.2")
void API(free_string)(char *text) { free(text); }

int API(get_capabilities)(Tracker *t, int32_t *out) { return *out = 8 | 32, OK; }

int API(get_all_gaze_output_frequencies)(Tracker *t, List **out) {
    NEEDS_CONNECTION;
    return *out = new_list((float[]){OTHER_RATE_HZ, RATE_HZ}, 2, sizeof(float)), OK;
}
void API(free_gaze_output_frequencies)(List *list) { free_list(list); }

int API(get_gaze_output_frequency)(Tracker *t, float *out) {
    NEEDS_CONNECTION;
    return *out = rate_hz, OK;
}

int API(set_gaze_output_frequency)(Tracker *t, float hz) {
    NEEDS_CONNECTION;
    if (hz != RATE_HZ && hz != OTHER_RATE_HZ) return INVALID_PARAMETER;
    rate_hz = hz;
    notify(FREQUENCY_CHANGED, &hz, sizeof hz);
    return OK;
}

int API(get_display_area)(Tracker *t, void *area) {
    NEEDS_CONNECTION;
    float half_mm = WIDTH_MM / 2.0f;
    PUT(area, 0, float, -half_mm, 0, 0, half_mm, 0, 0, HEIGHT_MM);
    PUT(area, 28, float, -half_mm, HEIGHT_MM, 0, half_mm, HEIGHT_MM, 0, WIDTH_MM);
    return OK;
}

/* Calibration */

#define NEEDS_CALIBRATION_MODE NEEDS_CONNECTION; if (!calibrating) return NOT_CALIBRATING

int API(screen_based_calibration_enter_calibration_mode)(Tracker *t) {
    NEEDS_CONNECTION;
    if (calibrating) return ALREADY_CALIBRATING;
    log_request("enter");
    calibrating = 1;
    collected = 0;
    return OK;
}

int API(screen_based_calibration_leave_calibration_mode)(Tracker *t) {
    NEEDS_CALIBRATION_MODE;
    log_request("leave");
    calibrating = 0;
    return OK;
}

int API(screen_based_calibration_collect_data)(Tracker *t, float x, float y) {
    usleep(100000);
    NEEDS_CALIBRATION_MODE;
    log_request("collect %.2f %.2f", x, y);
    State s = state();
    if (s.closed[0] && s.closed[1]) return FAILED;
    collected++;
    return OK;
}

int API(screen_based_calibration_discard_data)(Tracker *t, float x, float y) {
    NEEDS_CALIBRATION_MODE;
    collected--;
    return OK;
}

int API(screen_based_calibration_compute_and_apply)(Tracker *t, void **out) {
    NEEDS_CALIBRATION_MODE;
    log_request("compute");
    int32_t success = collected > 0 && !state().calibration_fails;
    char text[sizeof calibration];
    if (success) set_calibration(text, sprintf(text, "%d points", collected));
    *out = calloc(1, 24);
    PUT(*out, 16, int32_t, success);
    return OK;
}
void API(free_screen_based_calibration_result)(void *result) { free(result); }

int API(retrieve_calibration_data)(Tracker *t, List **out) {
    NEEDS_CONNECTION;
    pthread_mutex_lock(&lock);
    *out = new_list(calibration, strlen(calibration), 1);
    pthread_mutex_unlock(&lock);
    return OK;
}
void API(free_calibration_data)(List *list) { free_list(list); }

int API(apply_calibration_data)(Tracker *t, const List *saved) {
    NEEDS_CONNECTION;
    if (saved->count < 6 || memcmp((char *)saved->items + saved->count - 6, "points", 6)) return FAILED;
    log_request("apply %.*s", (int)saved->count, (char *)saved->items);
    set_calibration(saved->items, saved->count);
    return OK;
}
