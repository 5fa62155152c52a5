// Projects a run onto one device for each rank, from ranks that share a GPU or some cores.
//
//   critical_path cpu|cuda GRAPH UPDATES auto|recompute OPTION=VALUE...
//
// The ranks take turns between exchanges, and each adds the time of its turns to a clock of its
// own. An exchange sets every clock to the latest, plus a latency and its bytes at a fixed rate. A
// transfer that overlaps with work starts when the last rank begins it. On a GPU a turn lasts until
// the device is idle, launches included; on the CPU it counts the process's time.
//
// It prints the device and the commit. Then for each batch it prints the number, the projected
// milliseconds, those of the exchanges' own cost, the collectives, the host's waits, and the
// results' digest.
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "api/declarations.h"
#include "base/version.h"
#include "engine/engine.h"
#include "io/formats/edge_list.h"
#include "io/updates/reader.h"
#include "mpi/transport.h"

static const double LATENCY_SECONDS = 15e-6, BYTES_A_SECOND = 100e9;

static ox_comm comm;
static ox_network network;
static const ox_transport *real;

static struct {
    bool is_running;  // so this rank has the turn
    int turn;         // a file whose lock that is
    void *word;       // on the device
    double now, cost; // projected seconds, and those of them added for exchanges
    double since;     // when the turn began
    double arrival;   // of the round under way
    uint64_t bytes;   // of the network, that have been paid for
} projection;

