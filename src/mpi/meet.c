#include "mpi/cluster.h"

#include <mpi.h>
#include <stdlib.h>

enum { POINT, WORK, DATA, FAILED, FIELDS };

static const char *difference(const uint64_t *one, const uint64_t *first)
{
    if (one[POINT] != first[POINT] || one[WORK] != first[WORK]) {
        return "is running other commands than rank 0; give every rank the same files and options";
    }
    if (one[DATA] != first[DATA]) {
        return "read different data from rank 0; give every rank the same file";
    }
    return NULL;
}

static bool compare(const Cluster *cluster, const uint64_t *all, const Position *own, Error *error)
{
    int first_failed = -1;
    int failures = 0;
    for (int rank = cluster->size - 1; rank >= 0; rank--) {
        if (all[rank * FIELDS + FAILED]) {
            first_failed = rank;
            failures++;
        }
    }
    if (failures == cluster->size) {
        return true;
    }
    if (failures > 0) {
        Error theirs = own->failure ? *own->failure : (Error){0};
        MPI_Bcast(theirs.message, sizeof theirs.message, MPI_CHAR, first_failed, MPI_COMM_WORLD);
        return FAIL(error, "rank %d: %s", first_failed, theirs.message);
    }
    for (int rank = 1; rank < cluster->size; rank++) {
        const char *fault = difference(all + rank * FIELDS, all);
        if (fault) {
            return FAIL(error, "rank %d %s", rank, fault);
        }
    }
    return true;
}

bool cluster_meet(Cluster *cluster, const Position *position, Error *error)
{
    if (cluster->parted) {
        return true;
    }
    const uint64_t own[FIELDS] = {position->point, position->work, position->data,
                                  position->failure != NULL};
    uint64_t *all = mem_small((size_t)cluster->size, sizeof own);
    MPI_Allgather(own, FIELDS, MPI_UINT64_T, all, FIELDS, MPI_UINT64_T, MPI_COMM_WORLD);
    const bool agreed = compare(cluster, all, position, error);
    cluster->parted = !agreed || position->failure;
    free(all);
    return agreed;
}
