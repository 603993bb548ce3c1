/* fitscope-mpi: a batch run, with its tasks spread over MPI ranks. */
#include "cli/batch.h"
#include "cli/process.h"
#include "command/printer.h"
#include "mpi/cluster.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static bool review(void *self, Workspace *workspace, const Report *report, Error *error)
{
    State *state = workspace_state(workspace);
    const Table *table = state->table;
    const Position position = {
        .point = MEET_REPORT,
        .work = crc32_z(0, (const Bytef *)report->command, strlen(report->command)),
        .data = table ? (uint64_t)table->rows << 32 | table->checksum : 0,
        .failure = report->error.kind == ERROR_NONE ? NULL : &report->error,
    };
    state_release(state);
    return cluster_meet(self, &position, error);
}

/* Only rank 0 has standard input, and need have the file. */
static char *share_script(void *self, const char *path, char *commands, Error *error)
{
    const Cluster *cluster = self;
    int size = commands ? (int)strlen(commands) + 1 : 0;
    MPI_Bcast(&size, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (cluster->rank != 0) {
        error_set(error, "rank 0 cannot read %s", path);
        commands = size ? mem_small((size_t)size, 1) : NULL;
    }
    MPI_Bcast(commands, size, MPI_CHAR, 0, MPI_COMM_WORLD);
    return commands;
}

static ExitStatus run(Cluster *cluster, const Arguments *arguments)
{
    Error error;
    Runner *runner = process_runner(2, &error); /* this thread, and the one that takes tasks */
    if (!runner) {
        printer_error(&error);
        MPI_Abort(MPI_COMM_WORLD, EXIT_COMMAND_FAILED);
        return EXIT_COMMAND_FAILED;
    }
    if (cluster->size > 1) {
        runner_set_back_end(runner, cluster_stream, cluster);
    }
    Workspace *workspace = arguments_workspace(arguments, runner);
    const BatchRole role = {cluster->rank != 0, cluster, review, share_script};
    ExitStatus status = batch_run(workspace, runner, arguments, &role);

    error_set(&error, "stopped early");
    const Position end = {.point = MEET_END, .failure = status == EXIT_DONE ? NULL : &error};
    if (!cluster_meet(cluster, &end, &error) && status == EXIT_DONE) {
        status = EXIT_COMMAND_FAILED;
    }
    workspace_free(workspace);
    runner_free(runner);
    return status;
}

static bool check_batch(const Arguments *arguments, Error *error)
{
    const bool batch = arguments->step_count > 0 && !arguments->interactive && !arguments->resume;
    return batch || arguments->help || arguments->version ||
           FAIL(error, "fitscope-mpi has no workbench; give it `-f SCRIPT` or `-e COMMANDS`");
}

static bool check_threads(int provided, Error *error)
{
    return provided >= MPI_THREAD_FUNNELED ||
           FAIL(error, "this MPI library allows no threads; build with one that does");
}

int main(int count, char **words)
{
    process_set_up();
    int provided = 0;
    MPI_Init_thread(&count, &words, MPI_THREAD_FUNNELED, &provided);
    Cluster cluster = {0};
    MPI_Comm_rank(MPI_COMM_WORLD, &cluster.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &cluster.size);

    Arguments arguments;
    Error error;
    ExitStatus status = EXIT_DONE;
    if (!arguments_parse(count, words, &arguments, &error) || !check_batch(&arguments, &error) ||
        !check_threads(provided, &error)) {
        status = EXIT_USAGE;
        if (cluster.rank == 0) {
            printer_error(&error);
        }
    } else if (!arguments.help && !arguments.version) {
        status = run(&cluster, &arguments);
    } else if (cluster.rank == 0) {
        arguments_answer(&arguments, "fitscope-mpi");
    }
    arguments_free(&arguments);
    MPI_Finalize();
    return (int)status;
}