static double read_clock(void) {
    struct timespec now;
    clock_gettime(network.device->backend->is_host ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC,
                  &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// This is not among the host's waits.
static void finish_work(void) {
    for (bool idle = false;
         !idle && network.device->backend->is_idle(network.device, &idle) == OX_OK;)
        ;
}

static void add_time(void) {
    finish_work();
    const double now = read_clock();
    projection.now += now - projection.since;
    projection.since = now;
}

static void end_turn(void) {
    add_time();
    projection.is_running = false;
    flock(projection.turn, LOCK_UN);
}

// The first work of a turn pays for switching the GPU to this process, so it is left out.
static void begin_turn(void) {
    finish_work();
    PMPI_Barrier(comm.all);
    flock(projection.turn, LOCK_EX);
    ox_device_fill(network.device, projection.word, 0, sizeof(uint64_t));
    finish_work();
    projection.is_running = true;
    projection.since = read_clock();
}

// Returns when an exchange that all ranks have now made would be over.
static double pay(void) {
    double latest[] = {projection.now, (double)(network.bytes - projection.bytes)};
    PMPI_Allreduce(MPI_IN_PLACE, latest, 2, MPI_DOUBLE, MPI_MAX, comm.all);
    const double cost = LATENCY_SECONDS + latest[1] / BYTES_A_SECOND;
    projection.bytes = network.bytes;
    projection.cost += cost;
    return latest[0] + cost;
}

static ox_status resume_after(ox_status status) {
    projection.now = pay();
    begin_turn();
    return status;
}

// A rank that waited for the others during its turn would wait for ever, so each of the host's
// collectives that a batch can make ends the turn. Returns whether there was one.
static bool begin_collective(int count, MPI_Datatype type) {
    if (!projection.is_running)
        return false;
    int size;
    MPI_Type_size(type, &size);
    network.bytes += (uint64_t)count * (uint64_t)size;
    end_turn();
    return true;
}

static int end_collective(bool had_turn, int result) {
    if (had_turn)
        resume_after(OX_OK);
    return result;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): they differ among MPIs
int MPI_Alltoall(const void *from, int sent, MPI_Datatype sent_type, void *to, int received,
                 MPI_Datatype received_type, MPI_Comm ranks) {
    const bool had_turn = begin_collective(sent * (comm.ranks - 1), sent_type);
    return end_collective(had_turn,
                          PMPI_Alltoall(from, sent, sent_type, to, received, received_type, ranks));
}

int MPI_Allreduce(const void *from, void *to, int count, MPI_Datatype type, MPI_Op operation,
                  MPI_Comm ranks) {
    const bool had_turn = begin_collective(count, type);
    return end_collective(had_turn, PMPI_Allreduce(from, to, count, type, operation, ranks));
}

int MPI_Bcast(void *items, int count, MPI_Datatype type, int root, MPI_Comm ranks) {
    const bool had_turn = begin_collective(count, type);
    return end_collective(had_turn, PMPI_Bcast(items, count, type, root, ranks));
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

static ox_status move(ox_network *self, const ox_transfer *transfer) {
    end_turn();
    return resume_after(real->move(self, transfer));
}

static ox_status sum(ox_network *self, uint64_t *values, size_t count) {
    end_turn();
    return resume_after(real->sum(self, values, count));
}

static ox_status broadcast(ox_network *self, char *items, size_t item_bytes) {
    end_turn();
    return resume_after(real->broadcast(self, items, item_bytes));
}

// The messages cross at once, and count at their padded size. Their way through the host is no wait
// that NCCL would have.
static ox_status begin_round(ox_network *self, const ox_messages *messages) {
    const uint64_t waits = self->device->waits;
    end_turn();
    OX_TRY(real->begin_round(self, messages));
    OX_TRY(real->end_round(self, messages));
    self->device->waits = waits;
    self->bytes = projection.bytes;
    for (int rank = 0; rank < comm.ranks; rank++)
        self->bytes += rank != comm.rank ? self->send_capacities[rank] : 0;
    projection.arrival = pay();
    begin_turn();
    return OX_OK;
}

static ox_status end_round(ox_network *self, const ox_messages *messages) {
    add_time();
    projection.now = OX_MAX(projection.now, projection.arrival);
    return OX_OK;
}

static ox_transport projected;

static void start_clock(void) {
    projection.now = projection.cost = 0;
    projection.bytes = network.bytes;
    if (real != NULL)
        network.transport = &projected;
    begin_turn();
}

// Ends the batch that has just been taken.
static ox_status report(ox_engine *engine, ox_status status) {
    end_turn();
    network.transport = real;
    OX_TRY(status);
    PMPI_Allreduce(MPI_IN_PLACE, &projection.now, 1, MPI_DOUBLE, MPI_MAX, comm.all);
    uint64_t all = 0, digest;
    for (size_t i = 0; i < OX_ANALYTICS; i++) {
        if (engine->states[i] == NULL)
            continue;
        OX_TRY(ox_analytics[i]->digest(engine->states[i], &digest));
        all = ox_hash(all, digest);
    }
    const ox_batch_row *row = &engine->rows[engine->row_count - 1];
    if (comm.rank == 0)
        printf("%zu,%.3f,%.3f,%" PRIu64 ",%" PRIu64 ",%" PRIu64 "\n", engine->row_count - 1,
               1e3 * projection.now, 1e3 * projection.cost, row->collectives, row->host_waits, all);
    return OX_OK;
}

static ox_status apply(ox_engine *engine, const ox_changes *changes) {
    OX_TRY(ox_engine_apply(
        engine,
        (ox_edge_updates){changes->records, changes->count, changes->words, false, false, false},
        ""));
    return ox_engine_allreduce(engine, &(uint64_t){0});
}

static ox_status take_batches(ox_engine *engine, char *path) {
    const ox_graph *graph = engine->graph;
    ox_updates updates = {.files = &(ox_update_file){.path = path},
                          .file_count = comm.rank == 0,
                          .rules = {.objectives = graph->objectives, .weighted = graph->weighted}};
    ox_parsed_batch batch = {
        .lines.changes = {.words = OX_CHANGE_HEAD + graph->objectives, .device = graph->device}};
    for (;;) {
        OX_TRY(ox_updates_read(&updates, &batch));
        if (batch.lines.has_closures || batch.lines.has_removals)
            return OX_REFUSE("%s closes or opens an edge, or removes a vertex. Ranks exchange "
                             "those in pairs, which cannot be timed in turns",
                             path);
        uint64_t exists = batch.exists;
        OX_TRY(ox_comm_allreduce(&comm, &exists, 0, 1));
        if (!exists)
            return OX_OK;
        start_clock();
        OX_TRY(report(engine, apply(engine, &batch.lines.changes)));
    }
}

static ox_status read_request(char **words, ox_request *request) {
    oxbow_setting settings[16] = {{0}};
    ox_options options;
    request->strategy =
        strcmp(words[0], "recompute") == 0 ? OX_STRATEGY_RECOMPUTE : OX_STRATEGY_AUTO;
    for (size_t i = 0; words[1 + i] != NULL && i + 1 < OX_COUNT_OF(settings); i++) {
        char *value = words[1 + i];
        settings[i].name = strsep(&value, "=");
        settings[i].value = value;
    }
    OX_TRY(ox_options_of("analytic_attach", settings, &options));
    return ox_request_add(request, &options, &(ox_naming){0}, &comm);
}

// The program itself is the file to lock.
static ox_status run(char **words) {
    static ox_edge_list list;
    static ox_graph graph;
    static ox_request request;
    static ox_engine engine;
    const bool on_gpu = strcmp(words[1], "cuda") == 0;
    comm.tuning.rounds_as_nccl = on_gpu;
    OX_TRY(read_request(words + 4, &request));
    OX_TRY(ox_network_open(
        &network, &comm, (ox_device_choice){.backend = on_gpu ? OX_BACKEND_CUDA : OX_BACKEND_CPU}));
    OX_TRY(ox_read_graph(&comm, &(ox_input){.path = words[2]}, &list));
    OX_TRY(ox_graph_load(&graph, &network, &list, OX_PARTITION_AUTO));
    ox_edge_list_free(&list);
    real = network.transport;
    projected = (ox_transport){.name = "projected",
                               .move = move,
                               .sum = sum,
                               .broadcast = broadcast,
                               .reserve = real != NULL ? real->reserve : NULL,
                               .begin_round = begin_round,
                               .end_round = end_round};
    projection.word = ox_device_grow(network.device, NULL, sizeof(uint64_t), 0);
    projection.turn = open("/proc/self/exe", O_RDONLY);
    if (projection.turn < 0)
        return OX_FAIL("cannot open this program's file, whose lock is the turn");
    if (comm.rank == 0)
        printf("%s,%s\n", network.device->model, ox_commit);
    start_clock();
    OX_TRY(report(&engine, ox_engine_start(&engine, &graph, &request)));
    return take_batches(&engine, words[3]);
}

int main(int count, char **words) {
    if (count < 6) {
        fprintf(stderr, "usage: %s cpu|cuda GRAPH UPDATES auto|recompute OPTION=VALUE...\n",
                words[0]);
        return 2;
    }
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &(int){0});
    if (ox_comm_open(&comm, &(MPI_Comm){MPI_COMM_WORLD}) != OX_OK || run(words) != OX_OK) {
        fprintf(stderr, "%s\n", ox_message());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    MPI_Finalize();
    return 0;
}
